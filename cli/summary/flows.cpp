#include <fmt/core.h>

#include "sim/results/wording.h"

namespace clustersim {

JobBlock flows_block(const Figures& job) {
  const std::string flows = shown_count(job, "flows", "flow");
  const std::string bytes = shown(job, "bytes");
  return {listed({flows, bytes}),
          {{"Traffic", fmt::format("{} of {} completed, {}", shown(job, "completed"), flows, bytes)},
           {"Duration", known(job, "duration_s") ? shown(job, "duration_s") : ""}}};
}

}  // namespace clustersim
