#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "workloads/steps/retiming.h"

namespace clustersim {

// A step with the network to itself.
struct KnownStep {
  Timeline timeline;
  Breakdown breakdown{};
  std::vector<Bandwidth> peaks;  // of its sender's tight links
};

// A step that is about to be made, or under way.
struct PlannedStep {
  const Program& program;
  const Executor& executor;
  const Sender& sender;
};

struct StepSignature {
  // `sender` is the step's `Sender::signature_alone`.
  StepSignature(const PlannedStep& step, std::uint64_t sender);

  std::uint64_t shape = 0;  // hashes the operations and their order
  std::uint64_t whole = 0;  // also their durations, transfers and links: all that the step depends on
};

// The steps that one simulation has simulated, so that a like job on like links need not simulate its own.
class KnownSteps {
 public:
  // The same step, or for a dear one the last of its shape, retimed.
  std::optional<KnownStep> find(const StepSignature& signature, const PlannedStep& step) const;
  void add(const StepSignature& signature, const PlannedStep& step, KnownStep simulated);

 private:
  struct LastOfShape {
    std::uint64_t whole;
    Retiming retiming;
  };

  std::unordered_map<std::uint64_t, KnownStep> steps_;  // only looked up, as is the next
  std::unordered_map<std::uint64_t, LastOfShape> shapes_;
  std::size_t size_ = 0;  // the steps' operations and peaks
};

}  // namespace clustersim
