// This project and clustersim each have a sim/time.h and a topology/cluster.h, and each gets its own.

#include <clustersim/extend.h>

#include <type_traits>

#include "sim/time.h"
#include "topology/cluster.h"

static_assert(std::is_empty_v<study::Time> && !std::is_empty_v<clustersim::Time>);
static_assert(std::is_empty_v<study::Cluster> && !std::is_empty_v<clustersim::Cluster>);
