#pragma once

#include "scenarios/language/keys.h"
#include "workloads/operations/failures/spec.h"
#include "workloads/operations/scheduling/policy.h"

namespace clustersim {

void declare(Keys& keys, SchedulerSpec& scheduler);
void declare(Keys& keys, FairShare& fair_share);
void declare(Keys& keys, FailureSpec& failures);
void declare(Keys& keys, RandomFailures& law);
void declare(Keys& keys, FailureEvent& event);
void declare(Keys& keys, CableChoice& link);

}  // namespace clustersim
