#pragma once

#include <optional>
#include <string>

#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// What the job left open and its results depend on, as sentences.
std::optional<std::string> assumptions_of(const ServingWorkload& service, bool chose_deepep);

}  // namespace clustersim
