#include <fmt/core.h>

#include <numeric>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "workloads/kinds/training/memory.h"
#include "workloads/kinds/training/step.h"

namespace clustersim {
namespace {

// A GPT on 16 hosts of one GPU, so that every byte crosses two NIC links. The GPU is so slow at arithmetic, and so fast
// at moving memory, that only FLOPs take time; the vocabulary is too small to count.
constexpr const char* textbook_training = R"(
cluster:
  nodes:
    hosts:
      count: 16
      server:
        gpu: {memory: 80 GB, memory_bandwidth: 1000 TB/s, flops: {bf16: 0.1 TFLOP/s, fp8: 0.2 TFLOP/s}}
        gpus: 1
        interconnect: pcie
        nics: {count: 1, rate: 400 Gb/s}
simulation: {calibration: none}
jobs:
  job:
    kind: training
    model: {layers: 16, hidden: 1024, ffn: 4096, heads: 16, vocab: 16, gated_mlp: false}
    gpus: 1
    seq_len: 2048
    global_batch: 16
    steps: 3
    zero: 0
)";
constexpr double gpt_layers = 16;
constexpr double gpt_hidden = 1024;
constexpr double gpt_tokens = 2048;
constexpr double gpt_parameters = 12 * gpt_layers * gpt_hidden * gpt_hidden;  // to 0.04%
constexpr double gpt_activation = 2 * gpt_tokens * gpt_hidden;                // bytes

// A path that does not start at the top is below the job.
Scenario training_with(Sets sets, const std::string& text = textbook_training) {
  for (std::string& set : sets) {
    if (!set.starts_with("simulation.") && !set.starts_with("cluster.")) set.insert(0, "jobs.job.");
  }
  return ScenarioSource::from_text(text).load({sets}).scenario;
}

const TrainingWorkload& trainer_of(const Scenario& scenario) {
  return dynamic_cast<const TrainingWorkload&>(*scenario.jobs.front().workload);
}

Figures trained(const Sets& sets, const std::string& text = textbook_training) {
  Recorder none;
  return std::get<Figures>(simulate(training_with(sets, text), none).jobs.front().value);
}

double step_of(const Sets& sets) { return number_at(trained(sets), "step_time_s"); }

// What the mean GPU sends in a step, for one purpose.
double bytes_sent(Part part, const Sets& sets, Tier tier = Tier::nic) {
  const Scenario scenario = training_with(sets);
  const Cluster cluster(scenario.cluster, 1);
  std::vector<GpuId> gpus(trainer_of(scenario).gpus);
  std::iota(gpus.begin(), gpus.end(), 0);
  const Program program = step_program(trainer_of(scenario), {cluster, scenario.collectives, gpus});
  double bytes = 0;
  for (const Program::Id op : program.ops) {
    const Program::Task& task = program.tasks[op];
    if (task.part != part || !task.transfer.demand) continue;
    for (const auto& [link, weight] : *task.transfer.demand) {
      if (cluster.trunk_tiers()[link] == static_cast<int>(tier)) bytes += weight * task.transfer.bytes.value;
    }
  }
  return bytes / (tier == Tier::nic ? 2 : 1) / static_cast<double>(gpus.size());
}

TrainingMemory memory_with(const Sets& sets) {
  const Scenario scenario = training_with(sets);
  return memory_of(trainer_of(scenario), scenario.cluster.nodes.front().value.server.gpu);
}

TEST_CASE("One textbook GPU trains at its peak rate") {
  const double gemms = 16 * gpt_tokens * 6 * gpt_parameters;
  const double attention = 16 * gpt_layers * 2 * gpt_tokens * gpt_tokens * gpt_hidden;  // forward, causal
  const Figures job = trained({});
  CHECK_THAT(number_at(job, "step_time_s"), WithinRel((gemms + 3.5 * attention) / 1e11, 1e-3));
  CHECK_THAT(number_at(job, "mfu"), WithinRel((gemms + 3 * attention) / (gemms + 3.5 * attention), 1e-3));
  CHECK_THAT(number_at(job, "scaling_efficiency"), WithinRel(1, 1e-9));
  CHECK_THAT(number_at(job, "goodput"), WithinRel(1, 1e-9));
  CHECK_THAT(number_at(job, "tokens_per_s") * number_at(job, "step_time_s"), WithinRel(16 * gpt_tokens, 1e-9));

  CHECK_THAT(step_of({"recompute=full"}), WithinRel((gemms * 4 / 3 + 4.5 * attention) / 1e11, 1e-3));
  CHECK_THAT(step_of({"flash_attention=false"}), WithinRel((gemms + 6 * attention) / 1e11, 1e-3));
  CHECK_THAT(step_of({"flash_attention=false", "recompute=selective"}),
             WithinRel((gemms + 8 * attention) / 1e11, 1e-3));
  CHECK_THAT(step_of({"precision=fp8"}), WithinRel((gemms / 2 + 3.5 * attention) / 1e11, 1e-3));
  CHECK_THAT(step_of({"finetune=lora", "lora_rank=1"}), WithinRel((gemms * 2 / 3 + 3.5 * attention) / 1e11, 3e-3));
}

TEST_CASE("The pipeline bubble is (p - 1) / (m v) of the computing") {
  const auto [p, v, m, schedule] = GENERATE(table<int, int, int, std::string>({{4, 1, 16, "1f1b"},
                                                                               {4, 1, 16, "gpipe"},
                                                                               {8, 1, 3, "1f1b"},
                                                                               {4, 2, 8, "1f1b"},
                                                                               {4, 4, 4, "1f1b"},
                                                                               {4, 2, 11, "1f1b"},
                                                                               {2, 8, 5, "1f1b"}}));
  const Figures job = trained({fmt::format("gpus={}", p), fmt::format("global_batch={}", m),
                               fmt::format("parallel={{pipeline: {}, interleave: {}, schedule: {}}}", p, v, schedule)});
  const double bubble = (p - 1.0) / (m * v);
  CHECK_THAT(number_at(job, "breakdown_s.bubble") / number_at(job, "breakdown_s.compute"), WithinRel(bubble, 0.01));
  CHECK_THAT(number_at(job, "scaling_efficiency"), WithinRel(1 / (1 + bubble), 2e-3));
}

TEST_CASE("The fullest stage paces an uneven pipeline") {
  CHECK(spread_layers(126, 8) == std::vector{15, 16, 16, 16, 16, 16, 16, 15});
  CHECK(spread_layers(7, 4) == std::vector{2, 2, 2, 1});
  CHECK(spread_layers(2, 4) == std::vector{0, 1, 1, 0});
  const double layer = step_of({}) / 16 / 16;
  CHECK_THAT(step_of({"gpus=2", "parallel={pipeline: 2, stage_layers: [4, 12]}"}),
             WithinRel(layer * (16 * 12 + 4), 2e-3));
}

TEST_CASE("Each kind of parallelism sends the bytes of its closed form") {
  const double weights = 2 * gpt_parameters;
  const double ring = 3.0 / 4;
  SECTION("data: ZeRO-1 and 2 cost what an all-reduce does, and ZeRO-3 half as much again") {
    const Sets once{"gpus=4", "micro_batch=4"};
    for (const auto& [zero, times] : {std::pair{0, 2}, {1, 2}, {2, 2}, {3, 3}}) {
      for (const char* overlap : {"overlap.data=true", "overlap.data=false"}) {
        CHECK_THAT(bytes_sent(Part::data, once + Sets{fmt::format("zero={}", zero), overlap}),
                   WithinRel(times * ring * weights, 1e-3));
      }
    }
  }
  SECTION("data: accumulating over four micro-batches repeats only what is sharded") {
    for (const auto& [zero, times] : {std::pair{0, 2}, {1, 2}, {2, 5}, {3, 12}}) {
      CHECK_THAT(bytes_sent(Part::data, {"gpus=4", fmt::format("zero={}", zero)}),
                 WithinRel(times * ring * weights, 1e-3));
    }
  }
  SECTION("hybrid sharding") {
    CHECK_THAT(bytes_sent(Part::data, {"gpus=8", "micro_batch=2", "zero=3", "shard_group=4"}),
               WithinRel(3 * ring * weights + weights / 4, 1e-3));
  }
  SECTION("tensor: four all-reduces a layer, and one each for the embedding and the output") {
    const Sets tensor{"gpus=4", "parallel.tensor=4"};
    CHECK_THAT(bytes_sent(Part::tensor, tensor + Sets{"parallel.sequence=false"}),
               WithinRel(16 * (4 * gpt_layers + 2) * 2 * ring * gpt_activation, 1e-6));
    // Sequence parallelism gathers each GEMM's input a second time for its weight's gradient.
    CHECK_THAT(bytes_sent(Part::tensor, tensor), WithinRel(16 * (10 * gpt_layers + 5) * ring * gpt_activation, 1e-6));
  }
  SECTION("pipeline: an activation and its gradient over each cut") {
    CHECK_THAT(4 * bytes_sent(Part::pipeline, {"gpus=4", "parallel={pipeline: 4, interleave: 2}"}),
               WithinRel(16 * 7 * 2 * gpt_activation, 1e-6));
    CHECK_THAT(2 * bytes_sent(Part::pipeline, {"gpus=2", "parallel.pipeline=2", "model.tied_embeddings=true"}),
               WithinRel(16 * 2 * gpt_activation + 2 * 2 * 16 * gpt_hidden, 1e-6));
  }
  SECTION("context: keys and values go round twice, and their gradients once") {
    const Sets context{"gpus=4", "parallel.context=4"};
    CHECK_THAT(bytes_sent(Part::context, context), WithinRel(16 * gpt_layers * 3 * ring * 2 * gpt_activation, 1e-6));
    CHECK_THAT(bytes_sent(Part::data, context), WithinRel(2 * ring * weights, 1e-3));
  }
  SECTION("expert: four all-to-alls a layer, and only attention's gradients are reduced") {
    const Sets experts{"gpus=4", "parallel.expert=4", "model={experts: 8, top_k: 2, expert_ffn: 512}"};
    CHECK_THAT(bytes_sent(Part::expert, experts), WithinRel(4 * gpt_layers * 4 * ring * 2 * gpt_activation, 1e-6));
    CHECK_THAT(bytes_sent(Part::data, experts), WithinRel(2 * ring * weights / 3, 5e-3));
  }
  SECTION("offload: gradients go out and weights come back") {
    const Sets offload{"gpus=4", "zero=1", "offload.optimizer=true"};
    CHECK_THAT(bytes_sent(Part::offload, offload, Tier::host_memory), WithinRel(2 * weights / 4, 1e-3));
    CHECK_THAT(bytes_sent(Part::offload, offload + Sets{"zero=3", "offload.weights=true"}, Tier::host_memory),
               WithinRel(4 * 3 * weights / 4, 1e-3));
  }
}

TEST_CASE("Overlap hides all of a gradient reduction but its last bucket") {
  const Sets four{"gpus=4", "cluster.nodes.hosts.server.nics.rate=8 Gb/s"};
  const double all_reduce = 2 * 0.75 * 2 * gpt_parameters / 1e9;
  CHECK_THAT(number_at(trained(four + Sets{"overlap.data=false"}), "breakdown_s.data_comm"),
             WithinRel(all_reduce, 1e-3));
  CHECK_THAT(number_at(trained(four + Sets{"software.bucket=1 MB"}), "breakdown_s.data_comm"),
             WithinRel(all_reduce / gpt_layers, 5e-3));
}

TEST_CASE("Tensor traffic hides wholly inside a server, and four tenths of it over a network") {
  const auto exposed_share = [](const Sets& where) {
    const auto exposed = [&](const char* overlap) {
      return number_at(trained(where + Sets{"gpus=4", "parallel.tensor=4", "model.layers=400", overlap}),
                       "breakdown_s.tensor_comm");
    };
    return exposed("overlap.tensor=true") / exposed("overlap.tensor=false");
  };
  CHECK_THAT(exposed_share({}), WithinRel(0.6, 2e-3));
  CHECK(exposed_share({"cluster.nodes.hosts.server.gpus=4"}) < 2e-3);
}

TEST_CASE("The order of the axes decides who are neighbours") {
  const auto groups = [](const std::string& order, GroupKind kind) {
    const Scenario scenario = training_with({"gpus=8", "parallel={tensor: 2, pipeline: 2, order: " + order + "}"});
    const TrainingWorkload& job = trainer_of(scenario);
    const Layout layout = layout_of(job);
    return groups_of(job, layout, ranks_by_stage(job, layout), 0, kind);
  };
  using Groups = std::vector<std::vector<int>>;
  CHECK(groups("[]", GroupKind::tensor) == Groups{{0, 1}, {2, 3}});
  CHECK(groups("[]", GroupKind::copies) == Groups{{0, 2}, {1, 3}});
  CHECK(groups("[]", GroupKind::next_stage) == Groups{{0, 4}, {1, 5}, {2, 6}, {3, 7}});
  CHECK(groups("[pipeline, data]", GroupKind::tensor) == Groups{{0, 4}, {2, 6}});
  CHECK(groups("[pipeline, data]", GroupKind::next_stage) == Groups{{0, 1}, {2, 3}, {4, 5}, {6, 7}});
}

TEST_CASE("A slow GPU, or a busy expert, sets everyone's pace") {
  const double even = step_of({"gpus=4"});
  const Figures job = trained({"gpus=4", "slow_gpus={gpu: 2, slowdown: 1.5}"});
  CHECK_THAT(number_at(job, "step_time_s"), WithinRel(1.5 * even, 1e-3));
  CHECK_THAT(number_at(job, "breakdown_s.straggler"), WithinRel(0.75 * 0.5 * even, 1e-2));
  // The largest of four standard normals has a mean of 1.029.
  CHECK_THAT(step_of({"gpus=4", "jitter=0.05", "steps=400", "simulation.fast_forward=false"}),
             WithinRel(even * (1 + 0.05 * 1.029), 6e-3));

  const Sets experts{"gpus=4", "parallel.expert=4", "model={experts: 8, top_k: 2, expert_ffn: 512}"};
  const double expert_time = 4 * gpt_tokens * gpt_layers * 2 * 6 * 2 * gpt_hidden * 512 / 1e11;
  CHECK_THAT(step_of(experts + Sets{"expert_imbalance=1.5"}) - step_of(experts), WithinRel(expert_time / 2, 5e-3));
}

TEST_CASE("Model state takes what the ZeRO paper says") {
  const auto state = [](const Sets& sets) {
    const TrainingMemory memory = memory_with(Sets{"gpus=8"} + sets);
    return (memory.weights + memory.gradients + memory.optimizer).value / gpt_parameters;
  };
  CHECK_THAT(state({"zero=0"}), WithinRel(16, 1e-3));
  CHECK_THAT(state({"zero=1"}), WithinRel(4 + 12.0 / 8, 1e-3));
  CHECK_THAT(state({"zero=2"}), WithinRel(2 + 14.0 / 8, 1e-3));
  CHECK_THAT(state({"zero=3"}), WithinRel(16.0 / 8, 1e-3));
  CHECK_THAT(state({"zero=3", "shard_group=2"}), WithinRel(8, 1e-3));
  CHECK_THAT(state({"parallel={tensor: 2, pipeline: 4}"}), WithinRel(2, 2e-3));
  CHECK_THAT(state({"zero=2", "offload.optimizer=true"}), WithinRel(2, 1e-3));
  CHECK_THAT(state({"software.gradients=fp32"}), WithinRel(18, 1e-3));
  const double adapters = 16 * 16 * gpt_hidden * gpt_layers / gpt_parameters;
  CHECK_THAT(state({"finetune=lora"}), WithinRel(2 + 16 * adapters, 1e-3));
  CHECK_THAT(state({"finetune=qlora"}), WithinRel(4.127 / 8 + 16 * adapters, 2e-3));
}

TEST_CASE("Activations take what table 2 of Korthikanti et al. says") {
  const auto per_layer = [](const Sets& sets) {
    const Sets base{"gpus=4", "parallel.tensor=4", "flash_attention=false", "model.layers=4000"};
    return memory_with(base + sets).activations.value / (4000 * gpt_tokens * gpt_hidden);
  };
  const double t = 4;
  const double scores = 5 * 16 * gpt_tokens / gpt_hidden;
  CHECK_THAT(per_layer({"parallel.sequence=false"}), WithinRel(10 + 24 / t + scores / t, 1e-3));
  CHECK_THAT(per_layer({}), WithinRel(34 / t + scores / t, 1e-3));
  CHECK_THAT(per_layer({"parallel.sequence=false", "recompute=selective"}), WithinRel(10 + 24 / t, 2e-3));
  CHECK_THAT(per_layer({"recompute=selective"}), WithinRel(34 / t, 2e-3));
  CHECK_THAT(per_layer({"parallel.sequence=false", "recompute=full"}), WithinRel(2, 1e-2));

  // A gated MLP of 8/3 h keeps as much as a plain one of 4h, and its models have no dropout.
  CHECK_THAT(per_layer({"model={gated_mlp: true, ffn: 2732}", "recompute=selective"}), WithinRel(32 / t, 2e-3));

  // The first stage holds all the layers' worth, and interleaving adds (p - 1) / (p v) of that.
  const double whole = 34 * gpt_layers * gpt_tokens * gpt_hidden;
  const auto first_stage = [](const std::string& more) {
    return memory_with({"gpus=4", "parallel={pipeline: 4, " + more + "}"}).activations.value;
  };
  CHECK_THAT(first_stage("interleave: 1"), WithinRel(whole, 1e-6));
  CHECK_THAT(first_stage("interleave: 2"), WithinRel(whole * (1 + 3.0 / 8), 1e-6));
  CHECK_THAT(first_stage("schedule: gpipe"), WithinRel(whole * 16 / 4, 0.04));
}

TEST_CASE("A list of layers trains, exchanges, or only runs forward") {
  const Sets list{"gpus=4", "seq_len=null", "micro_batch=4", "model=null"};
  const std::string layer = "name: a, flops: 1 GFLOP, repeat: 5, exchange_bytes: 1 MB";
  const Sets table = list + Sets{"model={kind: layers, layers: [{" + layer +
                                 ", exchange: all-to-all, parameters: 1e6, sharded: true}]}"};
  const Figures job = trained(table);
  CHECK_THAT(number_at(job, "breakdown_s.compute"), WithinRel(3 * 4 * 5 * 1e9 / 1e11, 1e-6));
  CHECK(std::holds_alternative<std::monostate>(figure_at(job, "tokens_per_s")));
  CHECK_THAT(number_at(job, "memory_bytes.total"), WithinRel(5 * 2e6 / 4, 1e-9));
  CHECK_THAT(bytes_sent(Part::collective, table), WithinRel(2 * 5 * 0.75 * 4e6, 1e-6));
  CHECK(bytes_sent(Part::data, table) == 0);

  const Sets stencil = list + Sets{"model={kind: layers, backward: false, layers: [{" + layer + ", exchange: halo}]}"};
  CHECK_THAT(number_at(trained(stencil), "breakdown_s.compute"), WithinRel(4 * 5 * 1e9 / 1e11, 1e-6));
  CHECK_THAT(bytes_sent(Part::collective, stencil), WithinRel(5 * 4e6, 1e-6));
}

TEST_CASE("The parts of a repeated block are recomputed from one input") {
  const Sets list{"seq_len=null", "model=null",
                  "model={kind: layers, layers: [{name: a, repeat: 10, kernels: 4, activations: 4 MB, parameters: 9}, "
                  "{name: b, op: attention, repeat: 10, flops: 1 GFLOP, activations: 3 MB}]}"};
  CHECK_THAT(memory_with(list).activations.value, WithinRel(70e6, 1e-9));
  CHECK_THAT(memory_with(list + Sets{"recompute=full"}).activations.value, WithinRel(10 * 1e6 + 6e6, 1e-9));
}

TEST_CASE("A stack's fixed costs add to a step as often as they occur") {
  const Sets tensor{"gpus=4", "parallel={tensor: 4, sequence: false}", "overlap.tensor=false"};
  CHECK_THAT(step_of(tensor + Sets{"software.collective_overhead=1 ms"}) - step_of(tensor),
             WithinRel(16 * (4 * gpt_layers + 2) * 1e-3, 1e-3));
  // Bound by the host: two GEMMs for each of eight experts, forward and backward.
  const Sets experts{"model={experts: 8, top_k: 2, expert_ffn: 512}", "software.expert_launch=1 s"};
  CHECK_THAT(step_of(experts), WithinRel(16 * gpt_layers * 2 * 8 * 2, 1e-3));

  const Sets solver{"seq_len=null", "model=null",
                    "model={kind: layers, backward: false, layers: [{name: a, flops: 1 GFLOP}]}"};
  CHECK_THAT(step_of({"software.step_overhead=1 s"}) - step_of({}), WithinRel(1, 1e-6));
  CHECK_THAT(step_of(solver + Sets{"software.step_overhead=1 s"}), WithinRel(16 * 1e9 / 1e11, 1e-6));
}

TEST_CASE("Tokens, samples and shares of the cluster round to whole steps and replicas") {
  CHECK(number_at(trained({"tokens=327681"}), "steps") == 11);
  const Figures job = trained({"samples=1600000", "gpus=70%", "parallel.tensor=4"});
  CHECK(number_at(job, "layout.data") == 2);
  CHECK_THAT(number_at(job, "time_to_train_s"), WithinRel(1e5 * number_at(job, "step_time_s"), 1e-9));
  CHECK_THAT(number_at(job, "end_s"), WithinRel(number_at(job, "time_to_train_s"), 1e-6));

  const Figures cut_short = trained({"time_limit=1 s"});
  CHECK(std::holds_alternative<std::monostate>(figure_at(cut_short, "step_time_s")));
  CHECK(number_at(cut_short, "goodput") == 0);
  CHECK_THAT(number_at(trained({"time_limit=1000 s"}), "goodput"), WithinRel(2 * step_of({}) / 1000, 1e-6));
}

TEST_CASE("An impossible layout is refused with its cause") {
  const auto [sets, cause] = GENERATE(table<Sets, std::string>({
      {{"gpus=6", "parallel.tensor=4"}, "must be a multiple"},
      {{"gpus=8", "parallel={tensor: 2, data: 2}"}, "is 4 GPUs, but the job has 8"},
      {{"gpus=3", "parallel.tensor=3"}, "16 heads"},
      {{"gpus=3"}, "does not divide over 3"},
      {{"micro_batch=5"}, "'micro_batch' must divide"},
      {{"gpus=8", "parallel={pipeline: 8, interleave: 3}"}, "cannot fill 24 chunks"},
      {{"gpus=2", "parallel={pipeline: 2, stage_layers: [8, 9]}"}, "add up to 17"},
      {{"gpus=2", "parallel.expert=2"}, "dense"},
      {{"gpus=2", "parallel.expert=4", "model={experts: 8, top_k: 2, expert_ffn: 512}"}, "stage's 2 GPUs"},
      {{"gpus=4", "zero=3", "shard_group=3"}, "'shard_group' must divide"},
      {{"parallel.order=[data, data]"}, "once"},
      {{"seq_len=null"}, "needs 'seq_len'"},
      {{"precision=fp64"}, "cannot compute in fp64"},
      {{"offload.weights=true"}, "zero: 3"},
      {{"slow_gpus={gpu: 16, slowdown: 2}"}, "no GPU 16"},
      {{"gpus=2", "parallel.pipeline=2", "global_batch=4000000"}, "too many"},
      {{"gpus=2", "zero=3", "global_batch=4000000"}, "can be simulated"},
      {{"offload.optimizer=true", "cluster.nodes.hosts.server.memory=1 GB"}, "more than it has"},
  }));
  CHECK_THROWS_WITH(trained(sets), says(cause));
}

constexpr const char* llama_on_h100 = R"(
cluster:
  nodes:
    compute: {server: dgx-h100, count: 33}
  fabric: {kind: rail-optimized, technology: infiniband, oversubscription: 1}
jobs:
  job:
    kind: training
    model: llama-3.1-70b
    gpus: 256
    parallel: {tensor: 8, pipeline: 4}
    seq_len: 8192
    global_batch: 512
    steps: 1000
)";

TEST_CASE("A model that does not fit is told what would") {
  CHECK(std::get<bool>(figure_at(trained({}, llama_on_h100), "fits")));
  const Sets greedy{"micro_batch=8"};
  CHECK_THROWS_WITH(trained(greedy, llama_on_h100), says("more than the") && says("'recompute: full'"));
  CHECK(std::get<bool>(figure_at(trained(greedy + Sets{"recompute=full"}, llama_on_h100), "fits")));
  CHECK_FALSE(std::get<bool>(figure_at(trained(greedy + Sets{"simulation.memory_check=warn"}, llama_on_h100), "fits")));
  CHECK_THROWS_WITH(trained({"gpus=1", "parallel=null"}, llama_on_h100), says("more GPUs"));
}

Sets random_layout(RandomStream& random) {
  const auto pick = [&random](std::initializer_list<int> values) {
    return values.begin()[random.between(0, std::ssize(values) - 1)];
  };
  const auto coin = [&] { return pick({0, 1}) == 1; };
  const int tensor = pick({1, 2, 4});
  const int pipeline = pick({1, 2, 3});
  const int context = pick({1, 1, 2});
  const int data = tensor * pipeline * context > 8 ? 2 : pick({2, 4, 6});
  const int gpus = tensor * pipeline * context * data;
  Sets sets{
      "model={layers: 6, hidden: 4096, ffn: 14336, heads: 32, vocab: 32000}",
      "seq_len=4096",
      "steps=5",
      "simulation.memory_check=warn",
      "cluster.fabric={kind: fat-tree, nodes_per_leaf: 2, oversubscription: null, uplinks: {count: 4, rate: 400 Gb/s}}",
      fmt::format("gpus={}", gpus),
      fmt::format("batch_per_replica={}", pick({1, 2, 5})),
      fmt::format("parallel={{tensor: {}, pipeline: {}, context: {}, interleave: {}, sequence: {}, order: [{}]}}",
                  tensor, pipeline, context, pick({1, 2}), coin(), coin() ? "" : "tensor, pipeline"),
      fmt::format("zero={}", pick({0, 1, 2, 3})),
      fmt::format("shard_group={}", coin() ? "2" : "null"),
      fmt::format("overlap={{tensor: {}, data: {}, pipeline: {}}}", coin(), coin(), coin()),
      fmt::format("offload.optimizer={}", pick({0, 0, 0, 1}) == 1),
      fmt::format("model.tied_embeddings={}", coin())};
  if (coin()) sets = sets + Sets{"model={experts: 4, top_k: 2, expert_ffn: 4096}", "parallel.expert=2"};
  if (coin()) sets.push_back(fmt::format("slow_gpus={{gpu: {}, slowdown: 1.3}}", random.between(0, gpus - 1)));
  return sets;
}

TEST_CASE("Folding and fast-forward change a step by less than 1%") {
  RandomStream random(1, "layouts");
  for (int trial = 0; trial < 30; ++trial) {
    const Sets sets = random_layout(random);
    CAPTURE(sets);
    const Figures fast = trained(sets, llama_on_h100);
    const Figures exact =
        trained(sets + Sets{"simulation.fold_ranks=false", "simulation.fast_forward=false"}, llama_on_h100);
    const double step = number_at(fast, "step_time_s");
    CHECK_THAT(step, WithinRel(number_at(exact, "step_time_s"), 0.01));
    double parts = 0;
    for (const Figure& part : std::get<Figures>(figure_at(fast, "breakdown_s"))) parts += std::get<double>(part.value);
    CHECK_THAT(parts, WithinRel(step, 1e-9));
  }
}

}  // namespace
}  // namespace clustersim
