// The scheduler's shortcuts, against versions that take none.

#include <algorithm>
#include <array>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"
#include "tests/support/simulated.h"
#include "tests/support/tables.h"
#include "workloads/operations/scheduling/availability.h"

namespace clustersim {
namespace {

// Not known to be `fixed`, so its template is read again for every job.
struct RereadFixed : FixedWorkload {};

// Adds `slow-pack`, which is offered every vacancy, and the kind `reread`.
Tables trace_with_slow_paths(const std::string& text, const Sets& sets) {
  const auto registries = std::make_shared<Registries>();
  const auto pack = [](std::vector<Vacancy> vacancies, const PlacementShape& shape, RandomStream random) {
    return place_packed(std::move(vacancies), shape, random);
  };
  registries->placement_policies.push_back({"slow-pack", {pack, PlacementPolicy::Needs::nodes}});
  registries->job_kinds.push_back({"reread", kind_of<RereadFixed, Workload>("As fixed.")});
  Tables trace;
  simulate(ScenarioSource::from_text(text, "slow.yaml", registries).load({sets}).scenario, trace);
  return trace;
}

void check_same_placements(const Tables& fast, const Tables& slow) {
  CHECK(fast["jobs/job"].size() > 100);
  for (const char* column : {"placements/job", "placements/gpu", "placements/start_s", "placements/end_s"}) {
    CAPTURE(column);
    CHECK(std::ranges::equal(fast[column], slow[column]));
  }
}

const std::string busy_stream = R"(
cluster: {nodes: {large: {server: dgx-h100, count: 20}, small: {server: pcie-4x-a100, count: 6}}}
failures: {node: {mtbf: 2 d}, spares: 1}
jobs:
  s:
    kind: stream
    count: 250
    arrival: {kind: poisson, rate: 60 /h}
    mix:
      any:
        job:
          kind: fixed
          gpus: {choice: {1: 9, 2: 3, 3: 2, 4: 2, 8: 4, 12: 2, 16: 2, 64: 1}}
          duration: {uniform: [1 min, 1 h]}
          time_limit: {uniform: [50 min, 2 h]}
          priority: {uniform: [0, 1]}
          checkpoint: {interval: 10 min, overhead: {exponential: 5 s}}
)";

// A GPU set's free GPUs at each of a few ticks. After the last, nothing changes.
struct Ticks {
  static constexpr int last = 24;

  int room(int from, int length) const {
    return *std::min_element(free.begin() + from, free.begin() + std::min(last, from + length - 1) + 1);
  }
  Time first_room(int gpus, int from, int length) const {
    for (; from <= last; ++from) {
      if (room(from, length) >= gpus) return Time::from_ns(from);
    }
    return Time::never();
  }

  std::array<int, last + 1> free{};
};

}  // namespace

TEST_CASE("pack chooses from its shortlist as from all vacancies") {
  for (const std::string policy : {"easy-backfill", "conservative-backfill"}) {
    for (const std::string group : {"null", "large"}) {
      CAPTURE(policy, group);
      const Sets sets{"scheduler.policy=" + policy, "jobs.s.placement.group=" + group};
      check_same_placements(trace_with_slow_paths(busy_stream, sets),
                            trace_with_slow_paths(busy_stream, sets + Sets{"jobs.s.placement.policy=slow-pack"}));
    }
  }
}

TEST_CASE("a fixed job's numbers are drawn as if its template were read again") {
  check_same_placements(trace_with_slow_paths(busy_stream, {}),
                        trace_with_slow_paths(busy_stream, {"jobs.s.mix.any.job.kind=reread"}));
}

TEST_CASE("an availability profile agrees with counting every tick, and its outlook is never too late") {
  RandomStream random(0, "profiles");
  const auto draw = [&](int low, int high) { return static_cast<int>(random.between(low, high)); };
  for (int trial = 0; trial < 500; ++trial) {
    Availability profile;
    profile.clear();
    Ticks ticks;
    for (int change = 0; change < 8; ++change) {
      const int at = draw(0, Ticks::last);
      const int gpus = draw(-2, 3);
      profile.change(Time::from_ns(at), gpus);
      for (int& free : std::span(ticks.free).subspan(at)) free += gpus;
    }
    const int gpus = draw(1, 3);
    const int from = draw(0, 12);
    const int length = draw(1, 8);
    CAPTURE(trial);
    const Time first = ticks.first_room(gpus, from, length);
    CHECK(profile.room(Time::from_ns(from), Time::from_ns(from + length)).gpus == ticks.room(from, length));
    CHECK(profile.first_room(gpus, Time::from_ns(from), Time::from_ns(length)).ns() == first.ns());
    CHECK(profile.outlook(gpus, Time::from_ns(draw(0, from))).soonest(Time::from_ns(length)).ns() <= first.ns());
  }
}

}  // namespace clustersim
