// A verdict in figures and in words.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/verdict/verdict.h"
#include "workloads/operations/site/finance.h"

namespace clustersim {
namespace {

using Row = Verdict::Row;

std::string priced(Money amount, const Contender& design) { return human(amount.value) + ' ' + design.currency; }

bool renting_wins(const Contender& design) { return design.rent_present_value < design.cost.all(); }

std::string headline_of(const Verdict& verdict) {
  const Row* best = verdict.best();
  if (best == nullptr) {
    const auto all_are = [&](std::string_view status) {
      return std::ranges::all_of(verdict.rows, [&](const Row& row) {
        return row.design.objection->status == status || row.design.objection->status == "infeasible";
      });
    };
    if (all_are("infeasible")) return "No design runs the workload within the targets and limits.";
    if (all_are("not-comparable")) return "These designs are not comparable, so none is ranked.";
    return all_are("unpriced") ? "No design has a known cost, so none is ranked."
                               : "No design runs the workload within the targets and limits.";
  }
  const Contender& design = best->design;
  const char* verb = design.capital > Money{} ? "Buy" : "Keep";
  const std::string lead = verdict.too_close_to_call ? "Too close to call. " : "";
  const bool cheaper = std::ranges::any_of(
      verdict.rows, [&](const Row& row) { return row.close && row.design.cost.all() > design.cost.all(); });
  const std::string which = (cheaper ? "the cheaper: " : "") + design.name;
  if (renting_wins(design)) return fmt::format("{}Renting is cheaper than owning. To own, take {}.", lead, which);
  return fmt::format("{}{} {}.", lead, verb, which);
}

std::string cost_sentence(const Contender& design) {
  const std::string discounted = design.discount_rate > 0
                                     ? fmt::format(" (a present value of {} at {} a year)",
                                                   priced(design.cost.all(), design), percent(design.discount_rate))
                                     : "";
  // `choose` names a design for its hardware.
  const bool named = design.hardware.find(" owned") == std::string::npos &&
                     design.name.starts_with(design.hardware.substr(0, design.hardware.find(" x ") + 3));
  const std::string what = named ? "has " + counted(std::llround(design.gpus), "GPU") : "is " + design.hardware;
  return fmt::format("It {}, and costs {} to buy and {} in total over {} at {} use{}.", what,
                     design.capital > Money{} ? priced(design.capital, design) : "nothing",
                     priced(design.total, design), years_in_words(design.life), percent(design.utilization),
                     discounted);
}

std::string limits_sentence(const DesignLimits& limits, const Contender& design) {
  const std::string kept = listed({limits.budget ? "the budget of " + priced(*limits.budget, design) : "",
                                   limits.power ? "a draw of " + human(*limits.power) : "",
                                   limits.training_time ? "the deadline of " + human(*limits.training_time) : "",
                                   limits.wait ? "waits of " + human(*limits.wait) : ""});
  return kept.empty() ? "" : "It keeps within " + kept + '.';
}

std::string basis_of(const Verdict& verdict) {
  const Merit& merit = *verdict.merit;
  if (merit.by_cost_alone()) return "the lowest total cost that keeps to the targets and limits";
  if (merit.mixed()) return "the most training for its total cost, once services and queues have their GPUs";
  const std::vector<JobStanding>& jobs = verdict.best()->design.standing.jobs;
  if (merit.judged().size() > 1) return "the most speed for its total cost, over all jobs alike";
  const JobStanding& job = jobs[merit.judged().front()];
  return fmt::format(
      job.role == JobRole::queue
          ? fmt::runtime("the shortest time from submission to the end of a job of '{}', for its total cost")
          : fmt::runtime("the most speed of '{}' for its total cost"),
      job.name);
}

std::string rival_sentence(const Verdict& verdict) {
  const Row* rival = verdict.runner_up();
  if (rival == nullptr) return "No other design is ranked.";
  const double gap = verdict.merit->by_cost_alone() ? 1 / rival->value - 1 : rival->value - 1;
  const char* than = gap > 0 ? "more" : "less";
  const std::string predicted =
      std::abs(gap) < 5e-4 ? "is predicted to be level with it"
      : verdict.merit->by_cost_alone()
          ? fmt::format("costs {} {}", percent(std::abs(gap)), than)
          : fmt::format("is predicted to do {} {} for the money", percent(std::abs(gap)), than);
  return fmt::format("{} {}{}.", rival->design.name, predicted,
                     rival->close ? ", but the model's error could reverse their order" : "");
}

// Where the best for the money is small and slow, the reader should know what more money would do.
std::string fastest_sentence(const Verdict& verdict) {
  const Row& fastest =
      *std::ranges::max_element(verdict.rows, {}, [](const Row& row) { return std::isnan(row.speed) ? 0 : row.speed; });
  if (!(fastest.speed > 1.25)) return "";
  return fmt::format("The fastest is {}, with {} times the speed for {} times the total cost.", fastest.design.name,
                     human(fastest.speed), human(fastest.design.cost.all() / verdict.best()->design.cost.all()));
}

// One design that reproduces a log's waits is taken to be the cluster that wrote it, and vouches for the others.
std::string unconfirmed_sentence(const Verdict& verdict) {
  const Contender& best = verdict.best()->design;
  for (const JobStanding& job : best.standing.jobs) {
    const auto confirms = [&](const Row& row) {
      return std::ranges::any_of(row.design.standing.jobs, [&](const JobStanding& own) {
        return own.work == job.work && own.unconfirmed.empty();
      });
    };
    if (std::ranges::any_of(verdict.rows, confirms)) continue;
    return fmt::format(
        "No design reproduces the recorded waits of '{}': on {} it has {}. Do not extrapolate from these waits unless "
        "a replay on the cluster that wrote the log agrees with it.",
        job.name, best.name, job.unconfirmed);
  }
  return "";
}

std::string fixed_durations_sentence(const Verdict& verdict) {
  const auto is_fixed = [&](std::size_t job) { return verdict.best()->design.standing.jobs[job].time_exponent == 0; };
  if (std::ranges::none_of(verdict.merit->judged(), is_fixed)) return "";
  return std::ranges::any_of(verdict.rows, [](const Row& row) { return row.design.has_speed; })
             ? "Some of the work has fixed durations, and runs at each node group's 'speed', which is taken as exact."
             : "Some of the work has fixed durations, so faster GPUs get no credit for it.";
}

std::vector<std::string> sentences_of(const Verdict& verdict) {
  std::vector<std::string> sentences;
  if (const Row* best = verdict.best()) {
    const Contender& design = best->design;
    const std::string unconfirmed = unconfirmed_sentence(verdict);
    sentences = {cost_sentence(design), limits_sentence(verdict.criteria.limits, design),
                 fmt::format("Best means {}.", basis_of(verdict)), rival_sentence(verdict), unconfirmed};
    if (verdict.runner_up() != nullptr && unconfirmed.empty())
      sentences.push_back(fmt::format("At these prices, the chance that {} really is best is {}.", design.name,
                                      chance_in_words(best->chance)));
    if (verdict.in_time <= 0.99)
      sentences.push_back(fmt::format("Its chance of meeting the deadline is {}.", chance_in_words(verdict.in_time)));
    sentences.push_back(fastest_sentence(verdict));
    if (renting_wins(design))
      sentences.push_back(fmt::format("Renting the same GPU time costs {}.", priced(design.rent_total, design)));
    sentences.push_back(fixed_durations_sentence(verdict));
    if (design.evidence == "unmeasured") sentences.emplace_back("No measurement checks a part of its speed.");
  }
  for (const Row& row : verdict.rows) {
    const std::optional<Objection>& objection = row.design.objection;
    if (objection && objection->status == "not-comparable")
      sentences.push_back(fmt::format("{} is not ranked: {}.", row.design.name, objection->reason));
  }
  std::erase(sentences, "");
  return sentences;
}

// What the ranking assumes, where a reader might not expect it.
std::vector<std::string> notes_of(const Verdict& verdict) {
  const Row* best = verdict.best();
  if (best == nullptr) return {};
  std::vector<std::string> notes;
  const bool mixed = verdict.merit->mixed();
  if (mixed) notes.emplace_back("'Trains in' is for all the training, on the GPUs that services and queues leave.");
  if (!best->design.standing.utilization) {
    notes.emplace_back(mixed ? "Totals are for keeping those GPUs training, so they differ from each run's own."
                             : "Totals are at each run's own use of its GPUs, unless site.utilization is set.");
  }
  for (const JobStanding& job : best->design.standing.jobs) {
    const Seconds noticeable = job.role == JobRole::queue && mixed ? one_hour : Seconds{};
    if ((job.role == JobRole::demand || noticeable > Seconds{}) && job.wait > noticeable) {
      notes.push_back(
          fmt::format("In the run on {}, '{}' waited up to {} for GPUs. The verdict assumes that it gets them before "
                      "training does.",
                      best->design.name, job.name, human(*job.wait)));
    }
  }
  return notes;
}

Figures ranking_row(const Row& row) {
  const Contender& design = row.design;
  const bool ran = !design.currency.empty();
  const Objection objection = design.objection.value_or(Objection{"ok", ""});
  Metrics metrics;
  metrics.add("design", design.name, "");
  metrics.add("hardware", when(!design.hardware.empty(), design.hardware), "");
  metrics.add("status", objection.status, "");
  metrics.add("reason", when(!objection.reason.empty(), objection.reason), "");
  metrics.add("capital", when(ran, design.capital), "");
  metrics.add("total_cost", when(ran, design.total), "");
  metrics.add("present_value", when(ran, design.cost.all()), "");
  metrics.add("time_s", row.time, "");
  metrics.add("training_gpus", row.gpus_for_training, "");
  metrics.add("speed", row.speed, "");
  metrics.add("value", row.value, "");
  metrics.add("probability", when(!design.objection, row.chance), "", Unit::share);
  metrics.add("evidence", when(!design.evidence.empty(), design.evidence), "");
  return metrics.take();
}

Figures cash_flow_of(const Contender& design) {
  Metrics metrics;
  report_cash_flow(metrics, design.terms(), design.capital,
                   (design.total - design.capital + design.resale) / design.life, design.resale,
                   design.rent_total / design.life);
  return metrics.take();
}

Figures flip_row(const Flip& flip) {
  return {{"what", flip.what},
          {"design", flip.design},
          {"change", flip.change},
          figure("winner", when(!flip.winner.empty(), flip.winner)),
          {"text", flip.text}};
}

}  // namespace

// The draws cannot tell certainty from a chance in a hundred.
std::string chance_in_words(double chance) {
  if (chance > 0.99) return "over 99%";
  return chance < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * chance);
}

Figures verdict_figures(const Verdict& verdict) {
  const Row* best = verdict.best();
  const Row* runner_up = verdict.runner_up();
  const Contender design = best != nullptr ? best->design : Contender{};
  const auto of_best = [&](std::string_view key, const auto& value) {
    return figure(key, when(best != nullptr, value));
  };
  const std::string headline = headline_of(verdict);
  const std::vector<std::string> sentences = sentences_of(verdict);
  std::vector<Figures> ranking(verdict.rows.size());
  std::ranges::transform(verdict.rows, ranking.begin(), ranking_row);
  std::vector<Figures> flips(verdict.flips.size());
  std::ranges::transform(verdict.flips, flips.begin(), flip_row);
  const Figures renting{figure("total_cost", design.rent_total), figure("present_value", design.rent_present_value),
                        figure("value", design.cost.all() / design.rent_present_value)};
  return {of_best("best", design.name),
          of_best("probability", best != nullptr ? best->chance : 0),
          {"too_close_to_call", verdict.too_close_to_call},
          {"flips", std::move(flips)},
          {"text", fmt::format("{}{}{}", headline, sentences.empty() ? "" : " ", fmt::join(sentences, " "))},
          {"headline", headline},
          {"notes", notes_of(verdict)},
          figure("runner_up", when(runner_up != nullptr, runner_up != nullptr ? runner_up->design.name : "")),
          of_best("basis", std::string(best != nullptr && verdict.merit->by_cost_alone() ? "cost" : "value")),
          of_best("time_heading", best != nullptr ? verdict.merit->time_heading() : ""),
          of_best("currency", design.currency),
          of_best("capital", design.capital),
          of_best("total_cost", design.total),
          of_best("life_s", design.life),
          {"discount_rate", of_best("", design.discount_rate).value, {Unit::share}},
          {"utilization", of_best("", design.utilization).value, {Unit::share}},
          best != nullptr ? cash_flow_of(design).front() : Figure{"cash_flow"},
          figure("renting", when(design.rent_total > Money{}, renting)),
          {"ranking", std::move(ranking)}};
}

}  // namespace clustersim
