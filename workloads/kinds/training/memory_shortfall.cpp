#include <fmt/core.h>

#include <functional>
#include <utility>

#include "workloads/kinds/training/memory.h"

namespace clustersim {
namespace {

// A change to a job that saves memory. `next` takes it one notch further, and gives the setting in YAML, or nothing
// when there is no further notch.
using Remedy = std::function<std::string(TrainingWorkload&)>;

Remedy switching_on(std::string setting, bool& (*flag)(TrainingWorkload&)) {
  return [setting = std::move(setting), flag](TrainingWorkload& job) {
    return std::exchange(flag(job), true) ? std::string() : setting;
  };
}

Remedy doubling(std::string key, int Parallel::* degree, int most) {
  return [key = std::move(key), degree, most](TrainingWorkload& job) {
    if (job.parallel.*degree > most / 2) return std::string();
    job.parallel.data.reset();
    return fmt::format("parallel.{}: {}", key, job.parallel.*degree *= 2);
  };
}

// Those that cost the least speed come first.
std::vector<Remedy> memory_remedies() {
  return {
      switching_on("flash_attention: true", [](TrainingWorkload& job) -> bool& { return job.flash_attention; }),
      switching_on("parallel.sequence: true", [](TrainingWorkload& job) -> bool& { return job.parallel.sequence; }),
      [](TrainingWorkload& job) {
        if (job.loss == Loss::chunked) return std::string();
        job.loss = job.loss == Loss::plain ? Loss::fused : Loss::chunked;
        return std::string(job.loss == Loss::fused ? "loss: fused" : "loss: chunked");
      },
      [](TrainingWorkload& job) {
        const int samples = job.samples_at_once();
        if (samples == 1) return std::string();
        return fmt::format("micro_batch: {}", job.micro_batch.emplace(samples % 2 == 0 ? samples / 2 : 1));
      },
      [](TrainingWorkload& job) { return job.zero == 3 ? std::string() : fmt::format("zero: {}", ++job.zero); },
      [](TrainingWorkload& job) {
        return std::exchange(job.shard_group, std::nullopt) ? std::string("shard_group: null") : std::string();
      },
      [](TrainingWorkload& job) {
        const bool narrows = std::exchange(job.software.gradients, Precision::bf16) != Precision::bf16;
        return std::string(narrows ? "software.gradients: bf16" : "");
      },
      [](TrainingWorkload& job) {
        // The same GPUs hold the same weights, but each sees only its own experts' tokens.
        Parallel& parallel = job.parallel;
        if (parallel.expert_tensor == 1) return std::string();
        parallel.expert *= std::exchange(parallel.expert_tensor, 1);
        return fmt::format("parallel: {{expert: {}, expert_tensor: 1}}", parallel.expert);
      },
      doubling("expert", &Parallel::expert, 256),
      doubling("tensor", &Parallel::tensor, 8),
      doubling("pipeline", &Parallel::pipeline, 64),
      [](TrainingWorkload& job) {
        if (job.recompute == Recompute::full) return std::string();
        job.recompute = job.recompute == Recompute::none ? Recompute::selective : Recompute::full;
        return std::string(job.recompute == Recompute::full ? "recompute: full" : "recompute: selective");
      },
      doubling("context", &Parallel::context, 16),
      switching_on("offload.optimizer: true", [](TrainingWorkload& job) -> bool& { return job.offload.optimizer; }),
  };
}

struct Remedied {
  TrainingWorkload job;
  Bytes need;
  std::string settings;
};

// Goes as far as it takes to fit, or else as far as it helps.
Remedied remedied(const Remedied& start, const Remedy& remedy, const Gpu& gpu, Bytes usable) {
  Remedied best = start;
  TrainingWorkload job = start.job;
  while (best.need > usable) {
    const std::string setting = remedy(job);
    if (setting.empty() || !is_valid(job)) break;
    const Bytes need = memory_of(job, gpu).total();
    if (need < best.need * 0.99 || need <= usable) {
      best = {job, need, fmt::format("{}{}'{}'", start.settings, start.settings.empty() ? "" : " with ", setting)};
    }
  }
  return best;
}

std::string memory_advice(const Remedied& start, const Gpu& gpu, Bytes usable) {
  constexpr int most_choices = 3;
  const std::vector<Remedy> remedies = memory_remedies();
  std::string choices;
  int count = 0;
  for (const Remedy& remedy : remedies) {
    const Remedied changed = remedied(start, remedy, gpu, usable);
    if (changed.need > usable || ++count > most_choices) continue;
    choices += fmt::format("{}{} ({})", count > 1 ? ", or " : "", changed.settings, human(changed.need));
  }
  if (count > 0) return fmt::format("It would fit with {}.", choices);

  // No one change is enough: take the one that saves the most, again and again.
  Remedied all = start;
  while (all.need > usable) {
    Remedied best = all;
    for (const Remedy& remedy : remedies) {
      Remedied changed = remedied(all, remedy, gpu, usable);
      if (changed.need < best.need && best.need > usable) best = std::move(changed);
    }
    if (best.settings == all.settings) break;
    all = std::move(best);
  }
  if (all.need <= usable) return fmt::format("It would fit with {} ({}).", all.settings, human(all.need));
  if (all.settings.empty()) return "It needs more GPUs, or larger ones.";
  return fmt::format("It needs more GPUs, or larger ones: even {} leaves {}.", all.settings, human(all.need));
}

}  // namespace

std::optional<MemoryShortfall> TrainingWorkload::memory_shortfall(const Gpu& gpu, Bytes usable, int /*pool*/) const {
  const TrainingMemory memory = memory_of(*this, gpu);
  if (memory.total() <= usable) return std::nullopt;
  const std::string advice = fmt::format(
      "The model does not fit: the fullest GPU needs {}, which is {} more than the {} it can use (weights {}, "
      "gradients {}, optimizer {}, activations {}, buffers {}, fragmentation {}). {}",
      human(memory.total()), human(memory.total() - usable), human(usable), human(memory.weights),
      human(memory.gradients), human(memory.optimizer), human(memory.activations), human(memory.buffers()),
      human(memory.fragmentation), memory_advice({*this, memory.total(), ""}, gpu, usable));
  if (memory.total() - memory.fragmentation > usable) return MemoryShortfall{advice};
  return MemoryShortfall{
      advice +
          " As it is, it runs only if the allocator wastes less than usual, as with PyTorch's expandable_segments.",
      true};
}

}  // namespace clustersim
