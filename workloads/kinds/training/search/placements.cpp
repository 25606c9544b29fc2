#include "workloads/kinds/training/search/placements.h"

namespace clustersim {

std::vector<GpuId> packed_gpus(Admission& admission, Placement placement, int gpus, const Parallel& parallel) {
  GpusOnly holder;
  holder.gpus = gpus;
  holder.parallel = parallel;
  placement.policy = Placement().policy;
  try {
    const Job job = with_workload({.placement = std::move(placement)}, std::move(holder));
    return admission.idle_placement(*admission.admit(job, false).footprint);
  } catch (const InputError&) {
    return {};
  }
}

std::optional<TrainingSite> LayoutPlacements::of(const TrainingWorkload& job) {
  const std::vector<GpuId>*& gpus = by_request_[{job.gpus, job.request().nvlink_groups}];
  if (gpus == nullptr) gpus = &*lists_.insert(packed_gpus(admission_, placement_, job.gpus, job.parallel)).first;
  if (std::ssize(*gpus) < job.gpus) return std::nullopt;
  return TrainingSite{whole_.cluster, whole_.collectives, *gpus};
}

}  // namespace clustersim
