#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sim/network/transfer.h"

namespace clustersim {

// Ranks that communicate with each other, and a transfer typical of theirs.
struct RankGroup {
  std::vector<int> ranks;
  Transfer probe;
};

// All of a job's groups of one kind: its tensor-parallel groups, say, or its forward pipeline pairs.
struct GroupFamily {
  std::vector<RankGroup> groups;
  bool directed = false;  // a rank's position in its group matters, as for a sender and a receiver
};

// Groups in lockstep, whose transfers merge into one.
struct FoldedGroup {
  std::vector<int> groups;   // in the family
  std::vector<int> classes;  // each once, in the order of the first group's ranks
};

struct Folding {
  std::vector<std::vector<int>> classes;  // their ranks, in the order of their first
  std::vector<int> class_of;              // by rank
  std::vector<std::vector<FoldedGroup>> families;
};

// Sorts ranks into classes that keep in lockstep. Ranks of different `colours` (stage, GPU, speed) differ from the
// start; then so do ranks whose groups differ in pace or in their members' classes. Within a family, a class belongs to
// one folded group (or, if `directed`, one as sender and one as receiver). Unless `enabled`, every rank is a class and
// every group stands alone.
Folding fold_ranks(std::span<const std::uint64_t> colours, std::span<const GroupFamily> families,
                   std::span<const Bandwidth> capacities, bool enabled);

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
