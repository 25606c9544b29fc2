#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "workloads/steps/executor.h"

namespace clustersim {

// A step that was simulated with the network to itself.
struct KnownStep {
  Timeline timeline;
  Breakdown breakdown{};
  std::vector<Bandwidth> peaks;  // of its sender's tight links
};

// Hashes all that such a step depends on. `sender` is its `Sender::signature_alone`.
std::uint64_t step_signature(const Program& program, const Executor& executor, std::uint64_t sender);

// The steps that one simulation has timed, so that a like job on like links need not simulate its own.
class KnownSteps {
 public:
  const KnownStep* find(std::uint64_t signature) const;
  void add(std::uint64_t signature, const Timeline& timeline, const Breakdown& breakdown, std::vector<Bandwidth> peaks);

 private:
  std::unordered_map<std::uint64_t, KnownStep> steps_;  // only looked up
  std::size_t size_ = 0;                                // their operations and peaks
};

}  // namespace clustersim
