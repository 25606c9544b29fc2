#pragma once

#include "scenarios/language/keys.h"
#include "workloads/operations/site/spec.h"

namespace clustersim {

void declare(Keys& keys, SiteSpec& site);
void declare(Keys& keys, CloudSpec& cloud);

// Throws InputError when jobs would burst to GPUs whose rent is not known.
void check_rents(const CloudSpec& cloud, const ClusterSpec& cluster);

}  // namespace clustersim
