#pragma once

#include <vector>

#include "workloads/kinds/serving/batch_shape.h"
#include "workloads/kinds/serving/model_slice.h"

namespace clustersim {

// A slice of the model as its GPU runs it. It keeps references to `software` and `gpu`.
class StageKernels {
 public:
  StageKernels(ModelSlice slice, Precision kv_cache, const ServingSoftware& software, const Gpu& gpu);

  // `shape` is one tensor group's, and each of its decoding sequences has `queries` new tokens. The experts see the
  // tokens of all groups, whose mean is `crowding` times this one's.
  Seconds time(const BatchShape& shape, double queries, double crowding = 1);
  // Graphs that hold a prefill are cut at attention, so the launches of its latent form stay outside them.
  double launches(bool prefills, bool in_graphs) const {
    return (in_graphs ? 0 : launches_) + (prefills ? prefill_launches_ : 0);
  }
  Precision arithmetic() const { return slice_.formats.arithmetic(slice_.formats.quantized); }

 private:
  // Remembers a time for each small whole number of tokens.
  class TimeByTokens {
   public:
    template <class Compute>
    Seconds at(double tokens, const Compute& compute);

   private:
    std::vector<Seconds> times_;
  };

  double routed_tokens(double tokens) const;
  Gemm expert_gemm(const Projection& projection, double tokens) const;
  Seconds projection_time(const Projection& projection, double tokens) const;
  Seconds linear_time(double tokens, double mean_tokens) const;
  Seconds output_time(double rows) const;
  Seconds layer_attention(const AttentionShape& heads, const BatchShape& shape, double queries) const;

  ModelSlice slice_;
  Precision kv_cache_;
  const ServingSoftware& software_;
  const Gpu& gpu_;
  Gpu latent_gpu_;                 // as it reads a latent cache
  Precision attention_precision_;  // of the arithmetic
  double launches_ = 0, prefill_launches_ = 0;
  TimeByTokens by_tokens_, by_logits_;
};

}  // namespace clustersim
