#pragma once

#include <map>

#include "topology/cluster.h"

namespace clustersim {

// The most that can ever be sent to a trunk between switches, for each that is the only way to a part of the fabric, as
// a leaf's or a pod's uplinks are. It is what the NICs in that part can move.
std::map<LinkId, Bandwidth> trunk_ceilings(const Cluster& cluster);

}  // namespace clustersim
