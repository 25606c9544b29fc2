#include "workloads/kinds/training/search/contention.h"

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

bool within_factor(double factor, double a, double b) { return std::max(a, b) <= factor * std::min(a, b); }

// Their stages lie alike on the network and send alike, however a domain's GPUs split the work between them.
bool have_like_stages(const LayoutChoice& a, const LayoutChoice& b, int domain) {
  const auto exactly = [domain](const LayoutChoice& c) {
    return std::tuple(c.gpus / c.pipeline, std::max(domain, c.tensor * c.context),
                      std::max(domain, c.expert * c.expert_tensor), c.pipeline > 1, c.interleave > 1,
                      std::max(c.zero, 1), c.zero > 1 ? c.shard_group : std::nullopt, c.recompute == Recompute::full);
  };
  const auto samples_on_a_gpu = [](const LayoutChoice& c) { return 1.0 * c.micro_batch / c.tensor / c.context; };
  return exactly(a) == exactly(b) && within_factor(1.2, a.pipeline, b.pipeline) &&
         within_factor(1.2, a.interleave, b.interleave) && within_factor(2, samples_on_a_gpu(a), samples_on_a_gpu(b));
}

bool split_layers_alike(const LayoutChoice& a, const LayoutChoice& b) {
  return std::tie(a.tensor, a.context, a.expert, a.expert_tensor) ==
         std::tie(b.tensor, b.context, b.expert, b.expert_tensor);
}

}  // namespace

double KnownContention::slowdown_of(const LayoutChoice& choice) const {
  constexpr double shared = 0.8;  // of a trial's loss, by a layout that splits its layers otherwise
  double closely = INFINITY;
  double loosely = INFINITY;
  for (const auto& [tried, slowdown] : trials_) {
    if (!have_like_stages(tried, choice, domain_)) continue;
    double& least = split_layers_alike(tried, choice) ? closely : loosely;
    least = std::min(least, std::max(1.0, slowdown));
  }
  if (std::isfinite(closely)) return closely;
  return std::isfinite(loosely) ? 1 + shared * (loosely - 1) : 1;
}

}  // namespace clustersim
