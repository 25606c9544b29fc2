#pragma once

#include <array>
#include <limits>
#include <map>

#include "workloads/kinds/serving/search/steady_state.h"

// These take a serving job, and run it alone. InputErrors have paths from the top of the scenario.
namespace clustersim {

// The same traffic at another mean rate. Arrivals that have no rate become Poisson.
ServingWorkload at_rate(ServingWorkload service, Frequency rate);

struct SizedService {
  ServingWorkload service;
  SteadyTrial trial;
};

// Sizes the pools that are `auto` of a service whose layouts are given, on a cluster grown to suit. It remembers its
// trials. Short ones, with the aim `hint`, find counts that a verdict then confirms.
class ReplicaSearcher {
 public:
  static constexpr std::size_t decode = 0, prefill = 1;
  using Counts = std::array<int, 2>;  // the replicas of each pool
  // What the traffic would offer to one replica of each pool. Hints need not measure a load that is well known.
  using UnitLoads = std::array<std::optional<double>, 2>;

  ReplicaSearcher(const Scenario& setting, const Job& job, UnitLoads estimated = {});

  // Counts to start from: those at which no pool is overloaded.
  Counts by_load();
  bool passes(const Counts& counts, TrialAim aim) { return is_enough(counts, aim) && trials_.contains(counts); }
  // The fewest that pass, searched from `start`. It gives up when it would have to grow beyond `most_gpus`, and throws
  // InputError when no number is enough.
  std::optional<Counts> fewest(Counts start, TrialAim aim, int most_gpus = std::numeric_limits<int>::max());
  // Of counts that have passed a verdict. It may add a few, so that the run that was asked for passes too.
  SizedService finished(Counts counts);

  ServingWorkload with(const Counts& counts) const;
  int gpus(const Counts& counts) const;
  const std::map<Counts, SteadyTrial>& trials() const { return trials_; }
  const std::optional<InputError>& refusal() const { return refusal_; }
  int failed_verdicts() const;
  // The most replicas that are known to decode too slowly, from its own trials or as it was told.
  int too_few_to_decode() const;
  void set_too_few_to_decode(int replicas) { too_few_to_decode_ = replicas; }
  double effort() const { return effort_; }

 private:
  Scenario room_for(ServingWorkload service) const;
  bool is_open(std::size_t pool) const;
  bool serves_own_run(const Counts& counts);
  SteadyTrial run_trial(const Counts& counts, TrialAim aim);
  bool is_enough(const Counts& counts, TrialAim aim);
  bool decodes_too_slowly(const ServiceResults& results) const;
  std::size_t pool_at_fault(const ServiceResults& results) const;
  std::optional<Counts> grown(const Counts& start, TrialAim aim, int most_gpus);
  Counts shrunk(Counts counts, TrialAim aim);
  std::optional<Counts> traded(const Counts& counts, TrialAim aim);
  std::optional<Counts> with_own_run_served(const Counts& fewest);
  void refuse_if_more_cannot_help(const Counts& counts, bool is_far, bool is_last) const;

  const Scenario& setting_;
  Job job_;
  ServingWorkload service_;
  Load load_;
  std::vector<std::size_t> open_;  // the pools that are `auto`
  UnitLoads estimated_, measured_;
  std::map<Counts, SteadyTrial> trials_;
  std::optional<InputError> refusal_;
  int too_few_to_decode_ = 0;
  double effort_ = 0;
};

// The fewest replicas, in the pools that are `auto`, that sustain the traffic. Throws InputError when no number does.
SizedService fewest_replicas(const Scenario& setting, const Job& job);

}  // namespace clustersim
