#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "workloads/job/trace.h"
#include "workloads/operations/failures/cables.h"
#include "workloads/operations/scheduling/scheduler.h"

namespace clustersim {

Recovery recovery_of(const FailureSpec& spec, const Cluster& cluster);

// Breaks and repairs GPUs, nodes and cables, whatever runs on them.
class Failures : NonCopyable {
 public:
  // Throws InputError with a path below `failures`.
  Failures(World& world, Scheduler& scheduler, const FailureSpec& spec, std::uint64_t seed);

  void report(Metrics& metrics) const;

 private:
  enum class Component : std::uint8_t { gpu, node, link };

  // Those of one component that fail at random.
  struct Source {
    const std::optional<RandomFailures>& law;
    RandomStream random;
    std::vector<int> faults;  // of each one
    std::int64_t count = 0;
  };

  Source& source(Component component) { return sources_[static_cast<std::size_t>(component)]; }
  void plan_event(const FailureEvent& event);
  void plan_next(Component component);
  void fail(Component component, int number, Time repaired);
  std::vector<GpuId> change_faults(Component component, int number, int change);

  World& world_;
  Scheduler& scheduler_;
  std::vector<GpuId> first_gpu_;  // by physical GPU, and one past the last
  std::optional<Cables> cables_;
  std::array<Source, 3> sources_;
  Table table_;
  std::int64_t failures_in_vain_ = 0;  // since a job last ran
};

}  // namespace clustersim
