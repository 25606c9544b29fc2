#include "sim/network/link_sums.h"

#include <algorithm>
#include <map>

#include "sim/random.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

TEST_CASE("Sums by link are those of a map, however far apart the links and however often it is reused") {
  RandomStream random(1, "links");
  LinkSums sums;
  for (const int links : {40, 1'000'000, 1, 3000}) {
    std::map<LinkId, double> expected;
    for (int i = 0; i < 500; ++i) {
      const auto link = static_cast<LinkId>(random.between(0, links - 1));
      const auto weight = static_cast<double>(random.between(0, 3));
      sums.add(link, weight);
      if (weight > 0) expected[link] += weight;
    }
    CHECK(sums[expected.begin()->first] == expected.begin()->second);
    CHECK(std::ranges::equal(sums.take(), expected, [](const LinkWeight& use, const auto& sum) {
      return use.link == sum.first && use.weight == sum.second;
    }));
  }
}

}  // namespace
}  // namespace clustersim
