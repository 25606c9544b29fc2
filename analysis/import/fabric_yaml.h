#pragma once

#include <string>

#include "analysis/import/findings.h"

namespace clustersim {

// A custom fabric's `switches` and `links`, and then the cluster's `degraded_links`. Nodes are numbered as the hosts.
std::string fabric_yaml(const FoundFabric& fabric);

// Comments that say which host each node is.
std::string host_comments(const FoundFabric& fabric);

std::string in_gigabits(Bandwidth rate);

}  // namespace clustersim
