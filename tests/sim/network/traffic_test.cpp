#include "sim/network/traffic.h"

#include <rapidcheck.h>

#include <optional>

#include "sim/random.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

std::shared_ptr<const Demand> over(std::vector<LinkWeight> links) {
  return std::make_shared<const Demand>(summed(std::move(links)));
}

struct FourLinks {
  std::vector<Bandwidth> capacities{Bandwidth{10}, Bandwidth{10}, Bandwidth{20}, Bandwidth{15}};
  std::vector<int> tiers{0, 0, 1, 1};
  EventQueue events;
  Traffic traffic{events, capacities, tiers, Time::from_ns(1000)};
};

TEST_CASE_METHOD(FourLinks, "every stream that can meet a route adds to its crowding, wherever it does") {
  Sender sender(traffic, 0);
  const Sender::RouteId route = sender.declare(over({{0, 1}, {1, 1}}), 0);
  sender.declare(over({{0, 3}}), 1);
  REQUIRE_FALSE(sender.quiet(route));
  CHECK(sender.rates_when_crowded()[route] == Bandwidth{10.0 / 4});
  sender.declare(over({{1, 1}}), 2);
  REQUIRE_FALSE(sender.quiet(route));
  CHECK(sender.rates_when_crowded()[route] == Bandwidth{10.0 / 5});
}

struct RandomJob {
  Time start;
  std::vector<std::shared_ptr<const Demand>> routes;  // each is a stream, and is used three times in a row
  Bytes bytes;
};

std::vector<RandomJob> random_jobs(RandomStream& random, int links) {
  std::vector<RandomJob> jobs(random.between(1, 5));
  for (RandomJob& job : jobs) {
    job = {Time::from_ns(random.between(0, 4) * 500'000'000), {}, Bytes{1 + 9 * random.uniform()}};
    for (auto routes = random.between(1, 3); routes > 0; --routes) {
      std::vector<LinkWeight> weights;
      for (auto hops = random.between(1, 3); hops > 0; --hops) {
        // Links come in pairs, so that there is something to fold.
        const auto link = static_cast<LinkId>(2 * random.between(0, links / 2 - 1));
        const double weight = 0.5 * static_cast<double>(random.between(1, 4));
        weights.insert(weights.end(), {{link, weight}, {link + 1, weight}});
      }
      job.routes.push_back(over(weights));
    }
  }
  return jobs;
}

// The end of each job, with every link in the solver or through Traffic.
std::vector<double> job_ends(const std::vector<RandomJob>& jobs, const std::vector<Bandwidth>& capacities, bool fold) {
  EventQueue events;
  const std::vector<int> tiers(capacities.size());
  Network network(events, capacities);
  Traffic traffic(events, capacities, tiers, Time::from_ns(1000));
  std::vector<std::optional<Sender>> senders(jobs.size());
  std::vector<double> ends(jobs.size());
  std::vector<int> streams_left(jobs.size());
  const std::function<void(int, int, int)> send = [&](int job, int route, int left) {
    const auto next = [&send, job, route, left] { send(job, route, left - 1); };
    if (left == 0) {
      ends[job] = events.now().seconds().value;
      if (--streams_left[job] == 0) events.after(Time(), [&senders, job] { senders[job].reset(); });
    } else if (fold) {
      senders[job]->send(route, jobs[job].bytes, unlimited, next);
    } else {
      network.start(*jobs[job].routes[route], jobs[job].bytes, unlimited, next);
    }
  };
  for (int job = 0; job < std::ssize(jobs); ++job) {
    events.at(jobs[job].start, [&, job] {
      senders[job].emplace(traffic, job);
      for (const auto& route : jobs[job].routes) senders[job]->declare(route, streams_left[job]++);
      for (int route = 0; route < streams_left[job]; ++route) send(job, route, 3);
    });
  }
  events.run();
  return ends;
}

}  // namespace

TEST_CASE_METHOD(FourLinks, "jobs are rivals only on a link that they can fill") {
  Sender a(traffic, 0);
  const auto route = a.declare(over({{0, 1}, {2, 1}, {3, 1}}), 0);
  CHECK(a.quiet(route));

  Sender b(traffic, 1);
  b.declare(over({{1, 1}, {2, 1}}), 0);
  CHECK(a.quiet(route));
  CHECK(a.rivals().empty());
  CHECK(traffic.peaks()[2] == Bandwidth{20});
  {
    Sender c(traffic, 2);
    c.declare(over({{3, 1}}), 0);
    CHECK_FALSE(a.quiet(route));
    CHECK(a.rivals() == std::vector<std::int64_t>{2});
  }
  CHECK(a.quiet(route));
}

TEST_CASE_METHOD(FourLinks, "routes contend across a job's streams, but not within one") {
  Sender job(traffic, 0);
  const auto route = job.declare(over({{0, 1}}), 0);
  job.declare(over({{0, 2}}), 0);
  CHECK(job.quiet(route));
  job.declare(over({{0, 1}}), 1);
  CHECK_FALSE(job.quiet(route));
}

TEST_CASE_METHOD(FourLinks, "counted bytes reach every link of the route, by weight") {
  {
    Sender job(traffic, 0);
    job.count(job.declare(over({{0, 2}, {1, 1}, {2, 0.5}}), 0), Bytes{100}, Time(), Time::from_ns(1000));
  }
  CHECK(traffic.bytes() == std::vector{Bytes{200}, Bytes{100}, Bytes{50}, Bytes{0}});
  CHECK(traffic.bytes_by_tier()[0].bins() == std::vector<double>{300});
}

TEST_CASE("leaving out and folding links changes no transfer's time") {
  CHECK(rc::check([](std::uint64_t seed) {
    RandomStream random(seed, "traffic");
    std::vector<Bandwidth> capacities(12);
    for (Bandwidth& capacity : capacities) capacity = Bandwidth{10.0 * static_cast<double>(random.between(1, 6))};
    const std::vector<RandomJob> jobs = random_jobs(random, 12);
    const std::vector<double> whole = job_ends(jobs, capacities, false);
    const std::vector<double> folded = job_ends(jobs, capacities, true);
    for (std::size_t job = 0; job < jobs.size(); ++job) RC_ASSERT(std::abs(folded[job] - whole[job]) < 1e-6);
  }));
}

TEST_CASE("transfers under way follow a change of capacity") {
  FourLinks net;
  Sender a(net.traffic, 0);
  Sender b(net.traffic, 1);
  std::vector<double> ends;
  const auto done = [&] { ends.push_back(net.events.now().seconds().value); };
  a.send(a.declare(over({{0, 1}}), 0), Bytes{10}, unlimited, done);
  b.send(b.declare(over({{0, 1}}), 0), Bytes{28}, unlimited, done);
  const auto set_capacity = [&](double capacity) {
    net.traffic.change_links(std::vector<Traffic::LinkState>{{0, Bandwidth{capacity}}});
  };
  net.events.at(Time::nearest(Seconds{1}), [&] { set_capacity(2); });
  net.events.at(Time::nearest(Seconds{10}), [&] { set_capacity(10); });
  net.events.run();
  // Each has sent 5 by 1 s, and 10 by 6 s. The second then sends 8 more by 10 s.
  CHECK(ends == std::vector{6.0, 11.0});
}

}  // namespace clustersim
