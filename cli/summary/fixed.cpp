#include <fmt/core.h>

#include "sim/results/wording.h"

namespace clustersim {

JobBlock fixed_block(const Figures& job) {
  if (!known(job, "checkpoint.interval_s")) return {};
  const std::string best =
      known(job, "checkpoint.best_interval_s") ? "the best is " + shown(job, "checkpoint.best_interval_s") : "";
  return {"goodput " + shown_percent(job, "goodput"),
          {{"Checkpoints", listed({fmt::format("{} after each {} of work", shown(job, "checkpoint.stall_s"),
                                               shown(job, "checkpoint.interval_s")),
                                   best})}}};
}

}  // namespace clustersim
