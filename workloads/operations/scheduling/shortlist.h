#pragma once

#include "workloads/operations/scheduling/allocator.h"

namespace clustersim {

// None where the choice depends on more than a GPU set's kind and free GPUs: on its place, or on who holds its time
// slices.
std::optional<Shortlist> shortlist_for(const Footprint& footprint, std::span<const GpuKind> kinds);

}  // namespace clustersim
