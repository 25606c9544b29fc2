// Which GPUs a job takes on a cluster that has several kinds.

#include <algorithm>
#include <set>

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

using GpuNames = std::vector<std::string>;

const std::string mig_first = R"(
cluster:
  nodes:
    cut: {server: dgx-h100, count: 1, mig: [3g.40gb, 3g.40gb]}
    whole: {server: dgx-h100, count: 1}
jobs:
)";

GpuNames types_of(const Simulated& run, const std::string& job) {
  return run.get<GpuNames>("jobs." + job + ".gpu_types");
}

std::string resnet_job(const std::string& name, int gpus, const std::string& keys = "") {
  return fmt::format("  {}: {{kind: training, model: resnet-50, batch_per_replica: 32, gpus: {}, steps: 2, {}}}\n",
                     name, gpus, keys);
}

std::string service_job(int replicas, int tensor) {
  return fmt::format(
      "  s: {{kind: serving, model: llama-3.1-8b, replicas: {}, parallel: {{tensor: {}}}, requests: {{count: 2, "
      "arrival: at-once, input_tokens: 10, output_tokens: 2}}}}\n",
      replicas, tensor);
}

std::string two_groups(const std::string& first, const std::string& second, int count = 1) {
  return fmt::format("cluster: {{nodes: {{a: {{server: {0}, count: {2}}}, b: {{server: {1}, count: {2}}}}}}}\njobs:\n",
                     first, second, count);
}

TEST_CASE("a job of several GPUs takes whole ones, and waits for them") {
  for (const std::string keys : {"", "parallel: auto"}) {
    const std::string text = mig_first + resnet_job("a", 8, keys) + resnet_job("b", 8, keys);
    const Simulated run(text);
    CHECK(types_of(run, "b") == GpuNames{"h100-sxm"});
    CHECK(run.of_jobs("end_s") == Simulated(text, {"cluster.nodes.cut=null"}).of_jobs("end_s"));
    CHECK(run.warnings.empty());
  }
  CHECK(Simulated(mig_first + resnet_job("a", 16), {"cluster.nodes.whole.count=auto"})["cluster.nodes"] == 3);
}

TEST_CASE("a job takes MIG instances if it asks for them, or if whole GPUs are too few") {
  const Simulated asked(mig_first + resnet_job("a", 2, "placement: {mig: 3g.40gb}"));
  CHECK(types_of(asked, "a") == GpuNames{"h100-sxm 3g.40gb"});
  CHECK(asked.warnings.empty());
  const Simulated large(mig_first + resnet_job("a", 16));
  CHECK(types_of(large, "a") == GpuNames{"h100-sxm 3g.40gb"});
  CHECK_THAT(large.warnings.at(0), says("job 'a': it took parts of GPUs"));
}

TEST_CASE("single GPUs and replicas use up the whole GPUs, and then take MIG instances") {
  const Simulated run(mig_first + fixed_job("most", 7, 10) + fixed_job("last", 1, 10) + fixed_job("extra", 1, 10));
  CHECK(run.of_jobs("start_s") == Numbers{0, 0, 0});
  CHECK(types_of(run, "last") == GpuNames{"h100-sxm"});
  CHECK(types_of(run, "extra") == GpuNames{"h100-sxm 3g.40gb"});

  const Simulated served(mig_first + service_job(10, 1));
  CHECK_THAT(served["cluster.allocation"], within((8 + 2 * 3 / 7.0) / 16));

  const std::string stream =
      "  s: {kind: stream, count: 9, arrival: at-once, mix: {one: {job: {kind: fixed, gpus: 1, duration: 1 s}}}}";
  CHECK(types_of(Simulated(mig_first + stream), "s") == GpuNames{"h100-sxm", "h100-sxm 3g.40gb"});
}

TEST_CASE("time slices go to idle GPUs first, on any node") {
  const std::string server = "{gpu: l40s, gpus: 2, interconnect: pcie, nics: 25gbe}";
  const auto physical_gpus = [&](const std::string& jobs) {
    Tables trace;
    const Simulated run(on_servers(server, 2, jobs), {"cluster.nodes.all.time_slices=4"}, trace);
    CHECK(types_of(run, run.jobs.front().key) == GpuNames{"l40s 1/4"});
    std::set<int> used;
    for (const double slice : trace["placements/gpu"]) used.insert(static_cast<int>(slice) / 4);
    return used.size();
  };
  CHECK(physical_gpus(fixed_job("a", 4, 1)) == 4);
  CHECK(physical_gpus(fixed_job("a", 1, 1) + fixed_job("b", 1, 1) + fixed_job("c", 1, 1) + fixed_job("d", 1, 1)) == 4);
  CHECK(physical_gpus(fixed_job("a", 1, 1) + fixed_job("b", 8, 1) + fixed_job("c", 7, 1)) == 4);
}

TEST_CASE("the run warns when much faster GPUs were idle") {
  const std::string text = two_groups("dgx-a100", "dgx-h200") + resnet_job("j", 8);
  const Simulated run(text);
  CHECK(types_of(run, "j") == GpuNames{"a100-sxm-80gb"});
  CHECK_THAT(run.warnings.at(0), says("job 'j': ") && says("h200-sxm") && says("placement.group: b"));
  CHECK(Simulated(text, {"jobs.j.placement.group=a"}).warnings.empty());
  CHECK(Simulated(text + resnet_job("other", 8)).warnings.empty());
  CHECK(Simulated(text, {"cluster.nodes.a.server=dgx-h100"}).warnings.empty());
}

TEST_CASE("ranks that communicate keep to GPUs of one maker") {
  const std::string mixed = two_groups("dgx-h100", "oam-8x-mi300x");
  const std::string all_reduce = "  j: {kind: collective, op: all-reduce, size: 1 MB, gpus: 16}\n";
  CHECK_THAT(refusal(mixed + resnet_job("j", 16)), says("amd and nvidia"));
  CHECK(types_of(Simulated(mixed + resnet_job("j", 16, "parallel: auto")), "j").size() == 1);  // it may leave GPUs idle
  CHECK_THAT(refusal(mixed + resnet_job("j", 2, "placement: {node_ids: [0, 1]}")), says("amd and nvidia"));
  CHECK_THAT(refusal(mixed + all_reduce), says("amd and nvidia"));
  CHECK_THAT(refusal(mixed + service_job(1, 16)), says("amd and nvidia"));

  CHECK(types_of(Simulated(mixed + all_reduce, {"cluster.nodes.c={server: dgx-h200, count: 1}"}), "j") ==
        GpuNames{"h100-sxm", "h200-sxm"});
  CHECK(types_of(Simulated(mixed + service_job(2, 8)), "s").size() == 2);
  CHECK(types_of(Simulated(two_groups("dgx-h100", "oam-8x-mi300x", 3) + service_job(2, 16)), "s").size() == 2);
  CHECK_THAT(refusal(two_groups("dgx-h100", "oam-8x-mi300x", 3) + service_job(3, 16)), says("amd and nvidia"));
}

TEST_CASE("every job of a random mix ends, under any policy, and only single GPUs are parts") {
  RandomStream random(1, "mixes");
  for (const std::string scheduler : {"fifo", "easy-backfill", "conservative-backfill"}) {
    for (const std::string policy : {"pack", "spread", "random", "topology-aware"}) {
      std::string jobs;
      for (int job = 0; job < 30; ++job) {
        const auto gpus = static_cast<int>(random.between(0, 3) > 0 ? 1 : random.between(2, 8));
        jobs += fixed_job(fmt::format("j{}", job), gpus, static_cast<double>(random.between(1, 20)),
                          static_cast<double>(random.between(0, 5)), "placement: {policy: " + policy + "}");
      }
      const Simulated run(mig_first + jobs, {"scheduler.policy=" + scheduler,
                                             "cluster.nodes.sliced={server: {gpu: l40s, gpus: 2, interconnect: pcie, "
                                             "nics: 25gbe}, count: 2, time_slices: 2}"});
      CHECK(std::ranges::all_of(run.by_job, [](const JobResult& job) {
        const Outcome& outcome = job.outcome;
        return outcome.status == JobStatus::completed && (outcome.gpus == 1 || outcome.whole_gpus == outcome.gpus);
      }));
    }
  }
}

}  // namespace
}  // namespace clustersim
