#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "workloads/kinds/serving/model_time.h"
#include "workloads/kinds/serving/stage_kernels.h"
#include "workloads/operations/site/draw.h"

namespace clustersim {
namespace {

class TransformerTime : public ModelTime {
 public:
  TransformerTime(const ServingWorkload& service, const ReplicaPool& pool, const BatchLimits& limits, const Gpu& gpu)
      : software_(running_on(gpu, service.software)),
        gpu_(driven_by(software_, gpu)),
        layout_(pool.parallel),
        group_limit_(static_cast<double>(limits.max_batch_tokens) / layout_.data),
        speculated_(service.speculated_tokens()) {
    // Whoever raises an engine's batch limit captures graphs up to it.
    if (pool.max_batch) software_.graph_batch.reset();
    for (int stage = 0; stage < layout_.pipeline; ++stage) {
      stages_.emplace_back(stage_slice(service, layout_, stage, gpu), service.kv_cache, software_, gpu_);
    }
    if (std::optional<ModelSlice> draft = draft_slice(service, layout_, gpu)) {
      draft_.emplace(std::move(*draft), service.kv_cache, software_, gpu_);
    }
    sustained_rate_ = sustained_rate(gpu_, stages_.front().arithmetic());
    const auto& model = std::get<Transformer>(service.model.shape);
    token_flops_ = forward_flops_per_token(model, 1);
    const double context = mean_tokens(service.requests) / 2;
    for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
      pair_flops_ += flops(Attention{shard.attention, 1, 1, context}) / context * count;
    }
  }

  StageWork work(int stage, const BatchShape& batch) override {
    const BatchShape shape = busiest_group(batch);
    const GroupTokens groups = tokens_of(batch, shape);
    const double crowding = groups.mean / groups.busiest;
    Seconds compute = stages_[stage].time(shape, 1 + speculated_, crowding);
    const bool graphs = in_graphs(shape, groups.busiest);
    double launches = stages_[stage].launches(shape.prefills > 0, graphs);
    if (draft_ && stage == layout_.pipeline - 1) {
      // The draft reads the prompts in its first pass, and then proposes for them too.
      const BatchShape later{.decodes = shape.sequences(), .context = shape.context + shape.prefill_tokens};
      compute += draft_->time(shape, 1, crowding) + draft_->time(later, 1) * (speculated_ - 1);
      launches += draft_->launches(shape.prefills > 0, graphs) + draft_->launches(false, graphs) * (speculated_ - 1);
    }
    return {compute, software_.kernel_launch * launches, groups};
  }

  GroupTokens tokens(const BatchShape& batch) const override { return tokens_of(batch, busiest_group(batch)); }

  double draw(const BatchShape& shape, Seconds compute) const override {
    const double queries = 1 + speculated_;
    const Flops all = token_flops_ * (shape.prefill_tokens + shape.decodes * queries) +
                      pair_flops_ * (shape.prefill_pairs + shape.context * queries);
    return draw_while_streaming(gpu_, all / layout_.gpus() / sustained_rate_ / compute);
  }

 private:
  // Sequences are dealt out evenly over the tensor groups, and none is split. A group takes no more of the prompts than
  // its limit, unless one is longer.
  BatchShape busiest_group(const BatchShape& batch) const {
    if (layout_.data == 1) return batch;
    const auto share = [&](double sequences) {
      return sequences > 0 ? std::ceil(sequences / layout_.data) / sequences : 0;
    };
    BatchShape group = batch * share(batch.decodes);
    if (batch.prefills == 0) return group;
    const double dealt = std::min(batch.prefill_tokens * share(batch.prefills), group_limit_);
    group.prefills = std::ceil(batch.prefills / layout_.data);
    group.prefill_tokens = std::ceil(std::max({dealt, batch.longest_prefill, batch.prefill_tokens / layout_.data}));
    group.prefill_pairs = batch.prefill_pairs * group.prefill_tokens / batch.prefill_tokens;
    return group;
  }

  // Engines pad the groups of an iteration that only decodes to one size.
  GroupTokens tokens_of(const BatchShape& batch, const BatchShape& busiest) const {
    const auto all = [this](const BatchShape& shape) {
      return shape.prefill_tokens + shape.decodes * (1 + speculated_);
    };
    return {all(busiest), batch.prefills > 0 ? all(batch) / layout_.data : all(busiest)};
  }

  bool in_graphs(const BatchShape& shape, double tokens) const {
    const std::optional<std::int64_t>& largest = software_.graph_batch;
    const bool captured = shape.prefills == 0 && (!largest || shape.decodes <= static_cast<double>(*largest));
    return software_.cuda_graphs && (captured || tokens <= software_.graph_tokens);
  }

  ServingSoftware software_;
  Gpu gpu_;
  ServingLayout layout_;
  double group_limit_;  // on tokens
  int speculated_;
  Flops token_flops_, pair_flops_;  // of the whole model
  FlopRate sustained_rate_;
  std::vector<StageKernels> stages_;
  std::optional<StageKernels> draft_;
};

}  // namespace

std::unique_ptr<ModelTime> transformer_time(const ServingWorkload& service, const ReplicaPool& pool,
                                            const BatchLimits& limits, const Gpu& gpu) {
  return std::make_unique<TransformerTime>(service, pool, limits, gpu);
}

}  // namespace clustersim
