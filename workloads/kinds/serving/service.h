#pragma once

#include <memory>

#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// The service must outlive its run.
std::unique_ptr<Run> start_service(const ServingWorkload& service, const Allocation& allocation);

}  // namespace clustersim
