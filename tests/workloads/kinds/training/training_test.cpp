#include "tests/workloads/kinds/training/textbook.h"

namespace clustersim {
namespace {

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
  CHECK_THAT(step_of({"precision=fp4", "cluster.nodes.hosts.server.gpu.flops.fp4=0.4 TFLOP/s"}),
             WithinRel((gemms / 4 + 3.5 * attention) / 1e11, 1e-3));
  CHECK_THAT(step_of({"finetune=lora", "lora_rank=1"}), WithinRel((gemms * 2 / 3 + 3.5 * attention) / 1e11, 3e-3));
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

TEST_CASE("Buckets grow with the ring") {
  const Sets four{"gpus=4", "cluster.nodes.hosts.server.nics.rate=8 Gb/s", "software.bucket=1 MB"};
  const double all_reduce = 2 * 0.75 * 2 * gpt_parameters / 1e9;
  // A layer's gradients are 25.2 MB, so the last bucket has four layers.
  CHECK_THAT(number_at(trained(four + Sets{"software.bucket_per_replica=25 MB"}), "breakdown_s.data_comm"),
             WithinRel(all_reduce * 4 / gpt_layers, 5e-3));
}

TEST_CASE("An optimizer that gathers the weights itself hides none of that") {
  const Sets four{"gpus=4", "zero=1", "cluster.nodes.hosts.server.nics.rate=8 Gb/s", "software.bucket=1 MB"};
  const double ring_pass = 0.75 * 2 * gpt_parameters / 1e9;
  CHECK_THAT(number_at(trained(four + Sets{"software.gathers_in_update=true"}), "breakdown_s.data_comm"),
             WithinRel(ring_pass * (1 + 1 / gpt_layers), 5e-3));
}

TEST_CASE("Software corrects its kernels for the GPU's architecture, unless the scenario has its own figure") {
  const double gemms = 16 * gpt_tokens * 6 * gpt_parameters / 1e11;
  const Sets corrected{
      "software.architectures={generic: {gemm_speed: 0.5, narrow_gemm_speed: 0.25}, ada: {gemm_speed: 0.2}}"};
  const std::string architecture = "cluster.nodes.hosts.server.gpu.architecture=";
  CHECK_THAT(step_of(corrected) - step_of({}), WithinRel(gemms, 1e-3));
  CHECK_THAT(step_of(corrected + Sets{"precision=fp8"}) - step_of({}), WithinRel(gemms, 1e-3));
  CHECK_THAT(step_of(corrected + Sets{architecture + "hopper"}) - step_of({}), WithinRel(gemms, 1e-3));
  CHECK_THAT(step_of(corrected + Sets{architecture + "ada"}) - step_of({}), WithinRel(4 * gemms, 1e-3));
  const std::string own = architecture + "{base: ada, gemm_efficiency: 0.5, training_speed: ";
  const double with_own = step_of(corrected + Sets{own + "1}"});
  CHECK_THAT(with_own - step_of(corrected + Sets{own + "1.25}"}), WithinRel(0.2 * 2 * gemms, 1e-3));
  // No correction takes a GEMM past the datasheet's rate.
  CHECK_THAT(step_of({"software.architectures={generic: {gemm_speed: 2}}"}), WithinRel(step_of({}), 1e-9));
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
  CHECK(groups("[]", GroupKind::tensor) == EqualGroups{2, {0, 1, 2, 3}});
  CHECK(groups("[]", GroupKind::copies) == EqualGroups{2, {0, 2, 1, 3}});
  CHECK(groups("[]", GroupKind::next_stage) == EqualGroups{2, {0, 4, 1, 5, 2, 6, 3, 7}});
  CHECK(groups("[pipeline, data]", GroupKind::tensor) == EqualGroups{2, {0, 4, 2, 6}});
  CHECK(groups("[pipeline, data]", GroupKind::next_stage) == EqualGroups{2, {0, 1, 2, 3, 4, 5, 6, 7}});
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
  // A graph replays all but those.
  const Sets graphs{"cuda_graphs=true", "software={launch: 1 s, routing: 1 s}"};
  CHECK_THAT(step_of(experts + graphs), WithinRel(step_of(experts), 1e-9));
  CHECK_THAT(step_of(graphs), WithinRel(step_of({}), 1e-9));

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
      {{"precision=fp4"}, "cannot compute in fp4"},
      {{"gpus=3", "parallel={pipeline: 3, schedule: dualpipe}"}, "even number, not 3"},
      {{"gpus=4", "global_batch=6", "parallel={pipeline: 4, schedule: dualpipe}"}, "at least 8. It has 6"},
      {{"gpus=4", "parallel={pipeline: 4, interleave: 2, schedule: dualpipe}"}, "Leave 'interleave' out"},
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
      fmt::format("parallel.schedule={}", coin() ? "1f1b" : "zero-bubble"),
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
