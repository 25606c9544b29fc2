#pragma once

#include "scenarios/language/keys.h"
#include "workloads/kinds/collective.h"
#include "workloads/performance/collectives/library.h"

namespace clustersim {

void declare(Keys& keys, Protocol& protocol);
void declare(Keys& keys, CollectiveLibrary& library);
void declare(Keys& keys, CollectiveWorkload& job);

}  // namespace clustersim
