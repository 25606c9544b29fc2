#include "workloads/job/world.h"

#include <algorithm>

namespace clustersim {

void World::warn(std::string warning) {
  // A stream of a million jobs could otherwise warn a million times.
  constexpr std::size_t most_warnings = 50;
  if (warnings.size() > most_warnings || std::ranges::find(warnings, warning) != warnings.end()) return;
  warnings.push_back(warnings.size() < most_warnings ? std::move(warning) : "further warnings are left out");
}

}  // namespace clustersim
