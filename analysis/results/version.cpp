#include "analysis/results/version.h"

namespace clustersim {

std::string_view program_version() { return CLUSTERSIM_VERSION; }

}  // namespace clustersim
