#pragma once

#include "workloads/performance/collectives/pattern.h"

namespace clustersim {

// One message from a group's first rank to its second.
Pattern send_pattern(const CollectiveGroup& group);

}  // namespace clustersim
