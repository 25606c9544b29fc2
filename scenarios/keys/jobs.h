#pragma once

#include "scenarios/language/keys.h"
#include "workloads/kinds/fixed.h"
#include "workloads/kinds/flows.h"
#include "workloads/kinds/stream.h"

namespace clustersim {

void declare(Keys& keys, Job& job);
// Just `kind`, and the keys of that kind.
void declare_workload(Keys& keys, Job& job);
void declare(Keys& keys, Placement& placement);
void declare(Keys& keys, FixedWorkload& job);
void declare(Keys& keys, FixedCheckpoints& checkpoint);
void declare(Keys& keys, FlowsWorkload& job);
void declare(Keys& keys, StreamWorkload& job);
void declare(Keys& keys, JobTemplate& entry);

}  // namespace clustersim
