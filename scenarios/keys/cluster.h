#pragma once

#include "scenarios/keys/hardware.h"
#include "scenarios/language/keys.h"
#include "topology/hardware.h"

namespace clustersim {

void declare(Keys& keys, SwitchModel& model);
void declare(Keys& keys, CustomLink& link);
void declare(Keys& keys, Fabric& fabric);
void declare(Keys& keys, DegradedLink& link);
void declare(Keys& keys, NodeGroup& group);
void declare(Keys& keys, ClusterSpec& cluster);

}  // namespace clustersim
