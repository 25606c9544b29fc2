#pragma once

#include <list>
#include <map>
#include <vector>

#include "workloads/kinds/training/process_groups.h"
#include "workloads/steps/portable_program.h"

namespace clustersim {

// What the training jobs of one simulation have planned. Jobs that differ only in length share it.
class SharedPlans {
 public:
  // These give what `step_program` and `single_gpu_step_time` would.
  Program program(const TrainingWorkload& job, const TrainingSite& site);
  Seconds single_gpu_step(const TrainingWorkload& job, const TrainingSite& site);

 private:
  struct Plan {
    PortableProgram program;
    bool reused = false;  // since room was last made
  };
  struct LikeJobs {
    TrainingKeys keys;
    int started = 0;
    std::map<std::vector<std::int32_t>, Plan> plans;  // by the key of their placement's pattern
    // By each rank's type, which is only compared.
    std::map<std::vector<const Gpu*>, Seconds> single_gpu_steps;
  };

  LikeJobs& like(const TrainingWorkload& job);
  void make_room(std::size_t bytes);

  std::list<LikeJobs> known_;  // the latest first
  std::size_t bytes_ = 0;
};

}  // namespace clustersim
