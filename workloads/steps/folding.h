#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sim/network/transfer.h"
#include "workloads/performance/collectives/equal_groups.h"

namespace clustersim {

// When a group's ranks wait for each other.
enum class Coupling : std::uint8_t {
  loose,    // at the start and the end of a step
  partial,  // in every micro-batch, but one may run somewhat ahead
  tight     // all the time
};

// All of a job's groups of one kind: its tensor-parallel groups, say, or its forward pipeline pairs.
struct GroupFamily {
  EqualGroups groups;     // of ranks
  bool directed = false;  // a rank's position in its group matters, as for a sender and a receiver
  Coupling coupling = Coupling::tight;
  // How long each of some of its groups takes for a typical message, when they all run at once.
  std::function<std::vector<Seconds>(std::span<const int> groups)> times;
};

// Groups in lockstep, whose transfers merge into one.
struct FoldedGroup {
  std::vector<int> groups;   // in the family
  std::vector<int> classes;  // each once, in the order of the first group's ranks
};

struct Folding {
  std::vector<std::vector<int>> classes;  // their ranks, in the order of their first
  std::vector<int> class_of;              // by rank
  // By rank. A replica is a set of ranks that are coupled, directly or through others: a pipeline, with the tensor,
  // context and expert groups of its stages.
  std::vector<int> replica_of;
  std::vector<std::vector<FoldedGroup>> families;
};

// Sorts ranks into classes that keep in lockstep. Ranks of different `colours` (stage, GPU, speed) differ from the
// start; then so do ranks whose groups differ in pace or in their members' classes. Within a family, a class belongs to
// one folded group (or, if `directed`, one as sender and one as receiver). Unless `enabled`, every rank is a class and
// every group stands alone.
//
// Where replicas differ in pace or are partly coupled, it takes the first of these that makes at most
// `most_classes_apart`: no folding, or folding only within each replica. Failing both, partial coupling counts as
// tight.
Folding fold_ranks(std::span<const std::uint64_t> colours, std::span<const GroupFamily> families, bool enabled,
                   std::size_t most_classes_apart);

// The same, as if a family's groups all had the same pace. Merged, they go at that of the slowest.
Folding fold_at_one_pace(std::span<const std::uint64_t> colours, std::span<const GroupFamily> families);

// Merges the transfers of groups in lockstep into one that takes what they would together. The summed demand is cached,
// since the same groups are merged at many sizes.
class TransferMerger {
 public:
  Transfer merge(std::span<const Transfer> parts);

 private:
  struct Sum {
    std::vector<Transfer> parts;
    std::shared_ptr<const Demand> demand;
  };
  std::multimap<const Demand*, Sum> sums_;  // by the first part; only looked up
};

}  // namespace clustersim
