#include "analysis/studies/scale.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/studies/tune.h"
#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/kinds/training/layout.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

std::vector<int> usual_gpu_counts(const TrainingWorkload& job) {
  constexpr std::int64_t most = 1 << 20;
  std::int64_t least = job.gpus;
  while (least * 8 > job.gpus && least % (2 * gpu_multiple(job.parallel)) == 0) least /= 2;
  std::vector<int> counts{static_cast<int>(least)};
  while (counts.back() < std::min(most, std::int64_t{8} * job.gpus)) counts.push_back(counts.back() * 2);
  return counts;
}

struct ScaledStep {
  // The GPU time that a part of the step takes for each sample.
  Seconds time_per_sample(std::size_t part) const { return speed->breakdown[part] * gpus / batch; }

  Figures row;
  std::optional<TrainingSpeed> speed;  // none when it does not run
  double gpus = 0, batch = 0;
};

// `batch` is the job's global batch at its own size.
ScaledStep scaled_step(const Scenario& scenario, Job job, std::int64_t batch, int gpus, bool weak) {
  TrainingWorkload scaled = workload_as<TrainingWorkload>(job);
  const Figures identity{{"gpus", gpus}};
  if (weak && batch * gpus % scaled.gpus != 0) {
    return {infeasible_row(
        identity, fmt::format("a batch of {} on {} GPUs makes no whole number on {}", batch, scaled.gpus, gpus))};
  }
  scaled.global_batch = weak ? batch * gpus / scaled.gpus : batch;
  scaled.batch_per_replica.reset();
  scaled.gpus = gpus;
  scaled.open.gpus = false;  // each row is of exactly its count
  scaled.searched.reset();
  scaled.parallel.data.reset();
  job.placement.node_ids.clear();
  try {
    if (!scaled.open.parallel) layout_of(scaled);
    job = with_workload(job, std::move(scaled));
    const Scenario roomy = with_room_for(scenario, job);
    job = sized_job(roomy, job);
    const Outcome step = trial_step(roomy, job);
    const TrainingResults results = training_results(step);
    const auto& sized = workload_as<TrainingWorkload>(job);
    const double gap = sized.searched ? sized.searched->gap : 0;
    return {
        joined(joined({{"gpus", gpus}, {"status", "ok"}}, step_figures(sized, step)), {{"gap", gap, {Unit::share}}}),
        results.speed, 1.0 * gpus, static_cast<double>(results.layout.global_batch)};
  } catch (const InputError& error) {
    return {infeasible_row(identity, error.what())};
  }
}

// The efficiency and the parts' losses add up to 1.
Figures against_smallest(const ScaledStep& step, const ScaledStep& smallest) {
  const double speedup = step.speed->samples / smallest.speed->samples;
  const Seconds whole = step.gpus / step.speed->samples;
  Figures losses;
  std::optional<std::string_view> limit;
  double largest = 5e-4;
  for (std::size_t part = 0; part < part_names.size(); ++part) {
    const double loss = (step.time_per_sample(part) - smallest.time_per_sample(part)) / whole;
    losses.push_back({std::string(part_names[part]), loss, {Unit::share}});
    if (loss <= largest) continue;
    largest = loss;
    limit = part_names[part];
  }
  return {{"speedup", speedup},
          {"efficiency", speedup * smallest.gpus / step.gpus, {Unit::share}},
          figure("limited_by", limit),
          {"losses", std::move(losses)}};
}

}  // namespace

Figures scale(const Scenario& scenario, const Job& job, Scaling scaling, const StudyProgress& progress) {
  const TrainingWorkload& given = workload_as<TrainingWorkload>(job);
  std::vector<int>& counts = scaling.gpus;
  if (counts.empty()) counts = usual_gpu_counts(given);
  std::ranges::sort(counts);
  counts.erase(std::ranges::unique(counts).begin(), counts.end());
  TrainingWorkload on_all = given;
  on_all.open.gpus = false;
  const std::int64_t batch =
      given.global_batch
          ? *given.global_batch
          : layout_of(workload_as<TrainingWorkload>(sized_job(scenario, with_workload(job, on_all)))).global_batch;

  std::vector<std::string> modes;
  if (scaling.strong) modes.emplace_back("strong");
  if (scaling.weak) modes.emplace_back("weak");
  Figures study{{"format", 1}, {"name", scenario.name}, {"job", job.name}};
  double done = 0;
  for (const std::string& mode : modes) {
    std::vector<Figures> rows;
    std::optional<ScaledStep> smallest;
    run_on_cores(counts.size(), [&](std::size_t i) -> Delivery {
      return [&, step = scaled_step(scenario, job, batch, counts[i], mode == "weak")] {
        if (step.speed && !smallest) smallest = step;
        rows.push_back(step.speed ? joined(step.row, against_smallest(step, *smallest)) : step.row);
        progress(++done / static_cast<double>(modes.size() * counts.size()));
      };
    });
    study.push_back({mode, std::move(rows)});
  }
  return study;
}

}  // namespace clustersim
