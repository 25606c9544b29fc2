#pragma once

#include <span>

#include "workloads/steps/program.h"
#include "workloads/steps/storage/settings.h"

namespace clustersim {

// What each stage would take alone, for one batch.
struct InputTimes {
  Store from{};
  Seconds read, prepare, copy;
};

// One step's batch on its way to the GPUs: read from a store, prepared by CPU cores, and copied.
class InputPipeline {
 public:
  // `gpus` take equal parts of the `samples`. Throws InputError with a path below the job.
  InputPipeline(const Cluster& cluster, const InputSettings& input, std::span<const GpuId> gpus, double samples);

  // To a finished program, whose first stage takes the input.
  void add_to(Program& program) const;
  InputTimes times() const;

 private:
  const Cluster* cluster_;
  bool prefetch_;
  Store store_;
  Transfer read_, copy_;
  Seconds prepare_;
};

}  // namespace clustersim
