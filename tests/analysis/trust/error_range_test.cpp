#include "analysis/trust/error_range.h"

#include <cmath>
#include <deque>

#include "analysis/trust/evidence.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

struct Neighbourhood {
  // Errors that are evenly spread from `least` to `most`. Add the nearest first.
  void add(std::string_view source, int count, double least, double most, double distance) {
    for (int i = 0; i < count; ++i) {
      const double error = std::lerp(least, most, (i + 0.5) / count);
      all.push_back({&measurements.emplace_back(Measurement{source, "time", std::exp(error)}), distance});
    }
  }

  std::deque<Measurement> measurements;
  std::vector<Neighbour> all;
};

Measurement measurement_with(std::string_view model, std::string_view maker, std::string_view gpus) {
  Measurement measurement{"lab", "time"};
  measurement.add_feature("model", model);
  measurement.add_feature("maker", maker);
  measurement.add_feature("gpus", gpus);
  return measurement;
}

Evidence evidence_for(const std::string& model, const std::string& maker, double gpus) {
  const std::vector measurements{measurement_with("dense", "A", "64"), measurement_with("dense", "B", "8"),
                                 measurement_with("experts", "A", "64")};
  Features job{.verb = "trains"};
  job.word("model", model, 1, Feature::Role::decisive, model);
  job.word("maker", maker, 1, Feature::Role::decisive, "on " + maker);
  job.amount("gpus", gpus, 0.1, "GPUs");
  Evidence evidence;
  weigh_published(evidence, job, neighbours_of(job, measurements, "time"));
  return evidence;
}

}  // namespace

TEST_CASE("the spread of even errors is their middle 80%, and may be lopsided") {
  Neighbourhood near;
  near.add("a", 1000, -0.1, 0.4, 0);
  CHECK_THAT(spread_of(near.all).low, WithinRel(-0.05, 0.01));
  CHECK_THAT(spread_of(near.all).high, WithinRel(0.35, 0.01));
}

TEST_CASE("a source counts by its likeness, and not by its rows") {
  Neighbourhood near;
  near.add("few", 100, 0, 1, 0);
  near.add("many", 5000, 1, 2, 2);  // a quarter of the weight, so a fifth of all
  CHECK_THAT(spread_of(near.all).low, WithinRel(0.125, 0.05));
  CHECK_THAT(spread_of(near.all).high, WithinRel(1.5, 0.01));
}

TEST_CASE("an interval is wider where nothing resembles the job, and always holds the prediction") {
  Neighbourhood near, far;
  near.add("a", 100, 0.2, 0.4, 0);
  far.add("a", 100, 0.2, 0.4, 3);
  CHECK(published_range(far.all).high > 1.3 * published_range(near.all).high);
  CHECK(published_range(near.all).low < 0);
}

TEST_CASE("a few errors of one's own get Student's allowance") {
  Neighbourhood own;
  own.add("own", 2, 0.1, 0.1, 0);
  own.add("own", 2, -0.1, -0.1, 0);
  CHECK_THAT(own_range(own.all).high, WithinRel(0.1 * 1.533, 1e-3));  // t(0.9) with 4 degrees of freedom
}

TEST_CASE("evidence names the least that no measurement covers") {
  CHECK(evidence_for("experts", "A", 64).grade() == Grade::measured);
  using Reason = std::pair<Grade, std::string>;
  CHECK(evidence_for("experts", "B", 8).reasons.front() ==
        Reason(Grade::extrapolated, "No measurement trains experts on B."));
  CHECK(evidence_for("experts", "C", 8).reasons.front() == Reason(Grade::unmeasured, "No measurement trains on C."));
  CHECK(evidence_for("dense", "B", 64).reasons.front() ==
        Reason(Grade::extrapolated, "It has 64 GPUs, and measurements like it have at most 8."));
}

}  // namespace clustersim
