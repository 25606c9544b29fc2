// What may make a training job faster on the hardware that it has.

#include "workloads/kinds/training/layout.h"
#include "workloads/kinds/training/search/layouts.h"

namespace clustersim {

std::vector<JobRepair> TrainingWorkload::repairs() const {
  std::vector<JobRepair> repairs = slow_gpu_repairs(*this);
  if (full_order(parallel) == full_order(Parallel())) return repairs;
  repairs.push_back({RepairKind::rank_order,
                     "put the ranks that talk most on neighbouring GPUs, by leaving out parallel.order", [](Job& job) {
                       TrainingWorkload reordered = workload_as<TrainingWorkload>(job);
                       reordered.parallel.order.clear();
                       job = with_workload(job, std::move(reordered));
                     }});
  return repairs;
}

WorkloadPtr TrainingWorkload::with_better_layout(const Scenario& setting, const Job& job) const {
  // A glance, where `tune` makes a search. With a batch for each replica, another layout would be other work.
  constexpr int most_gpus = 1024, trials = 8;
  if (open.parallel || gpus > most_gpus || batch_per_replica) return nullptr;
  return std::make_shared<TrainingWorkload>(rank_layouts(setting, job, {.trials = trials}).layouts.front().job);
}

}  // namespace clustersim
