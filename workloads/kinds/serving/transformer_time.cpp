#include <cmath>
#include <optional>
#include <vector>

#include "workloads/kinds/serving/model_time.h"
#include "workloads/kinds/serving/stage_kernels.h"
#include "workloads/operations/site/draw.h"

namespace clustersim {
namespace {

// Sequences are dealt out evenly over the tensor groups, and none is split.
BatchShape busiest_group(const BatchShape& shape, double groups) {
  if (groups == 1) return shape;
  const auto share = [&](double sequences) { return sequences > 0 ? std::ceil(sequences / groups) / sequences : 0; };
  const BatchShape prefills = shape * share(shape.prefills);
  const BatchShape decodes = shape * share(shape.decodes);
  return {prefills.prefills, std::round(prefills.prefill_tokens), prefills.prefill_pairs, decodes.decodes,
          decodes.context};
}

class TransformerTime : public ModelTime {
 public:
  TransformerTime(const ServingWorkload& service, const ServingLayout& layout, const Gpu& gpu)
      : software_(running_on(gpu, service.software)),
        gpu_(driven_by(software_, gpu)),
        layout_(layout),
        speculated_(service.speculated_tokens()) {
    // Whoever raises an engine's batch limit captures graphs up to it.
    if (service.max_batch) software_.graph_batch.reset();
    for (int stage = 0; stage < layout.pipeline; ++stage) {
      stages_.emplace_back(stage_slice(service, layout, stage, gpu), service.kv_cache, software_, gpu_);
    }
    if (std::optional<ModelSlice> draft = draft_slice(service, layout, gpu)) {
      draft_.emplace(std::move(*draft), service.kv_cache, software_, gpu_);
    }
    const auto& model = std::get<Transformer>(service.model.shape);
    token_flops_ = forward_flops_per_token(model, 1);
    const double context = mean_tokens(service.requests) / 2;
    for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
      pair_flops_ += flops(Attention{shard.attention, 1, 1, context}) / context * count;
    }
  }

  StageWork work(int stage, const BatchShape& batch) override {
    const BatchShape shape = busiest_group(batch, layout_.data);
    const GroupTokens tokens = group_tokens(batch, layout_, speculated_);
    const double crowding = tokens.mean / tokens.busiest;
    Seconds compute = stages_[stage].time(shape, 1 + speculated_, crowding);
    double launches = stages_[stage].launches(shape.prefills > 0);
    if (draft_ && stage == layout_.pipeline - 1) {
      // The draft reads the prompts in its first pass, and then proposes for them too.
      const BatchShape later{.decodes = shape.sequences(), .context = shape.context + shape.prefill_tokens};
      compute += draft_->time(shape, 1, crowding) + draft_->time(later, 1) * (speculated_ - 1);
      launches += draft_->launches(shape.prefills > 0) + draft_->launches(false) * (speculated_ - 1);
    }
    return {compute, in_graphs(shape, tokens.busiest) ? Seconds{} : software_.kernel_launch * launches, tokens};
  }

  double draw(const BatchShape& shape, Seconds compute) const override {
    const double queries = 1 + speculated_;
    const Flops all = token_flops_ * (shape.prefill_tokens + shape.decodes * queries) +
                      pair_flops_ * (shape.prefill_pairs + shape.context * queries);
    const FlopRate rate = sustained_rate(gpu_, stages_.front().arithmetic());
    return draw_while_streaming(gpu_, all / layout_.gpus() / rate / compute);
  }

 private:
  bool in_graphs(const BatchShape& shape, double tokens) const {
    const std::optional<std::int64_t>& largest = software_.graph_batch;
    const bool captured = shape.prefills == 0 && (!largest || shape.decodes <= static_cast<double>(*largest));
    return software_.cuda_graphs && (captured || tokens <= software_.graph_tokens);
  }

  ServingSoftware software_;
  Gpu gpu_;
  ServingLayout layout_;
  int speculated_;
  Flops token_flops_, pair_flops_;  // of the whole model
  std::vector<StageKernels> stages_;
  std::optional<StageKernels> draft_;
};

}  // namespace

GroupTokens group_tokens(const BatchShape& shape, const ServingLayout& layout, int speculated) {
  const auto tokens = [speculated](const BatchShape& of) { return of.prefill_tokens + of.decodes * (1 + speculated); };
  const double busiest = tokens(busiest_group(shape, layout.data));
  // Engines pad the groups of an iteration that only decodes to one size.
  return {busiest, shape.prefills > 0 ? tokens(shape) / layout.data : busiest};
}

std::unique_ptr<ModelTime> transformer_time(const ServingWorkload& service, const ServingLayout& layout,
                                            const Gpu& gpu) {
  return std::make_unique<TransformerTime>(service, layout, gpu);
}

}  // namespace clustersim
