#pragma once

#include "scenarios/language/keys.h"
#include "topology/link_technology.h"

namespace clustersim {

void declare(Keys& keys, LinkTechnology& technology);

}  // namespace clustersim
