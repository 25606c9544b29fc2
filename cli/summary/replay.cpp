#include <fmt/core.h>

#include "sim/results/wording.h"
#include "sim/units.h"

namespace clustersim {

JobBlock stream_block(const Figures& job);

JobBlock replay_block(const Figures& job) {
  JobBlock block = stream_block(job);
  const std::string skipped = number_or_zero(job, "skipped") > 0 ? shown(job, "skipped") + " skipped" : "";
  const std::string hours = human(number_or_zero(job, "log_gpu_time_s") / 3600) + " GPU-hours";
  block.lines.insert(block.lines.begin(), {"Log", listed({shown_count(job, "log_rows", "row"), skipped, hours})});
  return block;
}

}  // namespace clustersim
