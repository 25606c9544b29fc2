#include "workloads/kinds/serving/search/layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "sim/error.h"
#include "workloads/kinds/serving/replica_memory.h"
#include "workloads/operations/scenario.h"

namespace clustersim {
namespace {

class ServingLayoutLister {
 public:
  ServingLayoutLister(const ServingWorkload& service, ReplicaPool pool, const Scenario& setting)
      : service_(service),
        model_(std::get<Transformer>(service.model.shape)),
        pool_(std::move(pool)),
        setting_(setting) {
    for (const auto& [name, group] : setting.cluster.nodes) server_ = std::max(server_, group.server.gpus);
  }

  std::vector<ServingLayout> list() {
    constexpr int widest_tensor = 16;
    int widest = 1;
    for (int tensor = 1; tensor <= widest_tensor; ++tensor) {
      if (!is_tensor_degree(tensor)) continue;
      if (tensor <= server_) widest = tensor;
      add_with_stages({.tensor = tensor});
      if (model_.experts > 0 && tensor > 1) add_with_stages({.tensor = tensor, .expert = tensor});
    }
    // Up to the 144 GPUs on which DeepSeek decodes (deepseek-ai/open-infra-index, "Inference System Overview").
    for (const int gpus : {2, 4, 8, 12, 16, 20, 24, 32, 40, 48, 64, 72, 96, 128, 144}) {
      if (gpus <= model_.experts && (gpus <= server_ || gpus % server_ == 0)) add_data_parallel(gpus);
    }
    if (layouts_.empty()) return {{.tensor = widest}};
    std::ranges::stable_sort(layouts_, {}, &ServingLayout::gpus);
    return layouts_;
  }

 private:
  bool is_tensor_degree(int tensor) const {
    return (std::has_single_bit(static_cast<unsigned>(tensor)) || server_ % tensor == 0) &&
           splits_heads(model_, tensor);
  }

  bool fits(const ServingLayout& layout) {
    try {
      check_serving_layout(service_.model, layout);
    } catch (const InputError&) {
      return false;
    }
    pool_.parallel = layout;
    return std::ranges::any_of(setting_.cluster.nodes, [&](const auto& group) {
      const Gpu& gpu = group.value.server.gpu;
      return replica_memory(service_, pool_, gpu, setting_.simulation.usable(gpu.memory)).shortfall <= Bytes{};
    });
  }

  // From the fewest stages that fit to twice as many, which leave more room for the KV cache.
  void add_with_stages(ServingLayout layout) {
    int fewest = 0;
    for (const int stages : {1, 2, 3, 4, 6, 8, 12, 16}) {
      layout.pipeline = stages;
      if (fewest > 0 && stages > 2 * fewest) return;
      if (!fits(layout)) continue;
      if (fewest == 0) fewest = stages;
      layouts_.push_back(layout);
    }
  }

  void add_data_parallel(int gpus) {
    const int redundant = (gpus - model_.experts % gpus) % gpus;
    for (int tensor = 1; tensor < gpus && tensor <= server_; tensor *= 2) {
      if (gpus % tensor != 0) continue;
      const ServingLayout whole{
          .tensor = tensor, .expert = gpus, .data = gpus / tensor, .redundant_experts = redundant};
      std::vector<ServingLayout> variants{whole, whole};
      if (whole.is_wide()) {
        variants.back().redundant_experts += gpus;
      } else {
        // What a wide layout has by default, and the experts sliced over all the GPUs.
        variants.back().dispatch = Dispatch::deepep;
        variants.back().overlap_batches = variants.back().balance_experts = true;
        variants.push_back({.tensor = tensor, .data = gpus / tensor});
      }
      for (const ServingLayout& layout : variants) {
        if (fits(layout)) {
          layouts_.push_back(layout);
        } else if (gpus == server_ && tensor == 1) {
          add_with_stages(layout);
        }
      }
    }
  }

  const ServingWorkload& service_;
  const Transformer& model_;
  ReplicaPool pool_;
  const Scenario& setting_;
  int server_ = 1;  // the GPUs of the largest
  std::vector<ServingLayout> layouts_;
};

std::string written_replicas(int replicas, const ServingLayout& layout) {
  std::vector<std::string> keys;
  const auto add = [&](bool given, const char* key, const auto& value) {
    if (given) keys.push_back(fmt::format("{}: {}", key, value));
  };
  add(layout.tensor > 1 || layout.gpus() == 1, "tensor", layout.tensor);
  add(layout.pipeline > 1, "pipeline", layout.pipeline);
  add(layout.data > 1, "data", layout.data);
  add(layout.expert != (layout.data > 1 ? layout.stage_gpus() : 1), "expert", layout.expert);
  add(!layout.stage_layers.empty(), "stage_layers", fmt::format("[{}]", fmt::join(layout.stage_layers, ", ")));
  add(layout.dispatch.has_value(), "dispatch",
      dispatch_names[static_cast<std::size_t>(layout.dispatch.value_or(Dispatch{}))]);
  add(layout.overlap_batches.has_value(), "overlap_batches", layout.overlaps());
  add(layout.balance_experts.has_value(), "balance_experts", layout.balances());
  add(layout.redundant_experts > 0, "redundant_experts", layout.redundant_experts);
  return fmt::format("{} x {{{}}}", replicas, fmt::join(keys, ", "));
}

}  // namespace

std::string deployment_of(const ServingWorkload& service) {
  std::string own = written_replicas(service.replicas, service.parallel);
  if (!service.prefill) return own;
  return fmt::format("{} to decode and {} to prefill", own,
                     written_replicas(service.prefill->replicas, service.prefill->parallel));
}

std::vector<ServingLayout> serving_layouts(const ServingWorkload& service, ReplicaPool pool, const Scenario& setting) {
  return ServingLayoutLister(service, std::move(pool), setting).list();
}

int complexity(const ServingLayout& layout) {
  const bool tuned = layout.is_wide() || layout.dispatch;
  return (layout.pipeline > 1 ? 1 : 0) + (layout.data > 1 ? 2 : 0) + (tuned ? 2 : 0);
}

}  // namespace clustersim
