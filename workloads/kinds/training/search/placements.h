#pragma once

#include <map>
#include <set>
#include <vector>

#include "workloads/kinds/training/process_groups.h"
#include "workloads/operations/scheduling/admission.h"

namespace clustersim {

// Holds a training job's GPUs whatever their memory, so that the scheduler can say where, or why nowhere.
struct GpusOnly : TrainingWorkload {
  std::optional<MemoryShortfall> memory_shortfall(const Gpu& /*gpu*/, Bytes /*usable*/, int /*pool*/) const override {
    return {};
  }
};

// Where `pack` would put a job of these degrees in an idle cluster. Empty when there is no room.
std::vector<GpuId> packed_gpus(Admission& admission, Placement placement, int gpus, const Parallel& parallel = {});

// The GPUs that each layout would be given. They differ, since its groups decide which trays stay idle.
class LayoutPlacements {
 public:
  // `whole` has the most GPUs that the job may use.
  LayoutPlacements(const TrainingSite& whole, Admission& admission, Placement placement)
      : whole_(whole), admission_(admission), placement_(std::move(placement)) {}

  const TrainingSite& whole() const { return whole_; }
  // Nothing when the job's `placement` has no room for this layout. The GPUs are listed for as long as this lives.
  std::optional<TrainingSite> of(const TrainingWorkload& job);

 private:
  TrainingSite whole_;
  Admission& admission_;
  Placement placement_;
  std::set<std::vector<GpuId>> lists_;
  std::map<std::pair<int, std::vector<NvlinkGroup>>, const std::vector<GpuId>*> by_request_;
};

}  // namespace clustersim
