#include "workloads/kinds/training/search/layouts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/kinds/training/search/candidates.h"
#include "workloads/kinds/training/search/contention.h"
#include "workloads/kinds/training/step.h"
#include "workloads/sizing/alone.h"
#include "workloads/steps/critical_path.h"

namespace clustersim {
namespace {

// The search is exact while that is cheap. It then passes over what could gain less than `tolerance`, and at last stops
// and reports its gap. Efforts are about seconds of CPU, but the same on every machine.
constexpr Seconds exact_effort{0.25}, most_effort{10};
constexpr double tolerance = 0.01;
constexpr int least_trials = 4;

// Branch and bound. A layout whose bound comes up is sketched, and one whose sketch comes up is simulated.
class LayoutSearcher {
 public:
  LayoutSearcher(const Scenario& setting, const Job& job, const LayoutSearch& search, const TrainingSite& site,
                 Admission& admission, const Placement& placement)
      : setting_(setting),
        job_(job),
        top_(search.top),
        most_trials_(search.trials),
        gpu_(site.cluster.gpu(std::ranges::min(site.gpus, {}, [&](GpuId id) { return site.cluster.gpu(id).memory; }))),
        usable_(setting.simulation.usable(gpu_.memory)),
        space_(workload_as<TrainingWorkload>(job), search.kept, domain_size(site)),
        placements_(site, admission, placement),
        times_(site.cluster, site.collectives),
        candidates_(space_, placements_, times_, gpu_, usable_),
        contention_(domain_size(site)) {}

  std::optional<Seconds> least_bound() {
    const std::optional<LayoutCandidate> first = candidates_.next();
    return first ? std::optional(first->time) : std::nullopt;
  }

  LayoutRanking run() {
    while (best_.empty() || may_simulate()) {
      const std::vector<Sketch> round = next_round();
      if (round.empty()) break;
      run_on_cores(round.size(), [&](std::size_t i) { return simulate_sketch(round[i]); });
      reorder_sketches();
    }
    if (best_.empty()) return without_a_fit();

    LayoutRanking ranking{.trials = trials_, .record = record_of_search(gap())};
    for (std::size_t i = 0; i < std::min(best_.size(), top_); ++i) {
      ranking.layouts.push_back({space_.job_with(best_[i].choice), std::move(best_[i].outcome)});
    }
    return ranking;
  }

 private:
  struct Sketch {
    LayoutChoice choice;
    Seconds time;  // that it cannot beat
    Seconds trial_effort;
  };
  struct Simulated {
    LayoutChoice choice;
    Seconds time;
    Outcome outcome;
  };

  static int domain_size(const TrainingSite& site) {
    const auto domain = [&](GpuId gpu) { return site.cluster.nodes()[site.cluster.node_of(gpu)].domain; };
    return static_cast<int>(std::ranges::count(site.gpus, domain(site.gpus.front()), domain));
  }

  Seconds effort() const { return effort_ + candidates_.effort() + times_.effort(); }
  bool may_sketch() const { return most_trials_ || effort() < most_effort; }
  bool may_simulate() const { return most_trials_ ? trials_ < *most_trials_ : may_sketch() || trials_ < least_trials; }
  bool is_exact() const { return most_trials_ || effort() < exact_effort; }
  // What a layout must promise, to be worth more work when another takes `time`.
  Seconds to_beat(Seconds time) const { return is_exact() ? time : time / (1 + tolerance); }
  Seconds expected(const LayoutChoice& choice, Seconds least) const { return least * contention_.slowdown_of(choice); }
  Seconds last_of_ranking() const { return best_.size() < top_ ? Seconds{INFINITY} : best_[top_ - 1].time; }

  auto best_of_split(const LayoutChoice& choice) {
    return std::ranges::find(best_, choice.split(), [](const Simulated& one) { return one.choice.split(); });
  }

  // Whether a layout that takes at least `least` is too unlikely to enter the ranking.
  bool passes_over(const LayoutChoice& choice, Seconds least) {
    const Seconds time = is_exact() ? least : expected(choice, least);
    const auto rival = best_of_split(choice);
    if (time < to_beat(last_of_ranking()) && (rival == best_.end() || time < to_beat(rival->time))) return false;
    passed_over_ = std::min(passed_over_, time);
    return true;
  }

  void sketch(const LayoutChoice& choice) {
    const TrainingWorkload job = space_.job_with(choice);
    const TrainingSite site = placements_.of(job).value();
    try {
      const Program program = sketched_program(job, site, times_);
      const Seconds time =
          critical_path(program, site.cluster.capacities()).least / static_cast<double>(space_.global_batch(choice));
      const Seconds writing = Seconds{1e-7} * static_cast<double>(program.ops.size() + 20 * program.tasks.size());
      effort_ += writing + Seconds{5e-7} * job.gpus;
      // A trial builds the cluster and plans every group anew, and hashed paths make all of it dearer.
      const double hashed = site.cluster.spec().fabric.routing_used() == Routing::ecmp ? 3 : 1;
      sketches_.emplace(expected(choice, time),
                        Sketch{choice, time, (6 * writing + Seconds{2e-5} * site.cluster.gpu_count()) * hashed});
    } catch (const InputError& error) {
      refuse(error.under({"jobs", job_.name}));
    }
  }

  // Until no layout that is left could be clearly faster than the first of the sketches. Once that has taken as long as
  // several trials, one is worth more: it may rule many layouts out.
  void sketch_more() {
    constexpr double trials_worth = 4;
    for (const Seconds start = effort();;) {
      while (!sketches_.empty() && passes_over(first_sketch().choice, first_sketch().time)) {
        sketches_.erase(sketches_.begin());
      }
      if (!sketches_.empty() && !most_trials_ && effort() - start > trials_worth * first_sketch().trial_effort) return;
      if (!may_sketch() && !(sketches_.empty() && best_.empty())) return;
      const Seconds first = sketches_.empty() ? Seconds{INFINITY} : sketches_.begin()->first;
      const auto next = candidates_.next(to_beat(std::min(first, last_of_ranking())));
      if (!next) return;
      if (!passes_over(next->choice, next->time)) sketch(next->choice);
    }
  }

  const Sketch& first_sketch() const { return sketches_.begin()->second; }

  void reorder_sketches() {
    std::multimap<Seconds, Sketch> reordered;
    for (const auto& [old, sketch] : sketches_) reordered.emplace(expected(sketch.choice, sketch.time), sketch);
    sketches_ = std::move(reordered);
  }

  // Its size does not depend on the cores, so that the search goes the same way on any machine. It grows with the
  // trials so far, since the first usually settles the matter.
  std::vector<Sketch> next_round() {
    const int size = std::clamp(std::min(trials_ / 8, most_trials_.value_or(trials_ + 8) - trials_), 1, 8);
    std::vector<Sketch> round;
    while (std::ssize(round) < size) {
      sketch_more();
      if (sketches_.empty()) break;
      round.push_back(sketches_.extract(sketches_.begin()).mapped());
    }
    return round;
  }

  Delivery simulate_sketch(const Sketch& sketch) {
    try {
      return [this, sketch, step = trial_step(setting_, with_workload(job_, space_.job_with(sketch.choice)), true)] {
        ++trials_;
        effort_ += sketch.trial_effort;
        const Seconds time = 1 / training_results(step).speed.value().samples;
        contention_.add(sketch.choice, time / sketch.time);
        record({sketch.choice, time, step});
      };
    } catch (const InputError& error) {
      return [this, error] { refuse(error); };
    }
  }

  // What stops this many layouts, with none running, is taken to stop them all.
  void refuse(const InputError& error) {
    constexpr int most_refusals = 512;
    refusal_ = error;
    if (++refusals_ > most_refusals && best_.empty()) throw InputError(error);
  }

  void record(Simulated simulated) {
    if (const auto rival = best_of_split(simulated.choice); rival != best_.end()) {
      if (rival->time <= simulated.time) return;
      best_.erase(rival);
    }
    const auto place = std::ranges::upper_bound(best_, simulated.time, {}, &Simulated::time);
    best_.insert(place, std::move(simulated));
  }

  // To a tenth of a percent.
  double gap() {
    const Seconds best = best_.front().time;
    Seconds untried = std::min(best, passed_over_);
    if (!sketches_.empty()) untried = std::min(untried, sketches_.begin()->first);
    untried = std::min(untried, candidates_.least_left());
    return std::round(1000 * (best / untried - 1)) / 1000;
  }

  SearchRecord record_of_search(double gap) { return {space_.job().gpus, !candidates_.can_use_all_gpus(), gap}; }

  LayoutRanking without_a_fit() {
    if (refusal_) throw InputError(*refusal_);
    const int gpus = space_.job().gpus;
    const auto leanest = candidates_.leanest();
    if ((!leanest || leanest->second <= usable_) && candidates_.refusal()) {
      throw candidates_.refusal()->under({"jobs", job_.name});
    }
    if (!leanest) {
      throw InputError(fmt::format("no layout divides the model and the batch over {} GPUs. Make the batch a multiple "
                                   "of that number, or change 'gpus'",
                                   gpus),
                       {"jobs", job_.name, "gpus"});
    }
    const auto& [choice, need] = *leanest;
    const TrainingWorkload lean = space_.job_with(choice);
    if (setting_.simulation.memory_check == MemoryCheck::warn) {
      return {.layouts = {{lean, trial_step(setting_, with_workload(job_, lean))}},
              .trials = 1,
              .record = record_of_search(0)};
    }
    throw InputError(
        fmt::format("the model does not fit on {} x {} in any layout: the leanest needs {} on a GPU, which "
                    "is {} more than it can use. Use more or larger GPUs, {}",
                    gpus, gpu_.name, human(need), human(need - usable_),
                    lean.finetune == Finetune::full ? "'offload', or 'finetune: lora'" : "or 'offload'"),
        {"jobs", job_.name, "gpus"});
  }

  const Scenario& setting_;
  const Job& job_;
  std::size_t top_;
  std::optional<int> most_trials_;
  const Gpu& gpu_;
  Bytes usable_;
  LayoutSpace space_;
  LayoutPlacements placements_;
  GroupTimes times_;
  LayoutCandidates candidates_;
  KnownContention contention_;
  std::multimap<Seconds, Sketch> sketches_;  // by expected time
  Seconds passed_over_{INFINITY};            // the least time that any such layout promised
  std::vector<Simulated> best_;              // fastest first
  int trials_ = 0, refusals_ = 0;
  Seconds effort_;
  std::optional<InputError> refusal_;
};

template <class Answer>
Answer ask_searcher(const Scenario& setting, const Job& job, const LayoutSearch& search,
                    Answer (LayoutSearcher::*question)()) {
  GpusOnly holder;
  holder.gpus = workload_as<TrainingWorkload>(job).gpus;
  const Scenario alone = alone_in(setting, with_workload(job, holder));
  check(alone);
  const Cluster cluster(alone.cluster, alone.seed);
  Admission admission(cluster, alone.simulation, Allocator(cluster, 0));

  // As the scheduler does: the first node group of whole GPUs that suits the job, or else any GPUs.
  std::vector<Placement> placements;
  const auto add_groups = [&](bool whole) {
    if (job.placement.group || !job.placement.node_ids.empty() || alone.cluster.nodes.size() == 1) return;
    for (const auto& [name, group] : alone.cluster.nodes) {
      if (group.has_whole_gpus() == whole) placements.emplace_back(job.placement).group = name;
    }
  };
  add_groups(true);
  placements.push_back(job.placement);
  add_groups(false);
  std::optional<InputError> refusal;
  for (const Placement& placement : placements) {
    const std::vector<GpuId> gpus = packed_gpus(admission, placement, holder.gpus);
    if (std::ssize(gpus) < holder.gpus) continue;
    try {
      LayoutSearcher searcher(setting, job, search, {cluster, alone.collectives, gpus}, admission, placement);
      return (searcher.*question)();
    } catch (const InputError& error) {
      if (!refusal) refusal = error;
    }
  }
  throw refusal.value_or(
      InputError("a layout can be searched for only on nodes that each take an equal part of the job",
                 {"jobs", job.name, "placement"}));
}

// A job that spans unlike GPUs goes at the pace of the slowest, so it may be faster within one node group.
std::vector<Job> within_each_group(const Scenario& setting, const Job& job, const LayoutSearch& search) {
  const auto& groups = setting.cluster.nodes;
  const auto is_like_first = [&](const auto& group) {
    return group.value.server.gpu.name == groups.front().value.server.gpu.name;
  };
  if (job.placement.group || !job.placement.node_ids.empty() || std::ranges::count(search.kept, "gpus") > 0 ||
      std::ranges::all_of(groups, is_like_first)) {
    return {};
  }
  std::vector<Job> jobs;
  TrainingWorkload smaller = workload_as<TrainingWorkload>(job);
  const int most = smaller.gpus;
  for (const auto& [name, group] : groups) {
    if (!group.has_whole_gpus()) continue;
    smaller.gpus = group.count * group.server.gpus;
    if (smaller.gpus == 0 || smaller.gpus >= most) return {};
    jobs.push_back(with_workload(job, smaller));
  }
  return jobs;
}

// The answers for the job and for each node group. Throws the first refusal if there is none.
template <class Answer>
std::vector<Answer> ask_for_each_group(const Scenario& setting, const Job& job, const LayoutSearch& search,
                                       Answer (LayoutSearcher::*question)()) {
  std::vector<Job> jobs = within_each_group(setting, job, search);
  jobs.insert(jobs.begin(), job);
  std::vector<Answer> answers;
  std::optional<InputError> refusal;
  for (const Job& one : jobs) {
    try {
      answers.push_back(ask_searcher(setting, one, search, question));
    } catch (const InputError& error) {
      if (!refusal) refusal = error;
    }
  }
  if (answers.empty()) throw InputError(refusal.value());
  return answers;
}

}  // namespace

std::vector<std::string> kept_keys(const TrainingWorkload& job) {
  std::vector<std::string> kept;
  if (!job.open.parallel) return kept;
  if (!job.open.gpus) kept.emplace_back("gpus");
  if (!job.open.micro_batch) kept.emplace_back("micro_batch");
  if (!job.open.zero || job.shard_group) kept.emplace_back("zero");
  if (!job.open.recompute) kept.emplace_back("recompute");
  return kept;
}

LayoutRanking rank_layouts(const Scenario& setting, const Job& job, const LayoutSearch& search) {
  const auto speed = [](const LayoutRanking& ranking) {
    const auto& [layout, outcome] = ranking.layouts.front();
    return training_results(outcome).speed.value().samples;
  };
  const std::vector<LayoutRanking> rankings = ask_for_each_group(setting, job, search, &LayoutSearcher::run);
  LayoutRanking best = *std::ranges::max_element(rankings, {}, speed);
  best.record.gpus = workload_as<TrainingWorkload>(job).gpus;
  return best;
}

std::optional<Seconds> least_sample_time(const Scenario& setting, const Job& job, const LayoutSearch& search) {
  return std::ranges::min(ask_for_each_group(setting, job, search, &LayoutSearcher::least_bound));
}

Outcome trial_step(const Scenario& setting, const Job& job, bool rough) {
  TrainingWorkload step = workload_as<TrainingWorkload>(job);
  step.steps = 1;
  step.tokens = step.samples = std::nullopt;
  step.slow_gpus.clear();
  step.jitter = 0;
  step.checkpoint.reset();
  step.load_from.reset();
  Scenario alone = alone_in(setting, with_workload(job, std::move(step)));
  alone.jobs.front().time_limit.reset();
  alone.simulation.until.reset();
  alone.simulation.warm_up = {};
  alone.simulation.replicas_apart = !rough;
  if (!rough) alone.simulation.hashings = setting.simulation.hashings;
  return run_alone(alone);
}

}  // namespace clustersim
