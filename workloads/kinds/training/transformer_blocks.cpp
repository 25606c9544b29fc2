#include <algorithm>
#include <utility>

#include "workloads/kinds/training/activations.h"
#include "workloads/kinds/training/dispatch.h"

namespace clustersim {
namespace {

constexpr Bytes nf4_width{0.516};           // four bits, and the doubly quantized scales (Dettmers et al., 2023)
constexpr Bytes unfused_norm_traffic{32};   // more for each value, when RMSNorm is six operators in FP32
constexpr double backward_traffic = 1.5;    // a memory-bound operator reads its input again, beside the gradient
constexpr double operators_redone = 0.375;  // every other GEMM is this share of a Llama layer's

// Kernels of one kind in a layer.
struct PassTimes {
  Seconds forward, backward;
  Seconds weight_gradients;  // a part of `backward`

  PassTimes operator+(const PassTimes& more) const {
    return {forward + more.forward, backward + more.backward, weight_gradients + more.weight_gradients};
  }
  PassTimes operator*(double times) const { return {forward * times, backward * times, weight_gradients * times}; }
};

// Times one micro-batch on one GPU.
class TransformerTimer {
 public:
  TransformerTimer(const TrainingWorkload& job, const Recipe& recipe, const Gpu& gpu)
      : job_(job),
        recipe_(recipe),
        software_(job.software),
        parallel_(job.parallel),
        model_(std::get<Transformer>(job.model.shape)),
        gpu_(gpu),
        sharding_{parallel_.tensor, parallel_.expert, model_.experts > 0 ? parallel_.expert_tensor : 1},
        seq_len_(job.seq_len.value_or(1)),
        tokens_(token_counts(job)),
        wide_(is_narrow(job.precision) ? Precision::bf16 : job.precision),
        width_(value_width(job)),
        hidden_(width_ * model_.hidden),
        frozen_(job.finetune != Finetune::full) {}

  Bytes boundary() const { return hidden_ * model_.residual_streams * tokens_.all / parallel_.tensor; }
  double parameters_at(bool first, bool last) const { return end_parameters(model_, sharding_, first, last); }
  double tied_parameters() const {
    return frozen_ ? 0 : parameters_at(true, false) + parameters_at(false, true) - parameters_at(true, true);
  }

  Block embedding(double parameters) const {
    const Seconds lookup = streaming(2 * hidden_ * tokens_.all, 2);
    Block block{.forward = {lookup, 3 * software_.launch},
                .backward = {lookup, 3 * software_.launch},
                .dense = plain_weights(parameters)};
    join_tensor_ranks(block.forward, 1, {});
    if (parallel_.sequence) split_for_tensor_ranks(block.backward, 1, {});
    return block;
  }

  Block output(double parameters) const {
    const Projection projection = output_projection(model_, sharding_);
    const PassTimes gemm = gemms(gemm_of(projection, tokens_.all, wide_));
    // The loss reads the logits; its backward pass reads them again and writes their gradients.
    const Seconds sweep = elementwise_time(gpu_, width_ * tokens_.all * projection.n * software_.loss_traffic);
    Block block{.forward = {gemm.forward + sweep, 8 * software_.launch},
                .backward = {gemm.backward + 2 * sweep, 8 * software_.launch},
                .dense = plain_weights(parameters),
                .activations = output_activations(job_, projection.n)};
    if (parallel_.sequence) split_for_tensor_ranks(block.forward, 1, {});
    if (parallel_.sequence) split_for_tensor_ranks(block.backward, 1, gemm.backward / 2);
    join_tensor_ranks(block.backward, 1, gemm.backward / 2);
    return block;
  }

  Block layer(int index) const {
    const LayerShard shard = layer_shard(model_, index, sharding_);
    Block block = layer_weights(shard);
    PassTimes dense;
    PassTimes experts;
    for (const Projection& projection : shard.projections) {
      PassTimes& sum = projection.part == LayerPart::experts ? experts : dense;
      sum = sum + projection_times(projection);
    }
    const PassTimes attention = attention_times(shard.attention);
    const Seconds elementwise = memory_bound_time(shard);
    const Seconds attention_host = mixer_host_time(shard.attention);
    const Seconds host = host_time(shard) + attention_host;
    const double busier = parallel_.expert > 1 ? job_.expert_imbalance - 1 : 0;
    Work& forward = block.forward = {dense.forward + experts.forward + attention.forward + elementwise, host,
                                     experts.forward * busier};
    // The backward pass has twice the kernels, and launches them from C++ where the forward pass goes through Python.
    Work& backward =
        block.backward = {dense.backward + experts.backward + attention.backward + elementwise * backward_traffic, host,
                          experts.backward * busier};

    // Attention and the MLP each begin and end with a tensor-parallel exchange (Korthikanti et al., 2022, figure 5).
    const double halves = shard.all_reduces - (shard.expert_parameters > 0 && model_.shared_experts == 0 ? 1 : 0);
    if (parallel_.sequence) {
      split_for_tensor_ranks(forward, halves, dense.forward * 0.6);
      split_for_tensor_ranks(backward, (software_.regathers ? 2 : 1) * halves, dense.backward * 0.7);
    }
    // An all-reduce cannot be cut up to overlap its own GEMM. Backward, it runs beside the weight's gradient.
    join_tensor_ranks(forward, halves, parallel_.sequence ? dense.forward * 0.4 : Seconds{});
    join_tensor_ranks(backward, halves, dense.backward * 0.3);
    pass_keys_round(forward, shard.attention, 1, attention.forward);
    pass_keys_round(backward, shard.attention, 2, attention.backward);
    trade_tokens_for_heads(forward, shard.attention.recurrent);
    trade_tokens_for_heads(backward, shard.attention.recurrent);
    if (shard.expert_parameters > 0) {
      route_to_experts(forward);
      route_to_experts(backward);
    }

    block.weight_gradients = dense.weight_gradients + experts.weight_gradients;
    block.activations = layer_activations(job_, shard);
    if (job_.recompute == Recompute::full) {
      backward.kernels += forward.kernels;
      backward.host += forward.host;
      backward.imbalance += forward.imbalance;
      backward.messages.insert(backward.messages.end(), forward.messages.begin(), forward.messages.end());
    } else if (job_.recompute == Recompute::selective && software_.selective == Selective::operators) {
      backward.kernels += elementwise + (dense.forward + experts.forward) * operators_redone;
      backward.host += forward.host * operators_redone;
    } else if (job_.recompute == Recompute::selective && !job_.flash_attention && shard.attention.heads > 0) {
      backward.kernels += attention.forward;
      backward.host += attention_host;
    }
    return block;
  }

 private:
  Seconds streaming(Bytes traffic, double kernels) const {
    return elementwise_time(gpu_, traffic * software_.elementwise_traffic, kernels);
  }

  Seconds memory_bound_time(const LayerShard& shard) const {
    const double values =
        shard.residual_values * tokens_.own + shard.inner_values * tokens_.all + shard.expert_values * tokens_.routed;
    const double unfused_norms = !software_.fused_operators && model_.gated_mlp ? shard.all_reduces : 0;
    return streaming(width_ * values, shard.elementwise_kernels) +
           elementwise_time(gpu_, unfused_norms * unfused_norm_traffic * model_.hidden * tokens_.own, 0);
  }

  // The time to launch a layer's forward kernels, other than attention. Each expert has GEMMs of its own, and a LoRA
  // adapter adds two GEMMs to each.
  Seconds host_time(const LayerShard& shard) const {
    Seconds gemms;
    for (const Projection& projection : shard.projections) {
      gemms += software_.launch;
      if (projection.part == LayerPart::experts) gemms += software_.expert_launch * projection.groups;
    }
    const double collectives = parallel_.tensor == 1 ? 0 : (parallel_.sequence ? 2 : 1) * shard.all_reduces;
    return gemms * (frozen_ ? 3 : 1) + software_.launch * (shard.elementwise_kernels + collectives) +
           (shard.expert_parameters > 0 ? software_.routing : Seconds{});
  }

  Seconds mixer_host_time(const AttentionShape& shape) const {
    const int each_block = (shape.heads > 0 ? (job_.flash_attention ? 1 : 4) : 0) + (shape.indexer.heads > 0 ? 2 : 0);
    return software_.launch * each_block * parallel_.context +
           (shape.recurrent.heads > 0 ? software_.launch : Seconds{});
  }

  Weights plain_weights(double parameters) const { return {width_ * parameters, frozen_ ? 0 : parameters}; }

  Block layer_weights(const LayerShard& shard) const {
    Block block{.dense = plain_weights(shard.parameters), .experts = plain_weights(shard.expert_parameters)};
    for (const Projection& projection : shard.projections) {
      if (!frozen_ || projection.part == LayerPart::router) continue;
      Weights& weights = projection.part == LayerPart::experts ? block.experts : block.dense;
      const double adapters = projection.groups * job_.lora_rank * (projection.n + projection.k);
      weights.trained += adapters;
      weights.bytes += width_ * adapters;
      if (job_.finetune == Finetune::qlora) {
        weights.bytes -= (width_ - nf4_width) * projection.groups * projection.n * projection.k;
      }
    }
    return block;
  }

  PassTimes gemms(const Gemm& gemm, bool adapter = false) const {
    const Seconds weights = !frozen_ || adapter ? gemm_time(gpu_, weight_gradient(gemm)) : Seconds{};
    return PassTimes{gemm_time(gpu_, gemm), gemm_time(gpu_, input_gradient(gemm)) + weights, weights} *
           (1 / software_.gemm_speed);
  }

  PassTimes projection_times(const Projection& projection) const {
    if (projection.part == LayerPart::router) return gemms(gemm_of(projection, tokens_.own, wide_));
    const double rows = projection.part == LayerPart::experts ? tokens_.routed : tokens_.all;
    // Experts get different numbers of tokens, so each has GEMMs of its own.
    Gemm gemm = gemm_of(projection, rows, job_.precision);
    const double experts = std::exchange(gemm.groups, 1);
    return weight_times(gemm) * experts;
  }

  PassTimes weight_times(const Gemm& gemm) const {
    PassTimes times = gemms(gemm);
    times.forward += quantization_time(gpu_, gemm) * software_.quantization;
    times.backward += quantization_time(gpu_, input_gradient(gemm)) * software_.quantization;
    if (!frozen_) return times;
    const double rank = job_.lora_rank;
    const PassTimes down = gemms({gemm.m, rank, gemm.k, 1, wide_}, true);
    const PassTimes up = gemms({gemm.m, gemm.n, rank, 1, wide_}, true);
    // Each pass adds the adapter's result to the weight's, and first widens a 4-bit weight.
    Seconds extra = streaming(width_ * gemm.m * (gemm.n + gemm.k), 1);
    if (job_.finetune == Finetune::qlora) extra += streaming((nf4_width + width_) * gemm.n * gemm.k, 1);
    return times + down + up + PassTimes{extra, extra};
  }

  PassTimes attention_times(const AttentionShape& shape) const {
    const bool is_dense = shape.heads > 0 && shape.top_k == 0 && shape.compression == 1 && shape.recurrent.heads == 0;
    if (is_dense) return ring_attention_times(shape) * (1 / software_.attention_speed);
    // The other mixers need a whole sequence, or all of its keys, at once. Each GPU does an even share of that work.
    const Attention share{
        shape, 1.0 * job_.samples_at_once() / parallel_.context, seq_len_, seq_len_, wide_, job_.flash_attention};
    return PassTimes{attention_time(gpu_, share), attention_backward_time(gpu_, share)} *
           (1 / software_.attention_speed);
  }

  // A GPU's queries meet its own keys and then each other GPU's, in blocks balanced over the mask.
  PassTimes ring_attention_times(const AttentionShape& shape) const {
    const double ring = parallel_.context;
    const double queries = seq_len_ / ring;
    Attention block{shape, 1.0 * job_.samples_at_once(), queries, queries, wide_, job_.flash_attention};
    PassTimes times{attention_time(gpu_, block), attention_backward_time(gpu_, block)};
    if (ring > 1) {
      const double pairs = attended_pairs(shape, seq_len_, seq_len_) / ring - attended_pairs(shape, queries, queries);
      block.shape.causal = false;
      block.shape.window = 0;
      block.keys = job_.flash_attention ? std::max(1.0, pairs / (ring - 1) / queries) : queries;
      times.forward += attention_time(gpu_, block) * (ring - 1);
      times.backward += attention_backward_time(gpu_, block) * (ring - 1);
    }
    return times;
  }

  void split_for_tensor_ranks(Work& work, double count, Seconds gemms) const {
    work.messages.push_back({GroupKind::tensor, CollectiveOp::all_gather, hidden_ * tokens_.all, count,
                             job_.overlap.tensor ? gemms : Seconds{}});
  }
  void join_tensor_ranks(Work& work, double count, Seconds gemms) const {
    work.messages.push_back({GroupKind::tensor,
                             parallel_.sequence ? CollectiveOp::reduce_scatter : CollectiveOp::all_reduce,
                             hidden_ * tokens_.all, count, job_.overlap.tensor ? gemms : Seconds{}});
  }

  // Ring attention's messages. In the backward pass the keys' and values' gradients travel too, so `tensors` is 2.
  void pass_keys_round(Work& work, const AttentionShape& shape, double tensors, Seconds attention) const {
    if (shape.heads == 0) return;
    const double hops = parallel_.context - 1;
    const double entry = shape.kv_heads * (shape.qk_dim + shape.v_dim) + shape.indexer.head_dim;
    work.messages.push_back({GroupKind::context, CollectiveOp::send_recv,
                             width_ * tokens_.all * entry / shape.compression * tensors, hops,
                             attention * (hops / parallel_.context)});
  }

  // A recurrence takes its tokens in order, so each GPU of a context group runs some heads over the whole sequence.
  void trade_tokens_for_heads(Work& work, const RecurrentShape& shape) const {
    if (shape.heads == 0 || parallel_.context == 1) return;
    const double values = shape.heads * shape.value_dim;
    const double key_heads = std::max<double>(shape.key_heads, parallel_.context);
    for (const double each : {2 * (key_heads * shape.key_dim + values), values}) {
      work.messages.push_back({GroupKind::context, CollectiveOp::all_to_all, width_ * tokens_.all * each});
    }
  }

  void route_to_experts(Work& work) const {
    std::ranges::copy(expert_messages(job_, recipe_, work.kernels), std::back_inserter(work.messages));
  }

  const TrainingWorkload& job_;
  const Recipe& recipe_;
  const TrainingSoftware& software_;
  const Parallel& parallel_;
  const Transformer& model_;
  const Gpu& gpu_;
  Sharding sharding_;
  double seq_len_;
  TokenCounts tokens_;
  Precision wide_;  // of what FP8 and FP4 are not used for: attention, the router and the output layer
  Bytes width_, hidden_;
  bool frozen_;
};

}  // namespace

Blocks transformer_blocks(const TrainingWorkload& job, const Layout& layout, const Recipe& recipe, const Gpu& gpu) {
  const auto& model = std::get<Transformer>(job.model.shape);
  const TransformerTimer timer(job, recipe, gpu);
  const bool ends_apart = layout.pipeline.stages > 1 && !layout.pipeline.schedule.value.mirrored;
  const double first = timer.parameters_at(true, false);
  const double last = ends_apart ? timer.parameters_at(false, true) : timer.parameters_at(true, true) - first;
  Blocks blocks{.kinds = {timer.embedding(first), timer.output(last)},
                .boundary = timer.boundary(),
                .tied_parameters = ends_apart && model.tied_embeddings ? timer.tied_parameters() : 0};
  const int ends = static_cast<int>(blocks.kinds.size());
  std::vector<LayerType> types;
  int layer = 0;
  for (const int layers : layout.chunk_layers) {
    std::vector<int>& chunk = blocks.chunks.emplace_back();
    for (const int end = layer + layers; layer < end; ++layer) {
      const LayerType type = layer_type(model, layer);
      const auto kind = static_cast<int>(std::ranges::find(types, type) - types.begin());
      if (kind == std::ssize(types)) {
        types.push_back(type);
        blocks.kinds.push_back(timer.layer(layer));
      }
      chunk.push_back(ends + kind);
    }
  }
  blocks.chunks.front().insert(blocks.chunks.front().begin(), 0);
  blocks.chunks.back().push_back(1);
  return blocks;
}

}  // namespace clustersim
