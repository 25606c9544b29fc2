// Input, checkpoints and loading against closed forms, on the textbook machine.

#include <algorithm>
#include <cmath>

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

constexpr double pcie_gb_per_s = 16 * 16.0 / 8 * 128 / 130;  // 16 lanes of generation 4

constexpr const char* stored_training = R"(
cluster:
  nodes:
    all:
      count: 4
      server:
        gpu: {memory: 80 GB, memory_bandwidth: 1000 TB/s, flops: {bf16: 1 TFLOP/s}}
        gpus: 2
        interconnect: nvswitch
        nics: {count: 1, rate: 80 Gb/s}
        memory: 1 TB
        cpu: {cores: 8, memory_bandwidth: 1000 GB/s}
        pcie: {generation: 4, switches: 1}
        storage: {bandwidth: 4 GB/s, write_bandwidth: 1 GB/s, capacity: 2 TB}
  storage: {bandwidth: 5 GB/s, write_bandwidth: 2 GB/s}
simulation: {calibration: none}
x-job: &job {kind: training, gpus: 4, seq_len: 1024, global_batch: 40, steps: 100, zero: 0,
             model: {layers: 8, hidden: 1024, ffn: 4096, heads: 16, vocab: 1024}}
jobs:
)";

constexpr const char* fast_store = "cluster.storage.bandwidth=1 TB/s";

// The job `a` with these further keys, and `b` if it is given any.
std::string storing(const std::string& a, const std::string& b = "") {
  return fmt::format("{}  a: {{<<: *job, {}}}\n", stored_training, a) + (b.empty() ? "" : "  b: {<<: *job, " + b + "}");
}

Simulated stored(const std::string& keys = "", const Sets& sets = {}) { return Simulated(storing(keys), sets); }

TEST_CASE("the slowest stage of the input sets the step") {
  const double unfed = stored()["jobs.a.step_time_s"];
  const auto takes = [&](double seconds, const std::string& input, const Sets& sets = {}) {
    CAPTURE(input, sets);
    const Simulated run = stored("input: {" + input + "}", sets);
    CHECK_THAT(run["jobs.a.step_time_s"], within(seconds));
    CHECK_THAT(run["jobs.a.breakdown_s.input"], within(seconds - unfed, 1e-3));
    CHECK_THAT(run.sum_of_parts("jobs.a.breakdown_s"), within(seconds));
  };
  takes(400 / 5.0, "sample_size: 10 GB");
  takes(100 / 5.0, "sample_size: 10 GB, cached: 75%");
  takes(200 / 4.0, "sample_size: 10 GB, from: local");
  takes(1000 / pcie_gb_per_s, "sample_size: 50 GB, from: memory");  // two GPUs share their switch's uplink
  takes(200 / 2.0, "sample_size: 10 GB", {fast_store, "cluster.storage.node_bandwidth=2 GB/s"});
  takes(1000 / pcie_gb_per_s, "sample_size: 50 GB", {fast_store});
  takes(2 * 200 / 8.0, "sample_size: 10 GB", {fast_store, "cluster.nodes.all.server.cpu.memory_bandwidth=8 GB/s"});
  takes(20 * 20 / 8.0, "cpu_time: 20 s");
  takes(10 * 20 / 2.0, "cpu_time: 20 s, workers: 2");
  takes(20 * 20 / 8.0, "cpu_time: 20 s, workers: 64");
  takes(10 * 20 / 5.0, "cpu_time: 1 s, samples_per_file: 2, workers: 5", {"cluster.storage.latency=38 s"});
  takes(400 / pcie_gb_per_s, "cpu_time: 1 s, decoded_size: 20 GB");
}

TEST_CASE("input that keeps up costs nothing, unless it is not prefetched") {
  const std::string input = "input: {sample_size: 100 MB, cpu_time: 0.4 s}";
  CHECK(stored(input)["jobs.a.breakdown_s.input"] == 0);
  const double stall =
      stored(input, {"jobs.a.input.prefetch=false"})["jobs.a.step_time_s"] - stored()["jobs.a.step_time_s"];
  CHECK_THAT(stall, within(4 / 5.0 + 20 * 0.4 / 8 + 2 / pcie_gb_per_s));
}

TEST_CASE("a stall does not swallow the bubble") {
  const Simulated run = stored("parallel: {pipeline: 4}, input: {cpu_time: 20 s}");
  CHECK_THAT(run["jobs.a.step_time_s"], within(40 * 20 / 4.0));  // only the first stage's GPU has workers
  CHECK_THAT(run["jobs.a.breakdown_s.bubble"], within(stored("parallel: {pipeline: 4}")["jobs.a.breakdown_s.bubble"]));
}

TEST_CASE("reading shares a NIC or a GPU's link with the gradients") {
  const auto shares = [](const std::string& set, double read_gb, double gb_per_s) {
    const Simulated run = stored("input: {sample_size: 50 GB}", {fast_store, set});
    const double ring_gb = 2 * 3 / 4.0 * run["jobs.a.memory_bytes.gradients"] / 1e9;
    CHECK_THAT(run["jobs.a.step_time_s"], within((read_gb + ring_gb) / gb_per_s, 1e-5));
  };
  shares("cluster.storage.network=compute", 1000, 10);
  shares("cluster.storage.gpudirect=true", 500, pcie_gb_per_s);
}

TEST_CASE("jobs share the file system") {
  const std::string input = "input: {sample_size: 10 GB}";
  for (const double step : Simulated(storing(input, input)).of_jobs("step_time_s")) CHECK_THAT(step, within(800 / 5.0));
}

TEST_CASE("checkpoints hold the job up") {
  const double work = stored()["jobs.a.end_s"];
  const auto holds = [&](const std::string& keys, double stall, double write) {
    for (const std::string skip : {"true", "false"}) {
      CAPTURE(keys, skip);
      const Simulated run = stored("checkpoint: {every_steps: 25, " + keys + "}", {"simulation.fast_forward=" + skip});
      CHECK_THAT(run["jobs.a.checkpoint.stall_s"], within(stall));
      CHECK_THAT(run["jobs.a.checkpoint.write_s"], within(write));
      CHECK_THAT(run["jobs.a.end_s"], within(work + 3 * stall, 1e-7));
      CHECK_THAT(run["jobs.a.time_to_train_s"], within(work + 3 * stall, 1e-7));
      CHECK_THAT(run["jobs.a.goodput"], within(work / run["jobs.a.end_s"]));
    }
  };
  holds("size: 20 GB", 20 / 2.0, 20 / 2.0);
  holds("size: 20 GB, to: local, overhead: 3 s", 10 / 1.0 + 3, 10 / 1.0 + 3);
  holds("size: 20 GB, to: memory", 10 / pcie_gb_per_s, 10 / pcie_gb_per_s);
  holds("size: 20 GB, async: true", 10 / pcie_gb_per_s, 10 / pcie_gb_per_s + 20 / 2.0);
  holds("size: 0, overhead: 7 s", 7, 7);
}

TEST_CASE("a background write holds up the next checkpoint") {
  const double step = stored()["jobs.a.step_time_s"];
  CHECK_THAT(stored("checkpoint: {every_steps: 1, size: 200 GB, async: true}, steps: 5")["jobs.a.end_s"],
             within(2 * step + 4 * 100 / pcie_gb_per_s + 3 * 200 / 2.0, 1e-7));
}

TEST_CASE("a checkpoint has 14 bytes a parameter, and comes after whole steps") {
  const Simulated run = stored("checkpoint: {interval: 2 min}");
  CHECK(run["jobs.a.checkpoint.size_bytes"] == 14 * run["jobs.a.parameters"]);
  CHECK(run["jobs.a.checkpoint.every_steps"] == std::round(120 / run["jobs.a.step_time_s"]));
}

TEST_CASE("a checkpoint of adapters holds only those") {
  const Simulated run = stored("checkpoint: {every_steps: 10}, finetune: lora, lora_rank: 4");
  CHECK(run["jobs.a.checkpoint.size_bytes"] > 0);
  CHECK(run["jobs.a.checkpoint.size_bytes"] < 0.01 * 14 * run["jobs.a.parameters"]);
}

TEST_CASE("checkpoints that coincide share the file system") {
  const std::string keys = "checkpoint: {every_steps: 50, size: 20 GB}";
  const Simulated run(storing(keys, keys));
  for (const double stall : run.of_jobs("checkpoint.stall_s")) CHECK_THAT(stall, within(40 / 2.0));
}

TEST_CASE("loading slows a job that was being skipped") {
  const Simulated run(storing("input: {sample_size: 10 GB}", "load_from: shared, submit: 1000 s"));
  const double weights = 2 * run["jobs.b.parameters"];
  CHECK_THAT(run["jobs.b.load_s"], within(weights / 2.5e9));
  CHECK_THAT(run["jobs.a.end_s"] - 100 * 400 / 5.0, within(weights / 5e9, 1e-4));
}

TEST_CASE("a job that starts during another's checkpoint does not keep the pace that it had then") {
  const Sets shared_uplinks{"cluster.storage={write_bandwidth: 1 TB/s, network: compute}",
                            "cluster.fabric={nodes_per_leaf: 2, uplinks: {count: 1, rate: 1 Gb/s}}"};
  const std::string late = "submit: 30 s, placement: {node_ids: [0, 2]}";
  const std::string text =
      storing(late, "steps: 2, checkpoint: {every_steps: 1, size: 30 GB}, placement: {node_ids: [1, 3]}");
  const double simulated = Simulated(text, shared_uplinks + Sets{"simulation.fast_forward=false"})["jobs.a.end_s"];
  CHECK(simulated > 10 + stored(late, shared_uplinks)["jobs.a.end_s"]);
  CHECK_THAT(Simulated(text, shared_uplinks)["jobs.a.end_s"], within(simulated, 1e-3));
}

TEST_CASE("a job that restarts from a later step writes no more spans") {
  Tables tables;
  const Simulated run(storing("checkpoint: {every_steps: 5, size: 1 GB}"),
                      {"failures={restart: 1 s, events: [{node: 0, at: 300 s}]}"}, tables);
  REQUIRE(run["jobs.a.interruptions.failures"] == 1);
  CHECK(std::ranges::max(tables["spans/end_s"]) <= 300);
}

TEST_CASE("skipping agrees when background writes contend with the steps") {
  const Sets sets{"cluster.storage={network: compute, write_bandwidth: 1 TB/s}",
                  "cluster.nodes.all.server.nics.rate=1 Gb/s"};
  const std::string keys = "checkpoint: {every_steps: 30, size: 10 GB, async: true}";
  const Simulated skipped = stored(keys, sets + Sets{"simulation.fast_forward=true"});
  CHECK_THAT(skipped["jobs.a.end_s"],
             within(stored(keys, sets + Sets{"simulation.fast_forward=false"})["jobs.a.end_s"], 1e-3));
  CHECK(skipped["jobs.a.step_time_s"] > 1.01 * stored("", sets)["jobs.a.step_time_s"]);
}

TEST_CASE("ten times the checkpoints take no more simulated steps, and skipping them agrees") {
  // The jobs share their leaves' uplinks with each other, and with the file system if that is on the fabric.
  const std::string network = GENERATE("storage", "compute");
  const bool async = GENERATE(false, true);
  const Sets sets{"cluster.storage={write_bandwidth: 1 TB/s, network: " + network + "}",
                  "cluster.fabric={nodes_per_leaf: 2, uplinks: {count: 1, rate: 80 Gb/s}}"};
  const auto two_jobs = [&](int steps) {
    const auto keys = [&](const char* own) {
      return fmt::format("steps: {}, checkpoint: {{every_steps: 50, size: 20 GB, async: {}}}, {}", steps, async, own);
    };
    return storing(keys("placement: {node_ids: [0, 2]}"), keys("global_batch: 44, placement: {node_ids: [1, 3]}"));
  };
  const auto simulated_steps = [&](int steps) {
    Tables trace;
    run_yaml(two_jobs(steps), sets, trace);
    return std::ranges::count(trace["steps/skipped"], 0);
  };
  CAPTURE(network, async);
  CHECK(simulated_steps(20'000) < 2 * simulated_steps(2'000));
  const Simulated skipped(two_jobs(1'000), sets);
  const Simulated whole(two_jobs(1'000), sets + Sets{"simulation.fast_forward=false"});
  for (const char* figure : {"jobs.a.end_s", "jobs.b.end_s", "jobs.a.step_time_s", "jobs.b.checkpoint.write_s"})
    CHECK_THAT(skipped[figure], within(whole[figure], 0.01));
}

TEST_CASE("a job's own background writes cost it the same each time") {
  const Sets sets{"cluster.storage={network: compute, write_bandwidth: 1 TB/s}",
                  "cluster.nodes.all.server.nics.rate=1 Gb/s"};
  const std::string text = storing("steps: 600, checkpoint: {every_steps: 30, size: 10 GB, async: true}");
  Tables trace;
  const Simulated skipped(text, sets, trace);
  const Simulated whole(text, sets + Sets{"simulation.fast_forward=false"});
  CHECK(std::ranges::count(trace["steps/skipped"], 0) < 30);
  for (const char* figure : {"jobs.a.end_s", "jobs.a.breakdown_s.data_comm", "jobs.a.checkpoint.write_s"})
    CHECK_THAT(skipped[figure], within(whole[figure], 1e-4));
}

TEST_CASE("skipping agrees when a job with jitter takes checkpoints") {
  const std::string keys = "checkpoint: {every_steps: 20}, jitter: 5%, steps: 2000";
  const double skipped = stored(keys, {"simulation.fast_forward=true"})["jobs.a.end_s"];
  const double simulated = stored(keys, {"simulation.fast_forward=false"})["jobs.a.end_s"];
  CHECK_THAT(skipped, within(simulated, 0.01));
  CHECK(skipped != simulated);
}

TEST_CASE("a restart goes on from the last checkpoint that was written") {
  const double step = stored()["jobs.a.step_time_s"];
  for (const bool async : {false, true}) {
    // The write takes 10 s.
    for (const int into_the_write : {11, 9}) {
      CAPTURE(async, into_the_write);
      const double steps_kept = into_the_write > 10 ? 50 : 25;
      const double stall = async ? 10 / pcie_gb_per_s : 20 / 2.0;
      const double failure = 50 * step + stall + into_the_write;
      const Simulated run =
          stored(fmt::format("checkpoint: {{every_steps: 25, size: 20 GB, async: {}}}", async),
                 {fmt::format("failures={{restart: 60 s, events: [{{at: {} s, node: 0}}]}}", failure)});
      const double rest = (100 - steps_kept) * step + (75 - steps_kept) / 25 * stall;
      CHECK_THAT(run["jobs.a.load_s"], within(20 / 5.0));
      CHECK_THAT(run["jobs.a.end_s"], within(failure + 60 + 20 / 5.0 + rest));
      CHECK(run["jobs.a.steps_done"] == 100);
      CHECK_THAT(run["jobs.a.goodput"], within(100 * step / run["jobs.a.end_s"]));
    }
  }
}

// The job has nodes 0 and 1, and is stopped ten steps after its second checkpoint, which took 10 s to write to drives.
struct Interrupted {
  explicit Interrupted(const std::string& checkpoint = "to: local")
      : keys(fmt::format("checkpoint: {{every_steps: 25, size: 20 GB, {}}}", checkpoint)) {}

  Simulated by(const std::string& failure, const Sets& sets = {}) const {
    return stored(keys,
                  sets + Sets{fmt::format("failures={{restart: 60 s, events: [{{at: {} s, {}}}]}}", at, failure)});
  }
  double end_from(int steps_kept) const { return at + (100 - steps_kept) * step + (75 - steps_kept) / 25.0 * 10; }

  std::string keys;
  double step = stored()["jobs.a.step_time_s"];
  double at = 60 * step + 2 * 10;
};

TEST_CASE("a checkpoint on the drives of a node that is down is lost, with all the work before it") {
  const Interrupted job;
  const Simulated run = job.by("node: 0");
  const double end = job.end_from(0) + 60;
  CHECK_THAT(run["jobs.a.end_s"], within(end, 1e-7));
  CHECK(run["jobs.a.load_s"] == 0);
  CHECK_THAT(run["jobs.a.goodput"], within(100 * job.step / end, 1e-7));
  CHECK_THAT(run["jobs.a.interruptions.lost_s"], within(job.at + 60, 1e-7));
  CHECK_THAT(run["cluster.gpu_time.lost_to_failure"], within((job.at + 60) / end / 2, 1e-7));
  CHECK_THAT(run["cluster.gpu_time.checkpoint"], within(3 * 10 / end / 2, 1e-7));
  CHECK(std::ranges::any_of(run.warnings,
                            [](const std::string& text) { return says("from the beginning").match(text); }));
  CHECK(Interrupted("to: local, async: true").by("node: 0")["jobs.a.load_s"] == 0);
}

TEST_CASE("a node's drives come back with its repair, and its memory does not") {
  const Sets no_other_nodes{"cluster.nodes.all.count=2"};
  const Interrupted job;
  CHECK_THAT(job.by("node: 0, repair: 100 s", no_other_nodes)["jobs.a.end_s"],
             within(job.end_from(50) + 100 + 60 + 10 / 4.0, 1e-7));
  const Interrupted in_memory("to: memory");
  CHECK(in_memory.by("node: 0, repair: 100 s", no_other_nodes)["jobs.a.load_s"] == 0);
  CHECK_THAT(in_memory.by("gpu: 0, repair: 100 s", no_other_nodes)["jobs.a.load_s"], within(10 / pcie_gb_per_s));
}

TEST_CASE("a checkpoint on a working node that the job has left is fetched over the network") {
  const Interrupted job;
  const Sets slow_network{"cluster.nodes.all.server.nics.rate=8 Gb/s"};
  CHECK_THAT(job.by("gpu: 0", slow_network)["jobs.a.load_s"], within(10 / 1.0));
  CHECK_THAT(job.by("node: 0, repair: 30 s", slow_network)["jobs.a.load_s"], within(10 / 1.0));
}

TEST_CASE("a preempted job loses its checkpoint to a node that fails while it waits") {
  const Interrupted job;
  const std::string text = storing(job.keys) + fixed_job("urgent", 8, 100, job.at, "priority: 1");
  const Sets sets{"scheduler.preemption=true"};
  CHECK_THAT(Simulated(text, sets)["jobs.a.end_s"], within(job.end_from(50) + 100 + 10 / 4.0, 1e-7));
  const Simulated run(
      text, sets + Sets{fmt::format("failures.events=[{{at: {} s, node: 0}}]", job.at + 50), "jobs.urgent.gpus=6"});
  CHECK(run["jobs.a.interruptions.failures"] == 0);
  CHECK(run["jobs.a.load_s"] == 0);
  CHECK_THAT(run["jobs.a.interruptions.lost_s"], within(job.at, 1e-7));
}

TEST_CASE("a job that keeps losing its checkpoints is given up") {
  const Simulated run = stored("checkpoint: {every_steps: 1, size: 1 MB, to: local}, steps: 100000",
                               {"failures={give_up_after: 5, restart: 1 s, node: {mtbf: 1 d, repair: 60 s}}"});
  CHECK(run.text("jobs.a.status") == "failed");
  CHECK(run["jobs.a.interruptions.failures"] == 5);
  CHECK(run["jobs.a.progress"] == 0);
}

TEST_CASE("the automatic interval is close to Young's") {
  CHECK_THAT(stored("checkpoint: {size: 20 GB}", {"failures.node.mtbf=200 d"})["jobs.a.checkpoint.interval_s"],
             within(std::sqrt(2 * 10 * 100 * 86400), 2e-3));
}

TEST_CASE("each replica of a service loads its weights") {
  const std::string text = R"(
cluster: {nodes: {all: {server: dgx-h100}}, storage: {bandwidth: 2 GB/s}}
simulation: {calibration: none}
jobs:
  a: {kind: serving, model: llama-3.1-8b, replicas: 4, load_from: shared,
      requests: {count: 1, arrival: {kind: at-once}, input_tokens: 10, output_tokens: 10}})";
  const Simulated run(text);
  CHECK_THAT(run["jobs.a.load_s"], within(4 * 2 * 8.03 / 2, 1e-3));
  CHECK(run["jobs.a.end_s"] > run["jobs.a.load_s"]);
  CHECK(run["jobs.a.end_s"] < run["jobs.a.load_s"] + 1);
  const Simulated cut_short(text, {"jobs.a.time_limit=5 s"});
  CHECK(cut_short["jobs.a.load_s"] == 5);
  CHECK(cut_short["jobs.a.completed"] == 0);
}

TEST_CASE("a job is told what its storage lacks") {
  const std::string server = "cluster.nodes.all.server.";
  CHECK_THAT(refusal(storing("input: {from: shared}"), {"cluster.storage=null"}), says("no shared file system"));
  CHECK_THAT(refusal(storing("load_from: local"), {server + "storage.bandwidth=0"}), says("has no drives"));
  CHECK_THAT(refusal(storing("input: {cpu_time: 1 ms}"), {server + "cpu.cores=0"}),
             says("cores of node0 are not known"));
  CHECK_THAT(refusal(storing("checkpoint: {size: 5 TB, to: local}")), says("takes 2.5 TB of node0's storage"));
  CHECK_THAT(refusal(storing("checkpoint: {size: 5 TB, async: true}")), says("of node0's memory"));
  CHECK_THAT(refusal(storing("checkpoint: {size: 5 TB}"), {"cluster.storage.capacity=1 TB"}),
             says("of the file system"));
  CHECK_THAT(refusal(storing("checkpoint: {interval: 1 h, every_steps: 5}")), says("every_steps"));
}

TEST_CASE("the examples of input are bound as they say") {
  const auto bound = [](const std::string& name, const std::string& job, const std::string& stage) {
    const Simulated run(example(name));
    CHECK(run[job + ".breakdown_s.input"] > 0.1 * run[job + ".step_time_s"]);
    CHECK_THAT(run[job + ".step_time_s"], WithinRel(run[job + ".input." + stage], 0.01));
  };
  bound("cpu-bound-input", "jobs.train", "prepare_s");
  bound("storage-bound-input", "jobs.vision", "read_s");
}

}  // namespace
}  // namespace clustersim
