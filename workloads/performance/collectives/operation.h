#pragma once

#include <cstdint>
#include <string>

#include "sim/registry.h"

namespace clustersim {

enum class CollectiveOp : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all, broadcast, send_recv };

Registry<CollectiveOp> collective_ops();
std::string name_of(CollectiveOp op);

// Bus bandwidth is size over time, times this: what each rank of a flat ring sends, as a share of the size.
double bus_factor(CollectiveOp op, int ranks);

}  // namespace clustersim
