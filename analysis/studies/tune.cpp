#include "analysis/studies/tune.h"

#include <fmt/format.h>

#include "sim/error.h"
#include "workloads/kinds/training/layout.h"

namespace clustersim {
namespace {

// Pasted over the job's own keys, it leaves nothing of the old layout.
std::string layout_yaml(const TrainingWorkload& job, const TrainingWorkload& given) {
  const Parallel& p = job.parallel;
  std::string degrees = fmt::format("tensor: {}, pipeline: {}", p.tensor, p.pipeline);
  const auto* model = std::get_if<Transformer>(&job.model.shape);
  const bool has_experts = model != nullptr && model->experts > 0;
  const bool scheduled = p.schedule.name != Parallel().schedule.name;
  // The last two may default to more than 1.
  for (const auto& [key, degree, always] : {std::tuple{"context", p.context, false},
                                            {"expert", p.expert, false},
                                            {"expert_tensor", p.expert_tensor, has_experts && p.tensor > 1},
                                            {"interleave", p.interleave, scheduled}}) {
    if (degree > 1 || always) degrees += fmt::format(", {}: {}", key, degree);
  }
  if (p.sequence != job.software.sequence) degrees += fmt::format(", sequence: {}", p.sequence);
  if (scheduled) degrees += ", schedule: " + p.schedule.name;
  if (!p.stage_layers.empty()) degrees += fmt::format(", stage_layers: [{}]", fmt::join(p.stage_layers, ", "));
  constexpr std::array axis_names{"tensor", "context", "expert", "data", "pipeline"};
  const std::string order = listed(p.order, [&](Axis axis) { return axis_names[static_cast<std::size_t>(axis)]; });
  if (!order.empty()) degrees += fmt::format(", order: [{}]", order);
  std::string yaml = job.gpus == given.gpus ? "" : fmt::format("gpus: {}\n", job.gpus);
  yaml += fmt::format("parallel: {{{}}}\nmicro_batch: {}\nzero: {}\n", degrees, job.samples_at_once(), job.zero);
  if (job.shard_group) yaml += fmt::format("shard_group: {}\n", *job.shard_group);
  if (!job.shard_group && given.shard_group) yaml += "shard_group: null\n";
  if (given.searched) yaml += "searched: null\n";
  return yaml + fmt::format("recompute: {}\n", recompute_names[static_cast<std::size_t>(job.recompute)]);
}

Figure::Value given_layout(const Scenario& scenario, const Job& job) {
  const TrainingWorkload& given = workload_as<TrainingWorkload>(job);
  if (given.open.parallel) return {};
  try {
    return joined({{"status", "ok"}, {"gpus", given.gpus}}, step_figures(given, trial_step(scenario, job)));
  } catch (const InputError& error) {
    return infeasible_row({}, error.what());
  }
}

}  // namespace

Figures step_figures(const TrainingWorkload& job, const Outcome& step) {
  const Seconds whole = training_results(step).speed.value().step_time * static_cast<double>(layout_of(job).steps);
  return joined(picked_figures(job, step,
                               {"layout", "global_batch", "step_time_s", "samples_per_s", "tokens_per_s", "mfu",
                                "scaling_efficiency", "fits", "memory_bytes", "breakdown_s"}),
                {figure("time_to_train_s", whole)});
}

Figures tune(const Scenario& scenario, const Job& job, LayoutSearch search) {
  const TrainingWorkload& given = workload_as<TrainingWorkload>(job);
  for (std::string& key : kept_keys(given)) search.kept.push_back(std::move(key));
  LayoutRanking ranking = rank_layouts(scenario, job, search);
  if (scenario.cluster.fabric.routing_used() == Routing::ecmp) {
    // The search's own trials are rough there.
    for (auto& [tuned, step] : ranking.layouts) step = trial_step(scenario, with_workload(job, tuned));
    std::ranges::stable_sort(ranking.layouts, std::greater{}, [](const auto& ranked) {
      const auto& [tuned, step] = ranked;
      return training_results(step).speed.value().samples;
    });
  }
  std::vector<Figures> layouts;
  layouts.reserve(ranking.layouts.size());
  for (const auto& [tuned, step] : ranking.layouts) {
    layouts.push_back(joined({{"gpus", tuned.gpus}}, step_figures(tuned, step)));
    layouts.back().push_back({"yaml", layout_yaml(tuned, given)});
  }
  const auto& [best, best_step] = ranking.layouts.front();
  return {{"format", 1},
          {"name", scenario.name},
          {"job", job.name},
          {"gpus", given.gpus},
          {"idle_gpus", given.gpus - best.gpus},
          figure("idle_reason", when(best.gpus < given.gpus, ranking.record.idle_reason())),
          {"layouts", std::move(layouts)},
          {"first", picked_trust(scenario, with_workload(job, best), best_step,
                                 {"step_time_s", "samples_per_s", "tokens_per_s"})},
          {"given", given_layout(scenario, job)},
          {"trials", ranking.trials},
          {"gap", ranking.record.gap, {Unit::share}}};
}

}  // namespace clustersim
