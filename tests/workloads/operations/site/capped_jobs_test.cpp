// What a power cap does to jobs of a fixed duration.

#include "tests/support/simulated.h"

namespace clustersim {
namespace {

const std::string capped_server = "{base: dgx-h100, gpu: {power_cap: 200 W}}";

}  // namespace

TEST_CASE("a cap slows a fixed job as it does the clock") {
  const Simulated full(dgx_h100s(1, fixed_job("job", 8, 36000)));
  for (const Sets& sets : {Sets{}, Sets{"cluster.nodes.all.mig=[3g.40gb]"}}) {
    const Simulated run(on_servers(capped_server, 1, fixed_job("job", 8, 36000)), sets);
    CHECK_THAT(run["jobs.job.end_s"], within(36000 / run["site.groups.all.gpu_clock"]));
    CHECK(run["cluster.energy_j"] > full["cluster.energy_j"]);
  }
}

TEST_CASE("a capped job's checkpoints and time limit keep to the wall clock") {
  const std::string text = on_servers(capped_server, 1, fixed_job("job", 8, 1000));
  const double work = Simulated(text)["jobs.job.end_s"];
  CHECK_THAT(Simulated(text, {"jobs.job.checkpoint={interval: 100 s, overhead: 10 s}"})["jobs.job.end_s"],
             within(work + 10 * std::floor(work / 100)));
  CHECK_THAT(Simulated(text, {"jobs.job.time_limit=1000 s"})["jobs.job.progress"], within(1000 / work));
}

TEST_CASE("a cap stretches a backfilled schedule, and changes nothing else") {
  const std::string jobs = fixed_job("a", 4, 100) + fixed_job("wide", 8, 100) + fixed_job("long", 4, 101) +
                           fixed_job("short", 4, 60) + fixed_job("late", 4, 50) + "scheduler: {policy: easy-backfill}";
  const Simulated run(on_servers(capped_server, 1, jobs));
  const Numbers at_full_speed{0, 100, 200, 0, 200};
  for (std::size_t job = 0; job < at_full_speed.size(); ++job) {
    CHECK_THAT(run.of_jobs("start_s")[job] * run["site.groups.all.gpu_clock"], within(at_full_speed[job]));
  }
}

}  // namespace clustersim
