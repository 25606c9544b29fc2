#include <fmt/ranges.h>

#include <set>

#include "tests/support/simulated.h"
#include "tests/support/tables.h"
#include "workloads/kinds/training/search/placements.h"

namespace clustersim {
namespace {

// A job on NVL72 trays, named `job` and the first in its scenario.
struct OnTrays {
  OnTrays(int trays, const std::string& jobs, Sets sets = {})
      : run(on_servers("gb200-nvl72-tray", trays, jobs), with_any_memory(std::move(sets)), trace) {}

  static Sets with_any_memory(Sets sets) {
    sets.emplace_back("simulation.memory_check=warn");
    return sets;
  }

  // Of each of its attempts in turn, in rank order.
  std::vector<int> gpus() const {
    std::vector<int> held;
    for (std::size_t row = 0; row < trace["placements/job"].size(); ++row) {
      if (trace["placements/job"][row] == 0) held.push_back(static_cast<int>(trace["placements/gpu"][row]));
    }
    return held;
  }

  // How many runs of this many ranks are in more than one rack.
  int split(std::size_t span) const {
    const std::vector<int> held = gpus();
    REQUIRE_FALSE(held.empty());
    std::set<std::size_t> runs;
    for (std::size_t rank = 0; rank < held.size(); ++rank) {
      if (held[rank] / 72 != held[rank - rank % span] / 72) runs.insert(rank / span);
    }
    return static_cast<int>(runs.size());
  }

  std::string warning() const {
    for (const std::string& text : run.warnings) {
      if (text.find("is split between") != std::string::npos) return text;
    }
    return "";
  }
  bool warns(const std::string& words) const { return warning().find(words) != std::string::npos; }

  Tables trace;
  Simulated run;
};

std::string moe_job(int gpus, const std::string& parallel, const std::string& keys = "") {
  return fmt::format(
      "  job: {{kind: training, model: {{base: qwen3-30b-a3b, layers: 2, experts: 384, kv_heads: 32}}, gpus: {}, "
      "seq_len: 1024, batch_per_replica: 2, steps: 1, parallel: {{{}}}, {}}}\n",
      gpus, parallel, keys);
}

// The first trays of each of the first racks.
std::string first_trays(int racks, int trays) {
  std::vector<int> ids(racks * trays);
  for (int i = 0; i < racks * trays; ++i) ids[i] = i / trays * 18 + i % trays;
  return fmt::format("node_ids: [{}]", fmt::join(ids, ", "));
}

TEST_CASE("an NVL72 tray defaults to its domain") {
  const std::string job = "  job: {kind: collective, op: all-to-all, size: 1 GiB, gpus: 72}";
  const auto time = [&](const Sets& sets) { return OnTrays(18, job, sets).run["jobs.job.end_s"]; };
  CHECK(OnTrays(18, job).run.warnings.empty());
  CHECK(time({}) == time({"cluster.nodes.all.nvlink_domain=72"}));
  // All but a tray's own 4 parts of the GiB then cross a NIC of 50 GB/s.
  const double over_nics = 68.0 / 72 * (1 << 30) / 50e9;
  CHECK(time({"cluster.nodes.all.nvlink_domain=4"}) > over_nics);
  CHECK(time({}) < over_nics / 5);
}

TEST_CASE("DeepSeek-V3's expert groups get 16 trays of each rack, as if pinned there") {
  const auto placed = [](const std::string& placement) {
    return OnTrays(72,
                   "  job: {kind: training, model: deepseek-v3, gpus: 256, precision: fp8, seq_len: 4096, "
                   "global_batch: 4096, steps: 10, parallel: {pipeline: 4, interleave: 4, expert: 64}, "
                   "placement: {" +
                       placement + "}}",
                   {"cluster.fabric.kind=rail-optimized"});
  };
  const OnTrays chosen = placed("policy: topology-aware");
  const OnTrays pinned = placed(first_trays(4, 16));
  CHECK(chosen.gpus() == pinned.gpus());
  CHECK(chosen.run["jobs.job.step_time_s"] == pinned.run["jobs.job.step_time_s"]);
  CHECK(chosen.warning().empty());
  CHECK(pinned.warning().empty());
}

TEST_CASE("every policy keeps groups within NVLink domains") {
  struct Case {
    int trays, gpus;
    std::string parallel;
    int span;
  };
  for (const std::string policy : {"pack", "spread", "random", "topology-aware"}) {
    for (const auto& [trays, gpus, parallel, span] :
         {Case{40, 96, "expert: 32", 32}, Case{36, 96, "tensor: 16", 16}, Case{36, 144, "expert: 6", 6},
          Case{36, 144, "expert: 3", 3}, Case{36, 96, "expert: 24, expert_tensor: 2", 48},
          Case{36, 96, "tensor: 2, context: 8", 16}, Case{36, 96, "expert: 16, pipeline: 2, order: [pipeline]", 32}}) {
      CAPTURE(policy, parallel);
      const OnTrays placed(trays, moe_job(gpus, parallel, fmt::format("placement: {{policy: {}}}", policy)));
      CHECK(placed.split(span) == 0);
      CHECK(placed.warning().empty());
    }
  }
  CHECK(OnTrays(36, moe_job(64, "expert: 32", "placement: {gpus_per_node: 2}")).split(32) == 0);
}

TEST_CASE("a job waits for its segments") {
  // 12 trays of each rack are free, and a group needs 16.
  const std::string jobs = moe_job(64, "expert: 64", "submit: 1 s") +
                           fixed_job("others", 48, 10, 0, "placement: {" + first_trays(2, 6) + "}");
  for (const std::string policy : {"fifo", "easy-backfill", "conservative-backfill"}) {
    const OnTrays placed(36, jobs, {"scheduler.policy=" + policy});
    CHECK(placed.run["jobs.job.start_s"] == 10);
    CHECK(placed.split(64) == 0);
  }
}

TEST_CASE("a job restarts in whole segments") {
  const OnTrays placed(
      36,
      moe_job(64, "expert: 64") + fixed_job("urgent", 12, 10, 0.001, "priority: 1, placement: {node_ids: [0, 1, 2]}"),
      {"scheduler.preemption=true"});
  REQUIRE(placed.gpus().size() == 128);
  CHECK(placed.gpus()[64] == 72);
  CHECK(placed.split(64) == 0);
}

TEST_CASE("a group that cannot be kept whole runs split, and the warning says why") {
  const OnTrays crowded(36, moe_job(144, "tensor: 8, expert: 48"));
  CHECK(crowded.split(48) == 1);
  CHECK(crowded.warns("expert group of 48 GPUs"));
  CHECK(crowded.warns("3 runs of 48 ranks whole, since 72 GPUs hold at most 1. Add nodes"));
  CHECK(OnTrays(36, moe_job(128, "expert: 128")).warns("each has only 72 GPUs"));
  CHECK(OnTrays(36, moe_job(128, "tensor: 2, order: [data]")).warns("'parallel.order' spreads it over 128"));
  CHECK(OnTrays(36, moe_job(64, "expert: 64", "placement: {" + first_trays(2, 8) + "}")).warns("'placement.node_ids'"));
  CHECK(OnTrays(36, moe_job(64, "expert: 64", "placement: {gpus_per_node: 2}")).warns("'placement.gpus_per_node'"));
  CHECK(OnTrays(4, moe_job(32, "expert: 32"), {"cluster.nodes.all.server=dgx-h100"}).warning().empty());
}

TEST_CASE("a job takes the node group that keeps its groups whole") {
  const OnTrays placed(24, moe_job(96, "expert: 48"), {"cluster.nodes.more={server: gb200-nvl72-tray, count: 36}"});
  CHECK(placed.gpus().front() == 96);
  CHECK(placed.warning().empty());
}

TEST_CASE("a service's replicas lie within NVLink domains where they can") {
  const std::string job =
      "  job: {kind: serving, model: llama-3.1-70b, replicas: 2, parallel: {tensor: 8, pipeline: 5}, "
      "requests: {count: 2, arrival: {kind: at-once}, input_tokens: 10, output_tokens: 2}}";
  CHECK(OnTrays(36, job).split(40) == 0);
  const OnTrays crowded(20, job);
  CHECK(crowded.split(8) == 0);
  CHECK(crowded.warns("replica of 40 GPUs"));
  CHECK(
      OnTrays(36, job, {"jobs.job.prefill={replicas: 1, parallel: {tensor: 8, pipeline: 5}}"}).warns("replica of 40"));
}

TEST_CASE("count: auto adds the trays that segments skip") {
  const OnTrays placed(1, moe_job(192, "expert: 64"), {"cluster.nodes.all.count=auto"});
  CHECK(placed.run["cluster.node_groups.all.count"] == 18 + 18 + 16);
  CHECK(placed.split(64) == 0);
}

TEST_CASE("the layout search places a layout as the scheduler does") {
  const std::string job = moe_job(128, "expert: 32");
  const Scenario scenario = load_yaml(on_servers("gb200-nvl72-tray", 36, job)).scenario;
  const Cluster cluster(scenario.cluster, 0);
  Admission admission(cluster, scenario.simulation, Allocator(cluster, 0));
  CHECK(packed_gpus(admission, {}, 128, {.expert = 32}) == OnTrays(36, job).gpus());
}

}  // namespace
}  // namespace clustersim
