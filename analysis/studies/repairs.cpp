#include "analysis/studies/repairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "analysis/studies/repair_candidates.h"

namespace clustersim {
namespace {

using RepairSet = std::set<std::size_t>;  // places among the candidates

RepairSet with_all(RepairSet set, const RepairSet& more) {
  set.insert(more.begin(), more.end());
  return set;
}

RepairSet without_any(RepairSet set, const RepairSet& fewer) {
  std::erase_if(set, [&](std::size_t one) { return fewer.contains(one); });
  return set;
}

// Nothing when the change keeps a job from running as it did.
std::optional<StudiedScenario> run_if_harmless(const StudiedScenario& before,
                                               const std::function<void(Scenario&)>& change) {
  try {
    std::optional<StudiedScenario> after = run_changed(before, [&](Scenario& scenario) {
      change(scenario);
      return true;
    });
    for (std::size_t i = 0; after && i < before.result.by_job.size(); ++i) {
      if (before.result.by_job[i].achieved.failing.empty() && !after->result.by_job[i].achieved.failing.empty())
        return std::nullopt;
    }
    return after;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Figures repair_row(RepairKind kind, const std::string& change, const Result& without, const Result& with,
                   const std::string& job, double gain_alone) {
  Figure alone = figure("gain_alone", gain_alone);
  alone.metric.unit = Unit::share;
  return {figure("kind", name_of(kind)),
          {"change", change},
          {"gain", gain_between(without, with, job), {Unit::share}},
          std::move(alone),
          {"job_gains", gains_by_job(without, with)}};
}

// One fault can hide another, as two slow links of a ring do. So it makes all the repairs that may help, and then takes
// back those that are not missed.
class RepairSearch {
 public:
  RepairSearch(const StudiedScenario& given, const std::string& job)
      : given_(given), job_(job), candidates_(repair_candidates(given.sized)), runs_{{{}, given}} {}

  Repairs run() {
    using enum RepairKind;
    made_ = with_all(of_kind(degraded_link), of_kind(slow_gpu));
    for (const RepairKind kind : {rank_order, placement, routing}) make_if_faster(of_kind(kind));
    std::vector<RepairSet> needed;
    if (gain({}, made_) >= least_gain) needed = take_back_the_needless();
    if (needed.empty() || !(gain({}, made_) >= least_gain)) return {.repaired = given_};

    std::ranges::stable_sort(needed, std::greater(), [&](const RepairSet& one) { return gain_beside_others(one); });
    Repairs repairs{.repaired = *run_with(made_), .gain = gain({}, made_), .greatest = kind_of(needed.front())};
    repairs.rows.reserve(needed.size());
    for (const RepairSet& one : needed) repairs.rows.push_back(row_of(one));
    return repairs;
  }

 private:
  RepairSet of_kind(RepairKind kind) const {
    RepairSet set;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (candidates_[i].kind == kind) set.insert(i);
    }
    return set;
  }
  RepairKind kind_of(const RepairSet& set) const { return candidates_[*set.begin()].kind; }

  // Null when it does not run.
  const StudiedScenario* run_with(const RepairSet& set) {
    const auto [known, is_new] = runs_.try_emplace(set);
    std::optional<StudiedScenario>& studied = known->second;
    if (is_new) {
      studied = run_if_harmless(given_, [&](Scenario& scenario) {
        for (const std::size_t one : set) candidates_[one].apply(scenario);
      });
    }
    return studied ? &*studied : nullptr;
  }

  // NaN when either does not run.
  double gain(const RepairSet& from, const RepairSet& to) {
    const StudiedScenario* before = run_with(from);
    const StudiedScenario* after = run_with(to);
    return before != nullptr && after != nullptr ? gain_between(before->result, after->result, job_) : not_known;
  }

  // Infinite when the others do not run without it.
  double gain_beside_others(const RepairSet& set) {
    const double found = gain(without_any(made_, set), made_);
    return std::isnan(found) ? INFINITY : found;
  }

  // A setting may have been chosen well. Where all together do harm, some of them may still help.
  void make_if_faster(const RepairSet& settings) {
    constexpr std::size_t most_tried_singly = 12;
    const double together = gain(made_, with_all(made_, settings));
    if (together >= least_gain) made_ = with_all(made_, settings);
    if (together > -least_gain || settings.size() > most_tried_singly) return;
    for (const std::size_t one : settings) {
      if (gain(made_, with_all(made_, {one})) >= least_gain) made_.insert(one);
    }
  }

  // By halves, so that one bad link among hundreds is soon found. What is not split by the last trial stays together.
  std::vector<RepairSet> take_back_the_needless() {
    constexpr std::size_t most_trials = 48;
    std::map<RepairKind, RepairSet> by_kind;
    for (const std::size_t one : made_) by_kind[candidates_[one].kind].insert(one);
    std::deque<RepairSet> open;
    for (const auto& [kind, set] : by_kind) open.push_front(set);
    std::vector<RepairSet> needed;
    for (; !open.empty(); open.pop_front()) {
      const RepairSet set = open.front();
      if (gain_beside_others(set) < least_gain) {
        made_ = without_any(made_, set);
      } else if (set.size() == 1 || runs_.size() + open.size() >= most_trials) {
        needed.push_back(set);
      } else {
        // The later half goes first, so that a stream's own key is named rather than the same key of its templates.
        const auto middle = std::next(set.begin(), std::ssize(set) / 2);
        open.emplace_back(middle, set.end());
        open.emplace_back(set.begin(), middle);
      }
    }
    // Some were needed only beside others that have gone since.
    std::erase_if(needed, [&](const RepairSet& set) {
      if (gain_beside_others(set) >= least_gain) return false;
      made_ = without_any(made_, set);
      return true;
    });
    return needed;
  }

  Figures row_of(const RepairSet& set) {
    std::string change;
    for (const std::size_t one : set) change += (change.empty() ? "" : "; ") + candidates_[one].change;
    const StudiedScenario* without = run_with(without_any(made_, set));
    return repair_row(kind_of(set), change, (without != nullptr ? *without : given_).result, run_with(made_)->result,
                      job_, gain({}, set));
  }

  const StudiedScenario& given_;
  const std::string& job_;
  std::vector<Repair> candidates_;
  std::map<RepairSet, std::optional<StudiedScenario>> runs_;
  RepairSet made_;
};

std::optional<Figures> layout_repair(const StudiedScenario& repaired, std::size_t place, const WorkloadPtr& better,
                                     const std::string& job, bool alone) {
  const auto after = run_if_harmless(repaired, [&](Scenario& scenario) { scenario.jobs[place].workload = better; });
  const double gain = after ? gain_between(repaired.result, after->result, job) : not_known;
  if (!after || !(gain >= least_gain)) return std::nullopt;
  const auto layout_in = [&](const Result& result) {
    return better->describe(std::get<Figures>(result.jobs[place].value)).layout;
  };
  const std::string change =
      fmt::format("for '{}', use the layout {} in place of {}; 'clustersim tune' may find a better one",
                  repaired.open.jobs[place].name, layout_in(after->result), layout_in(repaired.result));
  return repair_row(RepairKind::layout, change, repaired.result, after->result, job, alone ? gain : not_known);
}

WorkloadPtr better_layout(const Scenario& setting, const Job& job) {
  try {
    return job.workload->with_better_layout(setting, job);
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

Repairs find_repairs(const StudiedScenario& given, const std::string& job) {
  constexpr int most_searches = 4;
  Repairs repairs = RepairSearch(given, job).run();
  const StudiedScenario& repaired = repairs.repaired;
  int searches = 0;
  for (std::size_t i = 0; i < repaired.open.jobs.size() && searches < most_searches; ++i) {
    const Job& own = repaired.open.jobs[i];
    const bool counts = (job.empty() || own.name == job) && repaired.result.by_job[i].outcome.figures;
    const WorkloadPtr better = counts ? better_layout(repaired.sized, own) : nullptr;
    if (!better) continue;
    ++searches;
    if (auto row = layout_repair(repaired, i, better, job, !repairs.greatest)) repairs.rows.push_back(std::move(*row));
  }
  return repairs;
}

}  // namespace clustersim
