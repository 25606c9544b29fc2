#include "tests/workloads/kinds/training/textbook.h"

namespace clustersim {
namespace {

constexpr const char* linear_layers =
    "model.layer_types={linear: {recurrence: {rule: linear, heads: 16, value_dim: 64, key_dim: 64}}}";

TEST_CASE("A layer's halves cost the same apart as together") {
  const Sets whole{"gpus=4", "parallel.tensor=4"};
  const Sets halves = whole + Sets{"model={layers: 32, layer_types: {a: {mlp: none}, b: {attention: false}}}"};
  CHECK_THAT(step_of(halves), WithinRel(step_of(whole), 1e-6));
  CHECK_THAT(bytes_sent(Part::tensor, halves), WithinRel(bytes_sent(Part::tensor, whole), 1e-9));
  CHECK_THAT(memory_with(halves).activations.value, WithinRel(memory_with(whole).activations.value, 1e-9));
}

TEST_CASE("Linear attention trains in time proportional to its tokens") {
  // It has a gate and a decay beside attention's four matrices. A chunk's pairs cost as much again as the state.
  const double gemms = 6 * (13 * gpt_hidden + 16) * gpt_hidden;
  const double recurrence = 3.5 * 2 * 4 * 64 * gpt_hidden;
  for (const int tokens : {2048, 65536}) {
    CHECK_THAT(step_of({linear_layers, fmt::format("seq_len={}", tokens)}),
               WithinRel(16 * gpt_layers * tokens * (gemms + recurrence) / 1e11, 1e-3));
  }
}

TEST_CASE("A context group trades a recurrence's tokens for its heads") {
  // Queries, keys, values and the gate go out, and the output comes back, in both passes.
  CHECK_THAT(bytes_sent(Part::context, {linear_layers, "gpus=4", "parallel.context=4"}),
             WithinRel(16 * gpt_layers * 2 * 5 * gpt_activation / 4 * 3 / 4, 1e-6));
  CHECK_THROWS_WITH(trained({linear_layers, "model.layer_types.linear.recurrence.heads=4", "gpus=8",
                             "parallel={tensor: 2, context: 4}"}),
                    says("Choose a divisor of 2"));
  CHECK_THROWS_WITH(
      trained({linear_layers, "model.layer_types.linear.recurrence.heads=4", "gpus=8", "parallel.tensor=8"}),
      says("4 recurrent heads") && says("1, 2, 4."));
}

TEST_CASE("Narrowed tokens and several residual streams change what travels") {
  const Sets experts{"gpus=4", "parallel.expert=4", "model={experts: 8, top_k: 2, expert_ffn: 512}"};
  CHECK_THAT(bytes_sent(Part::expert, experts + Sets{"model.expert_hidden=256"}),
             WithinRel(bytes_sent(Part::expert, experts) / 4, 1e-9));
  const Sets stages{"gpus=2", "parallel.pipeline=2"};
  CHECK_THAT(bytes_sent(Part::pipeline, stages + Sets{"model.residual_streams=4"}),
             WithinRel(4 * bytes_sent(Part::pipeline, stages), 1e-9));
}

TEST_CASE("Training ignores a checkpoint's quantization and context") {
  CHECK(step_of({"model={context_length: 8, quantization: {weights: int4, unquantized_layers: [0]}}"}) == step_of({}));
}

}  // namespace
}  // namespace clustersim
