#pragma once

#include "sim/results/wording.h"

namespace clustersim {

// What the summary says of how jobs shared the cluster. Each is empty when there is nothing to say.
std::string gpu_time_in_words(const Figures& cluster);
std::string failures_in_words(const Figures& cluster);
std::vector<JobBlock::Line> interruption_lines(const Figures& job);
std::vector<JobBlock::Line> queue_lines(const Figures& queue);
std::string queue_table(const Figures& queue);

}  // namespace clustersim
