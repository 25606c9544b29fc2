#include "sim/network/link_history.h"

#include "tests/support/catch.h"

namespace clustersim {
namespace {

LinkHistory::Timeline steady_timeline(double bytes, std::int64_t from_ns, std::int64_t to_ns, int pieces = 1) {
  LinkHistory::Timeline timeline;
  const std::int64_t each = (to_ns - from_ns) / pieces;
  for (std::int64_t at = from_ns; at < to_ns; at += each)
    timeline.add(Bytes{bytes / pieces}, Time::from_ns(at), Time::from_ns(at + each), Time::from_ns(1));
  return timeline;
}

TEST_CASE("a route's bytes reach its links' bins by their weights, however many transfers they came in") {
  const std::vector<int> tiers(3);
  LinkHistory history(Time::from_ns(1), 1, tiers);
  history.keep(7, shared_demand({{0, 1}, {2, 0.5}}), steady_timeline(1000, 0, 1000, GENERATE(1, 10, 500)));
  const std::vector<LinkHistory::Bins> shares = history.shares(std::vector<LinkId>{1, 2}, Time::from_ns(2000));
  REQUIRE(shares[1].size() == 250);  // of 8 ns
  for (std::size_t bin = 0; bin < 250; ++bin) {
    CHECK(shares[0][bin].empty());
    REQUIRE(shares[1][bin].size() == (bin < 125 ? 1 : 0));
    if (bin < 125) CHECK((shares[1][bin][0].job == 7 && shares[1][bin][0].bytes == Bytes{4}));
  }
}

TEST_CASE("a bin names its eight largest jobs, and adds up the others") {
  const std::vector<int> tiers(1);
  LinkHistory history(Time::from_ns(1), 1, tiers);
  for (int job = 0; job < 12; ++job)
    history.keep(job, shared_demand({{0, 1}}), steady_timeline(job * 5 % 12 + 1, 0, 1));
  const std::vector<LinkHistory::Share> bin = history.shares(std::vector<LinkId>{0}, Time::from_ns(1))[0][0];
  REQUIRE(bin.size() == 9);
  for (int place = 0; place < 8; ++place) {
    CHECK(bin[place].bytes.value == 12 - place);
    CHECK(bin[place].job * 5 % 12 + 1 == 12 - place);
  }
  CHECK((bin[8].job == LinkHistory::other_jobs && bin[8].bytes == Bytes{1 + 2 + 3 + 4}));
}

TEST_CASE("past its budget the history keeps the busiest links and the idle ones, each whole") {
  const std::vector<int> tiers(101);
  std::vector<Bytes> bytes(101);
  std::vector<LinkWeight> uses;
  for (LinkId link = 1; link <= 100; ++link)
    bytes[link].value = uses.emplace_back(LinkWeight{link, static_cast<double>(link)}).weight;
  LinkHistory history(Time::from_ns(1), 1, tiers, 99);
  history.keep(0, shared_demand(uses), steady_timeline(1, 0, 1));
  history.prune(bytes, std::vector(101, Bandwidth{1}));
  history.keep(1, shared_demand({{0, 3}, {1, 1}, {69, 1}}), steady_timeline(1, 0, 1));
  for (LinkId link = 0; link <= 100; ++link) CHECK(history.knows(link) == (link == 0 || link > 100 - 32));
  const auto shares = history.shares(std::vector<LinkId>{0, 69}, Time::from_ns(1));
  CHECK(shares[0][0].at(0).bytes == Bytes{3});
  CHECK((shares[1][0].at(0).bytes == Bytes{69} && shares[1][0].at(1).bytes == Bytes{1}));
}

}  // namespace
}  // namespace clustersim
