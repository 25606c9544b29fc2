#include "workloads/steps/step_parts.h"

namespace clustersim {
namespace {

// By Part.
constexpr std::array<std::string_view, part_names.size()> part_help{
    "Running kernels, recomputation and the optimizer included.",
    "Waiting for tensor-parallel traffic. Here and below, what is hidden does not count.",
    "Waiting for data-parallel traffic.",
    "Waiting for traffic between stages, or for an execution trace's sends.",
    "Waiting for context-parallel traffic.",
    "Waiting for tokens on their way to and from experts.",
    "Waiting for a listed layer's all-to-all or halo exchange, or for any collective of an execution trace.",
    "Waiting for PCIe, or for the CPU's optimizer.",
    "Waiting for kernels to be launched, or between steps.",
    "Waiting for [the next batch](models/storage.md#input).",
    "Waiting for another pipeline stage, as far as that would be so without stragglers.",
    "Waiting for a slower GPU, in any stage, or for a busier expert."};

}  // namespace

void report_breakdown(Metrics& metrics, const std::optional<Breakdown>& breakdown) {
  const auto report_parts = [&, parts = breakdown.value_or(Breakdown{})] {
    for (std::size_t i = 0; i < parts.size(); ++i)
      metrics.add(part_names[i], when(breakdown.has_value(), parts[i]), part_help[i]);
  };
  metrics.group("breakdown_s", "Where the mean GPU's step goes. The parts add up to `step_time_s`.", report_parts,
                Unit::seconds, Better::less);
}

void trace_step_parts(Trace& trace, std::int64_t job, std::int64_t steps, const Breakdown& breakdown) {
  static const TableSchema schema = [] {
    TableSchema made{"step_parts",
                     "The mean step of one attempt of a training job or an execution trace",
                     {job_column(), id_column("steps", "How many steps the attempt finished")}};
    for (const std::string_view part : part_names)
      made.columns.push_back(seconds_column(std::string(part) + "_s", "As under breakdown_s in the summary"));
    return made;
  }();
  const Table table = trace.table(schema);
  if (!table) return;
  std::vector<Cell> row{job, steps};
  for (const Seconds part : breakdown) row.emplace_back(part.value);
  table.add_cells(row);
}

}  // namespace clustersim
