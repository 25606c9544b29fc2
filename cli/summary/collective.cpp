#include <fmt/core.h>

#include "cli/terminal/text.h"
#include "sim/results/wording.h"

namespace clustersim {
namespace {

std::string algorithm_and_protocol(const Figures& size) {
  return fmt::format("{} ({})", shown(size, "algorithm"), shown(size, "protocol"));
}

// In nccl-tests' own units and columns, so that the two can be laid side by side.
std::vector<JobBlock::Line> table_of_sizes(const std::vector<Figures>& sizes) {
  const auto row = [](const std::string& size, const std::string& time, const std::string& algbw,
                      const std::string& busbw, const std::string& algorithm) {
    return JobBlock::Line{fmt::format("{:>12}", size),
                          fmt::format("{:>12}{:>14}{:>14}  {}", time, algbw, busbw, algorithm)};
  };
  std::vector<JobBlock::Line> lines{row("size (B)", "time (us)", "algbw (GB/s)", "busbw (GB/s)", "algorithm")};
  for (const Figures& size : sizes) {
    const auto in = [&](std::string_view key, double unit) {
      return known(size, key) ? fmt::format("{:.2f}", number_at(size, key) / unit) : "-";
    };
    lines.push_back(row(fmt::format("{:.0f}", number_at(size, "size_bytes")), in("time_s", 1e-6),
                        in("algorithm_bandwidth_bytes_per_s", 1e9), in("bus_bandwidth_bytes_per_s", 1e9),
                        algorithm_and_protocol(size)));
  }
  return lines;
}

}  // namespace

JobBlock collective_block(const Figures& job) {
  const std::string bus = shown(job, "bus_bandwidth_bytes_per_s");
  JobBlock block{.gist = fmt::format("{} each, bus {}", shown(job, "time_s"), bus)};
  if (const std::vector<Figures>& sizes = list_at(job, "sizes"); !sizes.empty()) {
    block.lines = table_of_sizes(sizes);
    block.lines.insert(block.lines.begin(), {"Operation", shown(job, "op")});
    return block;
  }
  const auto completed = static_cast<std::int64_t>(number_at(job, "completed"));
  block.lines = {
      {"Operation", fmt::format("{} of {}", shown(job, "op"), shown(job, "size_bytes"))},
      {"Algorithm", algorithm_and_protocol(job)},
      {"Time", shown(job, "time_s") + (completed > 1 ? ", the mean of " + whole(completed) : "")},
      {"Bandwidth", fmt::format("bus {}, algorithm {}", bus, shown(job, "algorithm_bandwidth_bytes_per_s"))},
  };
  return block;
}

}  // namespace clustersim
