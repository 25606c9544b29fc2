#pragma once

#include "scenarios/language/keys.h"
#include "workloads/kinds/replay.h"

namespace clustersim {

struct Requests;

// Adds `file` and the keys that say how to read it, as the alternative to a load.
void declare_request_log(Keys& keys, Requests& requests);
void declare(Keys& keys, ReplayWorkload& replay);

}  // namespace clustersim
