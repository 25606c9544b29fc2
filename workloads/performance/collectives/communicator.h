#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/performance/collectives/algorithm.h"
#include "workloads/performance/collectives/timing.h"

namespace clustersim {

struct CollectivePlan {
  std::string algorithm;
  Transfer transfer;          // one whole operation: its stages are pipelined, so they move as one
  std::string_view protocol;  // "ll", "ll128" or "simple"
};

// A group of GPUs that run collectives together. Demands are built once and shared between sizes, so that planning
// another size is cheap. The cluster and the library must outlive it.
class Communicator {
 public:
  Communicator(const Cluster& cluster, const CollectiveLibrary& library, std::vector<GpuId> ranks)
      : group_(cluster, library, std::move(ranks)) {}

  // `size` is as nccl-tests defines it. A group of one gets an empty demand and takes no time. "auto" may pick another
  // algorithm, and so another demand, for another size. Throws InputError when the GPUs cannot reach each other, or
  // with the path {"algorithm"} when they cannot run it.
  CollectivePlan plan(CollectiveOp op, Bytes size, const std::string& algorithm = "auto");
  // What is really fastest on an idle network. The call visits every link, so keep it out of inner loops.
  CollectivePlan fastest(CollectiveOp op, Bytes size);

  // The two halves of `plan`: the algorithms and protocols that can run `op` when `asked` is the algorithm's name or
  // "auto", and the library's choice among them.
  struct Candidate {
    const Named<CollectiveAlgorithm>* algorithm;
    Timing timing;
    Timing nominal;  // with no link degraded: what the choice goes by
  };
  const std::vector<Candidate>& candidates_for(CollectiveOp op, const std::string& asked = "auto");
  static const Candidate& best_of(const std::vector<Candidate>& candidates, Bytes size);

 private:
  // One for each protocol.
  const std::vector<Candidate>& candidates_of(const Named<CollectiveAlgorithm>& algorithm, CollectiveOp op);

  CollectiveGroup group_;
  std::map<std::pair<CollectiveOp, std::string>, std::vector<Candidate>> by_algorithm_, by_request_;
};

// One message from one GPU to another, as between pipeline stages.
Timing send_timing(const Cluster& cluster, const CollectiveLibrary& library, GpuId from, GpuId to);  // of two GPUs
Transfer plan_send(const Cluster& cluster, const CollectiveLibrary& library, GpuId from, GpuId to, Bytes size);

}  // namespace clustersim
