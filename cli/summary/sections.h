#pragma once

#include "sim/results/wording.h"

// The parts of a run's summary. Each is empty when there is nothing to say.
namespace clustersim {

// Of how jobs shared the cluster.
std::string gpu_time_in_words(const Figures& cluster);
std::string failures_in_words(const Figures& cluster);
std::vector<JobBlock::Line> interruption_lines(const Figures& job);
std::vector<JobBlock::Line> queue_lines(const Figures& queue);
std::string queue_table(const Figures& queue);

// Of power and money.
std::vector<JobBlock::Line> power_lines(const Figures& summary);
std::vector<JobBlock::Line> cost_lines(const Figures& summary);
std::vector<JobBlock::Line> job_cost_lines(const Figures& job, const Figures& summary);

}  // namespace clustersim
