#include <fmt/core.h>

#include "sim/results/wording.h"

namespace clustersim {

JobBlock stream_block(const Figures& job) {
  std::vector<std::string> counts{shown(job, "submitted") + " submitted", shown(job, "completed") + " completed"};
  for (const std::string_view key : {"rejected", "timed_out", "failed"}) {
    if (number_or_zero(job, key) > 0) counts.push_back(fmt::format("{} {}", shown(job, key), key_in_words(key)));
  }
  return {fmt::format("{} done, mean wait {}", shown_count(job, "completed", "job"), shown(job, "job_wait_s.mean")),
          {{"Jobs", listed(counts)},
           {"Queue wait", known(job, "job_wait_s") ? shown(job, "job_wait_s") : ""},
           {"Run time", known(job, "job_run_s") ? shown(job, "job_run_s") : ""}}};
}

}  // namespace clustersim
