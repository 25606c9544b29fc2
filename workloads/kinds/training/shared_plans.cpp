#include "workloads/kinds/training/shared_plans.h"

#include <algorithm>

#include "workloads/kinds/training/step.h"

namespace clustersim {
namespace {

constexpr std::size_t most_unlike_jobs = 256;
constexpr std::size_t most_plan_bytes = 16'000'000;

}  // namespace

SharedPlans::LikeJobs& SharedPlans::like(const TrainingWorkload& job) {
  TrainingKeys keys = job;
  keys.steps = keys.tokens = keys.samples = std::nullopt;
  if (const auto found = std::ranges::find(known_, keys, &LikeJobs::keys); found != known_.end()) {
    known_.splice(known_.begin(), known_, found);
    return known_.front();
  }
  if (known_.size() == most_unlike_jobs) known_.pop_back();
  return known_.emplace_front(LikeJobs{std::move(keys)});
}

// Drops the plans that have not been used lately, such as those of large jobs that lay as no other will.
void SharedPlans::make_room(std::size_t bytes) {
  while (bytes_ > 0 && bytes_ + bytes > most_plan_bytes) {
    bytes_ = 0;
    for (LikeJobs& jobs : known_) {
      jobs.single_gpu_steps.clear();
      std::erase_if(jobs.plans, [](const auto& entry) { return !entry.second.reused; });
      for (auto& [key, plan] : jobs.plans) {
        plan.reused = false;
        bytes_ += plan.program.size();
      }
    }
  }
  bytes_ += bytes;
}

// Most large jobs are the only one of their kind, so a plan is kept from the second on. A job that restarts has its own
// memo, and slow GPUs are named by their numbers.
Program SharedPlans::program(const TrainingWorkload& job, const TrainingSite& site) {
  if (site.memo != nullptr || !job.slow_gpus.empty()) return step_program(job, site);
  LikeJobs& jobs = like(job);
  if (jobs.started++ == 0) return step_program(job, site);
  const PlacementPattern pattern = pattern_of(site.cluster, site.gpus);
  if (const auto known = jobs.plans.find(pattern.key); known != jobs.plans.end()) {
    known->second.reused = true;
    return known->second.program.moved_to(site.gpus, pattern);
  }
  Program program = step_program(job, site);
  std::optional<PortableProgram> portable = PortableProgram::of(program, site.cluster, site.gpus, pattern);
  if (portable && portable->size() <= most_plan_bytes) {
    make_room(portable->size());
    jobs.plans.emplace(pattern.key, Plan{std::move(*portable)});
  }
  return program;
}

Seconds SharedPlans::single_gpu_step(const TrainingWorkload& job, const TrainingSite& site) {
  std::vector<const Gpu*> types(site.gpus.size());
  std::ranges::transform(site.gpus, types.begin(), [&](GpuId gpu) { return &site.cluster.gpu(gpu); });
  LikeJobs& jobs = like(job);
  if (const auto known = jobs.single_gpu_steps.find(types); known != jobs.single_gpu_steps.end()) return known->second;
  const Seconds step = single_gpu_step_time(job, site);
  make_room(sizeof(void*) * types.size());
  jobs.single_gpu_steps.emplace(std::move(types), step);
  return step;
}

}  // namespace clustersim
