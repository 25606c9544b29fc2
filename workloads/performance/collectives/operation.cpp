#include "workloads/performance/collectives/operation.h"

namespace clustersim {

Registry<CollectiveOp> collective_ops() {
  using enum CollectiveOp;
  return {{"all-reduce", all_reduce}, {"all-gather", all_gather}, {"reduce-scatter", reduce_scatter},
          {"all-to-all", all_to_all}, {"broadcast", broadcast},   {"send-recv", send_recv}};
}

std::string name_of(CollectiveOp op) { return collective_ops()[static_cast<std::size_t>(op)].name; }

double bus_factor(CollectiveOp op, int ranks) {
  if (op == CollectiveOp::broadcast || op == CollectiveOp::send_recv) return 1;
  return (op == CollectiveOp::all_reduce ? 2.0 : 1.0) * (ranks - 1) / ranks;
}

}  // namespace clustersim
