#include "workloads/kinds/training/search/layouts.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/kinds/training/memory.h"
#include "workloads/kinds/training/search/layout_space.h"
#include "workloads/kinds/training/search/placed_bounds.h"
#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

// A trial's cost grows with the GPUs, and with its passes: each micro-batch through each chunk of the pipeline.
constexpr int least_trials = 32;
constexpr double most_passes_in_search = 2e6;

// Branch and bound. Layouts are compared by their time for one sample, since `batch_per_replica` lets the batch vary.
class LayoutSearcher {
 public:
  LayoutSearcher(const Scenario& setting, const Job& job, const LayoutSearch& search, const TrainingSite& site,
                 Admission& admission, const Placement& placement)
      : setting_(setting),
        job_(job),
        top_(search.top),
        most_trials_(search.trials.value_or(std::clamp(131'072 / site.cluster.gpu_count(), least_trials, 512))),
        passes_left_(search.trials ? std::numeric_limits<double>::infinity() : most_passes_in_search),
        gpu_(site.cluster.gpu(std::ranges::min(site.gpus, {}, [&](GpuId id) { return site.cluster.gpu(id).memory; }))),
        usable_(setting.simulation.usable(gpu_.memory)),
        space_(workload_as<TrainingWorkload>(job), search.kept, domain_size(site)),
        bounds_(site, admission, placement) {
    for (const LayoutChoice& family : space_.families()) enqueue(family, true);
  }

  std::optional<Seconds> least_bound() {
    const std::optional<Candidate> first = next_candidate();
    return first ? std::optional(first->bound) : std::nullopt;
  }

  LayoutRanking run() {
    while ((trials_ < most_trials_ && (passes_left_ > 0 || trials_ < least_trials)) || best_.empty()) {
      const std::vector<LayoutChoice> round = next_round();
      if (round.empty()) break;
      run_on_cores(round.size(), [&](std::size_t i) { return simulate_choice(round[i]); });
      trials_ += static_cast<int>(round.size());
      for (const LayoutChoice& choice : round) passes_left_ -= passes_in(choice);
    }
    if (best_.empty()) return without_a_fit();

    LayoutRanking ranking{.trials = trials_};
    if (const std::optional<Candidate> untried = next_candidate()) {
      ranking.gap = std::max(0.0, best_.front().time / untried->bound - 1);
    }
    for (std::size_t i = 0; i < std::min(best_.size(), top_); ++i) {
      ranking.layouts.push_back({space_.job_with(best_[i].choice), std::move(best_[i].outcome)});
    }
    return ranking;
  }

 private:
  struct Candidate {
    LayoutChoice choice;
    Seconds bound;
    bool is_family;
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

  double passes_in(const LayoutChoice& choice) const {
    const Layout layout = layout_of(space_.job_with(choice));
    return static_cast<double>(layout.pipeline.micro_batches) * layout.pipeline.chunks();
  }

  void enqueue(const LayoutChoice& choice, bool is_family) {
    try {
      const TrainingWorkload job = space_.job_with(choice);
      const StepBounds::Bounds bounds = bounds_.of(job);
      const Seconds bound = (is_family ? bounds.work : bounds.step) / static_cast<double>(layout_of(job).global_batch);
      queue_.emplace(bound, Candidate{choice, bound, is_family});
    } catch (const InputError& error) {
      if (!refusal_) refusal_ = error.under({"jobs", job_.name});
    }
  }

  void open_family(const LayoutChoice& family) {
    // ZeRO's buffers can outweigh what it saves.
    LayoutChoice unsharded = space_.leanest(family);
    unsharded.zero = family.zero;
    for (const LayoutChoice& lean : {space_.leanest(family), unsharded}) {
      const Bytes need = memory_of(space_.job_with(lean), gpu_, std::max(usable_, least_need_)).total();
      if (need < least_need_) std::tie(leanest_, least_need_) = std::pair(lean, need);
      if (need > usable_) continue;
      for (const LayoutChoice& member : space_.members(family)) enqueue(member, false);
      return;
    }
  }

  auto best_of_split(const LayoutChoice& choice) {
    return std::ranges::find(best_, choice.split(), [](const Simulated& one) { return one.choice.split(); });
  }

  // The layout that fits and has the lowest bound, of those that could still enter the ranking.
  std::optional<Candidate> next_candidate() {
    while (!queue_.empty() && (best_.size() < top_ || queue_.begin()->first < best_[top_ - 1].time)) {
      Candidate next = queue_.extract(queue_.begin()).mapped();
      const auto rival = best_of_split(next.choice);
      if (rival != best_.end() && rival->time <= next.bound) continue;
      if (next.is_family) {
        open_family(next.choice);
      } else if (memory_of(space_.job_with(next.choice), gpu_, usable_).total() <= usable_) {
        return next;
      } else if (space_.recompute_more(next.choice)) {
        enqueue(next.choice, false);
      }
    }
    return std::nullopt;
  }

  // Its size is fixed, so that the search goes the same way on any machine.
  std::vector<LayoutChoice> next_round() {
    const int size = std::min(8, std::max(1, most_trials_ - trials_));
    std::vector<LayoutChoice> round;
    while (std::ssize(round) < size) {
      const std::optional<Candidate> next = next_candidate();
      if (!next) break;
      round.push_back(next->choice);
    }
    return round;
  }

  Delivery simulate_choice(const LayoutChoice& choice) {
    try {
      return [this, choice, outcome = trial_step(setting_, with_workload(job_, space_.job_with(choice)), true)] {
        record({choice, 1 / training_results(outcome).speed.value().samples, outcome});
      };
    } catch (const InputError& error) {
      return [this, error] {
        refusal_ = error;
        if (best_.empty() && trials_ > most_trials_) throw InputError(error);
      };
    }
  }

  void record(Simulated simulated) {
    if (const auto rival = best_of_split(simulated.choice); rival != best_.end()) {
      if (rival->time <= simulated.time) return;
      best_.erase(rival);
    }
    const auto place = std::ranges::upper_bound(best_, simulated.time, {}, &Simulated::time);
    best_.insert(place, std::move(simulated));
  }

  LayoutRanking without_a_fit() const {
    if (refusal_ && (!leanest_ || trials_ > 0)) throw InputError(*refusal_);
    const int gpus = workload_as<TrainingWorkload>(job_).gpus;
    if (!leanest_) {
      throw InputError(fmt::format("no layout divides the model and the batch over {} GPUs. Make the batch a multiple "
                                   "of that number, or change 'gpus'",
                                   gpus),
                       {"jobs", job_.name, "gpus"});
    }
    const TrainingWorkload lean = space_.job_with(*leanest_);
    if (setting_.simulation.memory_check == MemoryCheck::warn) {
      return {.layouts = {{lean, trial_step(setting_, with_workload(job_, lean))}}, .trials = 1};
    }
    throw InputError(
        fmt::format("the model does not fit on {} x {} in any layout: the leanest needs {} on a GPU, which "
                    "is {} more than it can use. Use more or larger GPUs, {}",
                    gpus, gpu_.name, human(least_need_), human(least_need_ - usable_),
                    lean.finetune == Finetune::full ? "'offload', or 'finetune: lora'" : "or 'offload'"),
        {"jobs", job_.name, "gpus"});
  }

  const Scenario& setting_;
  const Job& job_;
  std::size_t top_;
  int most_trials_;
  double passes_left_;
  const Gpu& gpu_;
  Bytes usable_;
  LayoutSpace space_;
  PlacedBounds bounds_;
  std::multimap<Seconds, Candidate> queue_;
  std::vector<Simulated> best_;  // fastest first
  int trials_ = 0;
  std::optional<LayoutChoice> leanest_;
  Bytes least_need_{std::numeric_limits<double>::infinity()};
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

}  // namespace

std::vector<std::string> kept_keys(const TrainingWorkload& job) {
  std::vector<std::string> kept;
  if (!job.open.parallel) return kept;
  if (!job.open.micro_batch) kept.emplace_back("micro_batch");
  if (!job.open.zero || job.shard_group) kept.emplace_back("zero");
  if (!job.open.recompute) kept.emplace_back("recompute");
  return kept;
}

LayoutRanking rank_layouts(const Scenario& setting, const Job& job, const LayoutSearch& search) {
  return ask_searcher(setting, job, search, &LayoutSearcher::run);
}

std::optional<Seconds> least_sample_time(const Scenario& setting, const Job& job, const LayoutSearch& search) {
  return ask_searcher(setting, job, search, &LayoutSearcher::least_bound);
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
