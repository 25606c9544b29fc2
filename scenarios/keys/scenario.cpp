#include <fmt/core.h>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"
#include "scenarios/keys/sweep.h"
#include "scenarios/language/form.h"

namespace clustersim {
namespace {

// Jobs cannot burst to GPUs whose rent is not known.
void check_rents(const CloudSpec& cloud, const ClusterSpec& cluster) {
  for (const auto& [name, group] : cluster.nodes) {
    if (!cloud.burst_after || cloud.price_of(group.server.gpu) > MoneyRate{}) continue;
    throw InputError(
        fmt::format("the rent of the GPU '{}' is not known: give 'cloud.price', or the GPU a 'rental_price'",
                    group.server.gpu.name),
        {"cloud", "burst_after"});
  }
}

}  // namespace

void declare(Keys& keys, TraceSettings& trace) {
  const Registry<TraceLevel> levels{
      {"summary", TraceLevel::summary}, {"standard", TraceLevel::standard}, {"full", TraceLevel::full}};
  keys.optional("level", trace.level, levels, "How much is recorded.");
  keys.optional("interval", trace.interval, "The least width of a time series' bins.")
      .positive()
      .at_most(longest_time.value);
  keys.optional("window", trace.window, "`[FROM, TO]`: when spans are recorded.")
      .at_most(longest_time.value)
      .default_is("a few steps of each job");
  keys.optional("gpus", trace.gpus, "The GPUs whose spans are recorded, by number.").default_is("all");
  keys.optional("links", trace.links, "For how many of each tier's busiest links the traffic is recorded by job.")
      .at_most(256);
  keys.after([&] {
    if (keys.given("window") && (trace.window.size() != 2 || trace.window[0] >= trace.window[1])) {
      throw InputError("a window is [FROM, TO], with FROM before TO", {"window"});
    }
  });
}

void declare(Keys& keys, KeptOutPoint& point) {
  keys.required("kind", point.kind, "Of its job.");
  keys.required("figure", point.figure, "What was measured, as under the summary's `accuracy`.");
  keys.required("slowdown", point.slowdown, "The real time over the predicted one.").between(1e-3, 1e3);
  keys.optional("shift", point.shift, "The calibrated time over that of the built-in constants.").between(1e-3, 1e3);
  keys.required("features", point.features, "Its job's `evidence.features`.");
}

void declare(Keys& keys, Settings& settings) {
  keys.optional("calibration", calibration_slot(),
                "The fitted constants that are laid over catalog entries. `none` is the textbook machine.");
  keys.optional("kept_out", settings.kept_out,
                "Your own measurements, which give [the intervals](models/intervals.md) of jobs like them.")
      .default_is("those in the calibration file");
  keys.optional("without_source", settings.without_source,
                "A [source](accuracy.md) of published measurements that intervals leave out, to test them on it.");
  keys.optional("fold_ranks", settings.fold_ranks, "Simulate ranks that are in lockstep as one.");
  keys.optional("fast_forward", settings.fast_forward, "Skip steps once they repeat.");
  keys.optional("sample_services", settings.sample_services,
                "Simulate a [sample](models/serving.md#long-runs) of the time of a service with very many requests.");
  keys.optional(
          "hashings", settings.hashings,
          "Under ECMP, how many hashings give the expected time and its spread. With 1, the seed draws the only one.")
      .between(1, 10'000)
      .or_auto()
      .default_is("16 to 64, and fewer for a large run");
  keys.optional(
      "memory_check", settings.memory_check,
      Registry<MemoryCheck>{{"error", MemoryCheck::error}, {"warn", MemoryCheck::warn}},
      "What a job that does not fit in GPU memory gets. One that is over only by its fragmentation gets a warning.");
  keys.optional("memory_headroom", settings.memory_headroom, "The share of GPU memory to leave free.").at_most(0.99);
  keys.optional("trace", settings.trace, "What the trace holds.");
  keys.optional("until", settings.until, "Stop at this simulated time.")
      .positive()
      .at_most(longest_time.value)
      .default_is("when the last job ends");
  keys.optional("warm_up", settings.warm_up,
                "The time that is left out of the cluster's, the queue's and requests' figures.")
      .at_most(longest_time.value);
  keys.after([&] {
    if (settings.until && settings.warm_up >= *settings.until)
      throw InputError("the warm-up must end before 'until'", {"warm_up"});
  });
}

void declare(Keys& keys, Scenario& scenario) {
  keys.optional("name", scenario.name, "What results call it.").default_is("the file's name, without its extension");
  keys.optional("seed", scenario.seed, "Where all random numbers come from.");
  // The calibration applies to the catalog entries that follow it, and jobs may depend on all the rest.
  keys.optional("simulation", scenario.simulation, "How it is simulated and recorded.");
  keys.required("cluster", scenario.cluster, "The hardware.");
  keys.optional("collectives", scenario.collectives, "The collective library's constants.")
      .from_catalog("collectives")
      .defaults_to("nccl");
  keys.optional("scheduler", scenario.scheduler, "How waiting jobs are started.");
  keys.optional("failures", scenario.failures, "What breaks, and how it is repaired.");
  keys.optional("site", scenario.site, "Power, cooling and the costs of owning.");
  keys.optional("cloud", scenario.cloud, "Renting, in place of the cluster or beside it.");
  keys.required("jobs", by_name(scenario.jobs), "The work, by name. File order breaks ties.");
  keys.optional("sweep", sweep_slot(), "What `clustersim sweep` varies.");
  keys.after([&] {
    if (scenario.seed > std::numeric_limits<std::int64_t>::max()) throw InputError("a seed is below 2^63", {"seed"});
    check_rents(scenario.cloud, scenario.cluster);
  });
}

}  // namespace clustersim
