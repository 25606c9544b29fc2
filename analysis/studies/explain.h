#pragma once

#include <map>

#include "analysis/studies/study.h"

namespace clustersim {

// What repairs gain, and then what each of `upgrades` gains and costs, for one job or with no name for all. `prices`
// replace the estimates, by resource.
Figures explain(const Scenario& scenario, const std::string& job, const std::map<std::string, Money>& prices,
                const StudyProgress& progress);

}  // namespace clustersim
