#include "analysis/studies/choose.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "analysis/studies/candidates.h"
#include "analysis/verdict/verdict.h"
#include "scenarios/accuracy.h"
#include "scenarios/language/layers.h"

namespace clustersim {
namespace {

// Leaves to the search what depends on the design. Returns whether the workload gains from nodes that it does not need.
bool open_up(const LoadedScenario& loaded, Overrides& overrides) {
  const std::vector<Job>& jobs = loaded.scenario.jobs;
  bool shares = false;
  const auto set = [&](KeyPath path, const char* value) {
    const Place& place = loaded.written->place;
    overrides.layers.push_back(layer_at(std::move(path), make_scalar(value, place), place));
  };
  set({"simulation", "memory_check"}, "error");
  for (const Job& job : jobs) {
    const TreePtr gpus = loaded.written->find("jobs")->find(job.name)->find("gpus");
    shares = shares || (gpus && gpus->text.ends_with('%')) ||
             job.workload->kind().growth == KindTraits::Growth::shorter_queue;
    for (const std::string& key : job.workload->traits().searched) {
      KeyPath path{"jobs", job.name};
      for (const auto part : std::views::split(key, '.')) path.emplace_back(part.begin(), part.end());
      set(std::move(path), "auto");
    }
  }
  if (jobs.size() > 1 || !jobs.front().workload->kind().spreads()) return shares;
  if (!shares) set({"jobs", jobs.front().name, "gpus"}, "100%");
  return true;
}

// A job that spreads is tried on 1, 2, 4, ... of a server's GPUs, to learn how many of them it needs.
std::vector<Design> with_parts_of_servers(const std::vector<Design>& designs, const std::string& job) {
  std::vector<Design> all;
  std::map<std::size_t, int> tried;  // the most GPUs so far, by family
  for (Design design : designs) {
    const int size = design.nodes.value_or(0) * design.gpus_per_node;
    int& gpus = tried[design.family];
    while (gpus < size) {
      gpus = std::min(size, std::max(1, 2 * gpus));
      design.sets = {fmt::format("jobs.{}.gpus={}", job, gpus)};
      all.push_back(design);
    }
  }
  return all;
}

// Designs that differ only in what their names leave out, such as a price, are told apart by what was asked for.
void name_apart(std::vector<Candidate>& candidates) {
  const auto extend_repeated = [&](const auto& addition) {
    std::map<std::string, int> counts;
    for (const Candidate& candidate : candidates) ++counts[candidate.name];
    for (Candidate& candidate : candidates) candidate.name += counts[candidate.name] > 1 ? addition(candidate) : "";
  };
  const auto if_map = [](const std::string& yaml) { return yaml.starts_with('{') ? ' ' + yaml : ""; };
  // Where one NVLink domain or one switch is enough, the fabrics that were tried make one design.
  for (auto one = candidates.begin(); one != candidates.end();) {
    const auto is_twin = [&](const Candidate& other) {
      return other.name == one->name && other.design.server == one->design.server && other.capital == one->capital &&
             other.time == one->time;
    };
    one = std::any_of(candidates.begin(), one, is_twin) ? candidates.erase(one) : one + 1;
  }
  extend_repeated([&](const Candidate& one) { return if_map(one.design.server); });
  extend_repeated([&](const Candidate& one) { return if_map(one.design.fabric); });
  extend_repeated([&](const Candidate& one) { return fmt::format(" #{}", &one - candidates.data() + 1); });
}

// Gives those that keep to the limits the verdict's own cost, and its measure of speed where it has one.
Verdict verdict_on(std::vector<Candidate>& candidates, const Choosing& choosing) {
  std::vector<Contender> contenders;
  for (const Candidate& candidate : candidates) {
    if (candidate.status != "ok" || !candidate.contender) continue;
    Contender& contender = contenders.emplace_back(*candidate.contender);
    contender.name = candidate.name;
    for (JobStanding& job : contender.standing.jobs) job.work.clear();  // all have the one workload
  }
  Verdict verdict = judge(std::move(contenders), {choosing.limits, choosing.job});
  for (const Verdict::Row& row : verdict.rows) {
    Candidate& candidate = *std::ranges::find(candidates, row.design.name, &Candidate::name);
    const std::optional<Objection>& objection = row.design.objection;
    if (objection && !choosing.smallest) candidate.decide(objection->status, objection->reason);
    if (!objection) std::tie(candidate.contender, candidate.cost) = std::pair(row.design, row.design.cost.all().value);
    if (row.speed > 0 && !choosing.smallest) candidate.time = 1 / row.speed;
  }
  return verdict;
}

Figures candidate_row(const Candidate& candidate, const Job& lead) {
  Figures row = joined(joined({{"design", candidate.name}}, candidate.identity),
                       {{"status", candidate.status},
                        figure("reason", when(!candidate.reason.empty(), candidate.reason)),
                        figure("capital", candidate.capital)});
  if (!candidate.result || !candidate.contender) return row;
  const Contender& design = *candidate.contender;
  const Achievement& achieved = std::ranges::find(candidate.result->by_job, lead.name, &JobResult::name)->achieved;
  const std::int64_t needed = gpus_needed(design);
  const Money hourly{known(candidate.summary, "cost.rent_per_gpu_hour")
                         ? number_at(candidate.summary, "cost.rent_per_gpu_hour")
                         : not_known};
  return joined(std::move(row), {figure("total_cost", design.total), figure("present_value", design.cost.all()),
                                 figure("peak_power_w", design.peak_power), figure("performance", achieved.rate),
                                 figure("performance_unit", achieved.unit), figure("gpus_needed", needed),
                                 figure("rent_per_hour", hourly * static_cast<double>(needed)),
                                 Figure{"rent_total", figure_at(candidate.summary, "cost.rent_total"), {Unit::money}}});
}

// What the ranking cannot see, and what the runs of the chosen designs warned of.
std::vector<std::string> choice_warnings(const LoadedScenario& loaded, const std::vector<Candidate>& candidates) {
  const bool with_speed =
      std::ranges::any_of(candidates, [](const Candidate& one) { return one.contender && one.contender->has_speed; });
  std::vector<std::string> warnings = fixed_duration_caveats(loaded.scenario.jobs, with_speed);
  std::map<std::string, std::vector<std::size_t>> designs_by_warning;
  std::size_t chosen = 0;
  for (const Candidate& candidate : candidates) {
    if (candidate.status != "ok") continue;
    ++chosen;
    for (const std::string& warning : candidate.result->warnings) designs_by_warning[warning].push_back(chosen);
  }
  for (const auto& [warning, designs] : designs_by_warning) {
    warnings.push_back(
        fmt::format("design{} {}: {}", designs.size() > 1 ? "s" : "", fmt::join(designs, ", "), warning));
  }
  warnings.insert(warnings.begin(), loaded.warnings.begin(), loaded.warnings.end());
  return warnings;
}

// Of candidates in the order of their cost, those that are faster than all before, and the `best` in any case.
void add_front(Choice& choice, std::vector<Candidate>& candidates, const Job& lead, double error, bool smallest) {
  const std::string best = shown(choice.study, "verdict.best");
  std::vector<Figures> chosen;
  std::vector<Figures> others;
  double fastest = Candidate::unbounded;
  double cheapest_time = 0;
  double clearly_fastest = fastest;  // the last time that beat the one before by more than the model's error
  for (Candidate& candidate : candidates) {
    const bool unbeaten = candidate.status == "ok" && (candidate.time < fastest * (1 - 1e-6) || candidate.name == best);
    if (unbeaten) fastest = std::min(fastest, candidate.time);
    if (candidate.status == "ok" && !unbeaten && !smallest)
      candidate.decide("beaten", "a design that costs no more in total is as fast");
    if (candidate.status != "ok") {
      others.push_back(candidate_row(candidate, lead));
      continue;
    }
    if (chosen.empty()) cheapest_time = candidate.time;
    const bool marginal = unbeaten && clearly_fastest < candidate.time * (1 + error);
    if (unbeaten && !marginal) clearly_fastest = candidate.time;
    chosen.push_back(joined(candidate_row(candidate, lead), {{"speed", cheapest_time / candidate.time},
                                                             {"unbeaten", unbeaten},
                                                             {"within_model_error", marginal},
                                                             {"summary", candidate.summary}}));
    choice.scenarios.push_back(std::move(candidate.yaml));
  }
  choice.study.push_back({"designs", std::move(chosen)});
  choice.study.push_back({"others", std::move(others)});
}

}  // namespace

LoadedScenario load_workload(const ScenarioSource& workload, const Overrides& overrides) {
  // Large, for shares of the cluster, and with the layouts open, since they are for another cluster.
  Overrides probing = Design{0, "dgx-h100", 1024}.laid_over(overrides);
  probing.sizing = false;
  open_layouts(workload, true, probing);
  LoadedScenario loaded = workload.load(probing);
  if (loaded.scenario.jobs.empty())
    throw loaded.locate(InputError("there is no workload: give 'jobs' at least one", {"jobs"}));
  return loaded;
}

Choice choose(const ScenarioSource& workload, Overrides overrides, Choosing choosing, const StudyProgress& progress) {
  const LoadedScenario loaded = load_workload(workload, overrides);
  const Job lead = run_at(*loaded.written, [&] {
    return choosing.job.empty() ? loaded.scenario.jobs.front() : job_to_study(loaded.scenario, choosing.job, "");
  });
  choosing.space.owned = owned_nodes(workload);
  const bool growing = open_up(loaded, overrides) || choosing.smallest || !choosing.space.owned.empty();
  std::vector<Design> designs = designs_in(choosing.space, growing);
  if (choosing.smallest && lead.workload->kind().spreads()) designs = with_parts_of_servers(designs, lead.name);
  std::vector<Candidate> candidates = try_designs(workload, overrides, choosing, designs, progress);
  name_apart(candidates);
  const Verdict verdict = verdict_on(candidates, choosing);
  std::ranges::stable_sort(candidates, {}, [](const Candidate& one) { return std::pair(one.cost, one.time); });

  Choice choice{.study = {{"format", 1},
                          {"name", loaded.scenario.name},
                          {"job", lead.name},
                          {"currency", loaded.currency},
                          {"smallest", choosing.smallest},
                          {"verdict", verdict_figures(verdict)}},
                .inputs = loaded.inputs};
  const std::vector<MeasuredError> errors = measured_errors(lead.workload->kind().evidence);
  const double error = errors.empty() || loaded.calibration == "none" ? 0 : errors.front().left_out;
  add_front(choice, candidates, lead, error, choosing.smallest);
  choice.study.push_back({"warnings", choice_warnings(loaded, candidates)});
  return choice;
}

}  // namespace clustersim
