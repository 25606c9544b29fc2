#pragma once

#include <optional>
#include <span>
#include <vector>

#include "workloads/steps/executor.h"

namespace clustersim {

// Steps that differ by no more than this share of their length may stand for each other.
inline constexpr double like_step_tolerance = 0.0025;

// The least and the most that a task can take while its job has the network to itself.
struct TaskTimes {
  Seconds alone;
  Seconds crowded;  // beside the widest transfer of each of the job's other streams
};

std::vector<TaskTimes> task_times(const Program& program, const Executor& executor, const Sender& sender);

// Adapts a simulated step to links that have changed a little, as when a spare stands in for a node or a cable fails.
class Retiming {
 public:
  // Nothing if the step's own transfers slow each other enough to matter.
  static std::optional<Retiming> of(const Timeline& simulated, const Program& program, const Waiters& waiters,
                                    std::vector<TaskTimes> times);

  // Each operation of `simulated` grows or shrinks as it would alone, and keeps its delay by others. Nothing if the
  // changes together could move the step's end by more than the tolerance. The program has the simulated one's
  // operations.
  std::optional<Timeline> retimed(const Timeline& simulated, const Program& program, const Waiters& waiters,
                                  std::span<const TaskTimes> times) const;

 private:
  Retiming(std::vector<Program::Id> order, std::vector<TaskTimes> times)
      : order_(std::move(order)), times_(std::move(times)) {}

  std::vector<Program::Id> order_;
  std::vector<TaskTimes> times_;
};

}  // namespace clustersim
