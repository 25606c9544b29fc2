#include "tests/workloads/kinds/training/textbook.h"

namespace clustersim {
namespace {

// One micro-batch through one of `p` stages: forward, the whole backward pass, and its weights' gradients.
struct StageTimes {
  double f, b, w;
};
StageTimes stage_times(int p) {
  const double gemms = 2 * gpt_tokens * gpt_parameters / 1e11 / p;
  const double attention = gpt_layers * 2 * gpt_tokens * gpt_tokens * gpt_hidden / 1e11 / p;
  return {gemms + attention, 2 * gemms + 2.5 * attention, gemms};
}

Sets scheduled(const std::string& schedule, int p, int m) {
  return {fmt::format("gpus={}", p), fmt::format("global_batch={}", m),
          fmt::format("parallel={{pipeline: {}, schedule: {}}}", p, schedule)};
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

TEST_CASE("A straggler that holds up the other stages adds nothing to the bubble") {
  const Sets pipeline{"gpus=4", "global_batch=16", "parallel={pipeline: 4}"};
  const Figures even = trained(pipeline);
  const Figures slow = trained(pipeline + Sets{"slow_gpus={gpu: 2, slowdown: 2}"});
  const auto growth = [&](std::string_view path) { return number_at(slow, path) - number_at(even, path); };
  CHECK_THAT(number_at(slow, "breakdown_s.bubble"), WithinRel(number_at(even, "breakdown_s.bubble"), 1e-6));
  CHECK_THAT(growth("breakdown_s.straggler"), WithinRel(growth("step_time_s") - growth("breakdown_s.compute"), 1e-3));
}

TEST_CASE("The fullest stage paces an uneven pipeline") {
  CHECK(spread_layers(126, 8, 1, 0) == std::vector{15, 16, 16, 16, 16, 16, 16, 15});
  CHECK(spread_layers(7, 4, 1, 0) == std::vector{2, 2, 2, 1});
  CHECK(spread_layers(2, 4, 1, 0) == std::vector{0, 1, 1, 0});
  const double layer = step_of({}) / 16 / 16;
  CHECK_THAT(step_of({"gpus=2", "parallel={pipeline: 2, stage_layers: [4, 12]}"}),
             WithinRel(layer * (16 * 12 + 4), 2e-3));
}

TEST_CASE("The bubbles of zero-bubble and DualPipe are those of DeepSeek-V3's table 2") {
  const auto [p, m] = GENERATE(table<int, int>({{2, 4}, {4, 8}, {4, 14}, {8, 16}, {8, 20}, {16, 40}}));
  CAPTURE(p, m);
  const auto [f, b, w] = stage_times(p);
  const auto bubble = [&, p = p, m = m](const char* schedule) {
    return number_at(trained(scheduled(schedule, p, m)), "breakdown_s.bubble");
  };
  CHECK_THAT(bubble("1f1b"), WithinRel((p - 1) * (f + b), 0.005));
  CHECK_THAT(bubble("zero-bubble"), WithinRel((p - 1) * (f + b - 2 * w), 0.01));
  // With no traffic to hide, a forward and a backward pass together take F + B.
  CHECK_THAT(bubble("dualpipe"), WithinAbs((p / 2.0 - 1) * (f + b + b - 3 * w), 0.002 * p * (f + b)));
}

TEST_CASE("Their memory is that of the same table") {
  const int p = GENERATE(2, 4, 8);
  const double micro_batch = 34 * gpt_tokens * gpt_hidden * gpt_layers / p;
  const TrainingMemory plain = memory_with(scheduled("1f1b", p, 32));
  const TrainingMemory zero_bubble = memory_with(scheduled("zero-bubble", p, 32));
  const TrainingMemory dual = memory_with(scheduled("dualpipe", p, 32));
  CHECK_THAT(plain.activations.value, WithinRel(p * micro_batch, 1e-6));
  CHECK_THAT(zero_bubble.activations.value, WithinRel(p * micro_batch, 1e-6));
  CHECK_THAT(dual.activations.value, WithinRel((p + 1) * micro_batch, 0.01));
  CHECK_THAT(zero_bubble.weights / plain.weights, WithinRel(1, 1e-3));
  CHECK_THAT(dual.weights / plain.weights, WithinRel(2, 1e-3));
}

TEST_CASE(
    "A weight gradient that is put off holds 32 sbh a layer, as in table 1 of Qi et al., even with recomputation") {
  // The last stage holds four micro-batches for their weights' gradients, beside the layer that it recomputes.
  const TrainingMemory memory = memory_with(scheduled("zero-bubble", 4, 32) + Sets{"recompute=full"});
  CHECK_THAT(memory.activations.value, WithinRel((4 * 4 * 32 + 32) * gpt_tokens * gpt_hidden, 1e-6));
}

TEST_CASE("Every schedule does the same work, and DualPipe adds up the gradients of a chunk's two copies") {
  const std::string schedule = GENERATE("interleaved", "gpipe", "zero-bubble", "dualpipe");
  const Sets sets = scheduled(schedule, 4, 16);
  const Figures job = trained(sets);
  CHECK_THAT(4 * number_at(job, "breakdown_s.compute"), WithinRel(step_of({}), 1e-3));
  CHECK(number_at(job, "layout.interleave") == (schedule == "interleaved" ? 2 : 1));
  const double cuts = 4 * number_at(job, "layout.interleave") - 1;
  const double gradients = schedule == "dualpipe" ? 2 * 2 * gpt_parameters : 0;
  CHECK_THAT(4 * bytes_sent(Part::pipeline, sets), WithinRel(16 * cuts * 2 * gpt_activation + gradients, 1e-3));
}

TEST_CASE("The default split makes up for the output layer") {
  CHECK(spread_layers(32, 4, 1, 1.2) == std::vector{8, 8, 8, 8});
  CHECK(spread_layers(32, 4, 1, 2.1) == std::vector{8, 8, 9, 7});
  CHECK(spread_layers(16, 4, 1, 4) == std::vector{5, 5, 5, 1});
  CHECK(spread_layers(16, 2, 2, 4) == std::vector{4, 4, 6, 2});
  CHECK(spread_layers(4, 2, 1, 100) == std::vector{4, 0});

  // An output layer with the FLOPs of four layers: 20 in all, so 5 on each stage, or else 8 on the last.
  const Sets wide = scheduled("1f1b", 4, 400) + Sets{"model.vocab=57344"};
  CHECK_THAT(step_of(wide) / step_of(wide + Sets{"software.balances_stages=false"}), WithinRel(5.0 / 8, 0.03));
}

}  // namespace
}  // namespace clustersim
