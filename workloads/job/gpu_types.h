#pragma once

#include <span>
#include <string>
#include <vector>

#include "topology/hardware.h"

// Which node groups a scheduler's name for a type of GPU means. Such a name is in lower case here.
namespace clustersim {

// The group with that name, or else those whose GPU it fits best: "nvidia_a100_80gb" is an a100-sxm-80gb before an
// a100-sxm-40gb, and "a100" is either. By their places in the cluster.
std::vector<std::size_t> groups_of_type(const ClusterSpec& cluster, const std::string& type);

// For each group, whether a job that ran on one of these types may use it: if it is of that type or is an addition to
// the cluster, or if no group is of that type.
std::vector<bool> groups_open_to(const ClusterSpec& cluster, std::span<const std::string> types);

}  // namespace clustersim
