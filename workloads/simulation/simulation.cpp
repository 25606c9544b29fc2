#include "workloads/simulation/simulation.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/cores.h"
#include "topology/ceilings.h"
#include "topology/ports.h"
#include "workloads/job/world.h"
#include "workloads/operations/failures/failures.h"
#include "workloads/simulation/cloud.h"
#include "workloads/simulation/cluster_report.h"
#include "workloads/simulation/hash_luck.h"
#include "workloads/steps/fast_forward.h"

namespace clustersim {
namespace {

class Simulation : NonCopyable {
 public:
  Simulation(const Scenario& scenario, Recorder& recorder, std::size_t hashing = 0)
      : scenario_(scenario),
        facility_(scenario.site, scenario.cluster),
        cluster_(run_under({"cluster"},
                           [&] {
                             return facility_.install(scenario.cluster,
                                                      hashing == 0 ? scenario.seed : mix(scenario.seed, hashing));
                           })),
        equipment_(equipment_of(cluster_, scenario.site, scenario.currency)),
        ownership_(scenario.site, facility_, equipment_, scenario.currency),
        traffic_(events_, cluster_.capacities(), cluster_.trunk_tiers(), scenario.simulation.trace.first_bin(),
                 pausable_ports(cluster_)),
        usage_(cluster_, scenario.simulation, ownership_.gpu_rates()),
        trace_(recorder, scenario.simulation.trace, cluster_.gpu_count()),
        fast_forward_(events_, traffic_, scenario.simulation.fast_forward),
        warnings_(cluster_.warnings()),
        world_{cluster_,  scenario.collectives, scenario.simulation, events_, traffic_, usage_, trace_, fast_forward_,
               warnings_, scenario.jobs.size()},
        cloud_(world_, scenario),
        scheduler_(world_, scenario.scheduler, recovery_of(scenario.failures, cluster_), cloud_) {
    traffic_.set_ceilings(trunk_ceilings(cluster_));
    if (const TraceSettings& trace = scenario.simulation.trace;
        recorder.keeps_rows() && trace.level > TraceLevel::summary && trace.links > 0) {
      traffic_.keep_history(trace.first_bin(), trace.links);
    }
    for (const int gpu : scenario.simulation.trace.gpus) {
      check_exists("GPU", gpu, cluster_.gpu_count(), {"simulation", "trace", "gpus"});
    }
    warnings_.add(facility_.warnings(cluster_.spec(), equipment_));
    warn_of_idle_speeds();
    for (const TableSchema& table : scenario.tables) trace_.table(table);
    run_under({"failures"}, [&] { failures_.emplace(world_, scheduler_, scenario.failures, scenario.seed); });
    for (const Job& job : scenario.jobs) submit(job);
  }

  std::vector<std::string> warnings() const { return warnings_.lines(); }
  bool was_hashed() const { return cluster_.hashed_paths() > 0; }
  // About the time that the run took, but the same on every machine.
  Seconds effort() const {
    return Seconds{1e-6} * static_cast<double>(cluster_.link_count()) +
           Seconds{2e-7} * static_cast<double>(events_.events_run()) +
           Seconds{2e-7} * static_cast<double>(cluster_.hashed_paths()) +
           Seconds{1e-7} * static_cast<double>(traffic_.links_solved()) + world_.sampling_effort;
  }

  Result run(const Progress& progress) {
    if (scenario_.jobs.empty()) throw InputError("there is nothing to simulate: give 'jobs' at least one", {"jobs"});
    const Time until = scenario_.simulation.end();
    events_.at(until, [] {});  // brings the clock there
    while (!scheduler_.empty() && events_.run_next(until)) {
      if (progress && events_.events_run() % 256 == 0) progress(events_.now(), share_done(until));
    }
    scheduler_.check_for_stall();
    if ((scheduler_.is_stalled() || scheduler_.has_jobs_with_gpus_down()) && until == Time::never()) {
      world_.warn("the run ends with jobs waiting for GPUs that are never repaired", Severity::serious);
    } else if (!scheduler_.empty() && until == Time::never()) {
      throw InputError(
          "the job would not end within 292 years, the clock's limit; shorten it, or give a 'time_limit' or "
          "'simulation.until'",
          scheduler_.path_of_first());
    }
    scheduler_.stop();
    const Time makespan = events_.now();
    trace_cluster(world_, makespan, equipment_.idle_power(), facility_.pue());
    if (const Seconds warm_up = scenario_.simulation.warm_up; warm_up > Seconds{} && warm_up >= makespan.seconds()) {
      throw InputError(
          fmt::format("the last job ends at {}, so the warm-up leaves nothing to measure", human(makespan.seconds())),
          {"simulation", "warm_up"});
    }
    return result_at(makespan, Metrics());
  }

  Result result_at(Time makespan, Metrics metrics) {
    Result result{.makespan = makespan.seconds(),
                  .by_job = std::move(jobs_),
                  .accounts = {scenario_, facility_, ownership_, usage_, scheduler_.charges(), makespan.seconds()}};
    for (std::size_t i = 0; i < result.by_job.size(); ++i) {
      const Job& job = scenario_.jobs[i];
      JobResult& own = result.by_job[i];
      own.outcome.charges = scheduler_.charges()[i];
      own.achieved = job.workload->achieved(job, own.outcome);
      own.bill = result.accounts.bill(own.outcome.charges, own.achieved.tokens);
      own.bill.energy_per_token *= own.achieved.token_power;
      metrics.group(job.name, "", [&] { report_job(metrics, job, own.outcome, own.bill); });
    }
    result.jobs = metrics.take();
    report_cluster(metrics, world_, makespan, scheduler_.report(), *failures_);
    result.accounts.report_power(metrics);
    result.cluster = metrics.take();
    result.site = metrics.collect([&] { facility_.report(metrics, equipment_, result.accounts.energy()); });
    result.cost = metrics.collect([&] { result.accounts.report_cost(metrics); });
    if (metrics.gives(scenario_.cloud.burst_after.has_value()))
      result.cloud = metrics.collect([&] { result.accounts.report_cloud(metrics); });
    result.warnings = warnings_.lines();
    result.raised = std::move(warnings_);
    return result;
  }

 private:
  void warn_of_idle_speeds() {
    const auto is_fixed = [](const Job& job) { return job.workload->traits().ignores_hardware; };
    const auto has_modelled_work = [&](const Job& job) {
      return !is_fixed(job) || !std::ranges::all_of(job.workload->largest_submitted(), is_fixed);
    };
    for (const auto& [name, group] : scenario_.cluster.nodes) {
      if (group.speed && std::ranges::none_of(scenario_.jobs, is_fixed)) {
        warnings_.add(node_group_warning(name, "its 'speed' is for fixed and replayed jobs, and there are none"));
      } else if (group.speed.value_or(1) != 1 && std::ranges::any_of(scenario_.jobs, has_modelled_work)) {
        warnings_.add(node_group_warning(
            name, "its 'speed' is for fixed and replayed jobs only. The others run as its hardware allows"));
      }
    }
  }

  void submit(const Job& job) {
    const auto ended = [this, index = jobs_.size()](const Outcome& outcome) { jobs_[index].outcome = outcome; };
    jobs_.push_back({job.name});
    const KeyPath path{"jobs", job.name};
    const RandomStream random(scenario_.seed, job.name);
    run_under(path, [&] { scheduler_.submit({job, Time::nearest(job.submit), random, path, -1, ended}); });
  }

  double share_done(Time until) const {
    // A sample of the jobs is enough for a progress bar.
    const std::int64_t stride = std::ssize(jobs_) / 16 + 1;
    double sum = 0;
    double count = 0;
    for (std::int64_t job = 0; job < std::ssize(jobs_); job += stride, ++count) sum += scheduler_.progress(job);
    return std::max(sum / count, events_.now().seconds() / until.seconds());
  }

  const Scenario& scenario_;
  Facility facility_;
  Cluster cluster_;
  Equipment equipment_;
  Ownership ownership_;
  EventQueue events_;
  Traffic traffic_;
  Usage usage_;
  Trace trace_;
  FastForward fast_forward_;
  Warnings warnings_;
  std::vector<JobResult> jobs_;
  World world_;
  Cloud cloud_;
  Scheduler scheduler_;
  std::optional<Failures> failures_;
};

void add_hashings(std::vector<Result>& results, std::size_t total, const Scenario& scenario, const Progress& progress) {
  const std::size_t first = results.size();
  run_on_cores(total - first, [&](std::size_t i) -> Delivery {
    Recorder none;
    return [&, result = Simulation(scenario, none, first + i).run({})]() mutable {
      results.push_back(std::move(result));
      if (progress)
        progress(Time::nearest(results.back().makespan),
                 static_cast<double>(results.size()) / static_cast<double>(total));
    };
  });
}

// Gives one result where nothing is hashed, or where more would take too long.
std::vector<Result> run_hashings(const Scenario& scenario, const Progress& progress, bool& hashed) {
  Recorder none;
  auto first = std::make_unique<Simulation>(scenario, none);
  std::vector<Result> results{first->run(progress)};
  hashed = first->was_hashed();
  const Seconds effort = first->effort();
  first.reset();
  const auto wanted = [&] { return scenario.simulation.hashings.value_or(hashings_wanted(results, effort)); };
  while (hashed && std::cmp_less(results.size(), wanted())) add_hashings(results, wanted(), scenario, progress);
  return results;
}

Result run_typical(const Scenario& scenario, Recorder& recorder, const Progress& progress) {
  if (scenario.cluster.fabric.routing_used() != Routing::ecmp || scenario.simulation.hashings == 1) {
    return Simulation(scenario, recorder).run(progress);
  }
  bool hashed = false;
  std::vector<Result> results = run_hashings(scenario, progress, hashed);
  std::string caveat;
  if (hashed && results.size() == 1) {
    caveat = "It is too large to repeat by default: set simulation.hashings for the expected time and its spread";
  } else if (!can_be_averaged(results)) {
    caveat = "With some hashings a job gets nothing done in time, so there is no expected time: let it run for longer";
    results.resize(1);
  }
  const std::size_t typical = typical_hashing(results, scenario.seed);
  Result shown = recorder.keeps_rows() ? Simulation(scenario, recorder, typical).run(progress) : results[typical];
  if (!caveat.empty()) shown.raised.add({"this run is of one ECMP hashing, which the seed drew. " + caveat});
  return results.size() == 1 ? shown : with_hash_luck(scenario, std::move(shown), std::move(results));
}

}  // namespace

std::vector<std::string> check(const Scenario& scenario) {
  Recorder none;
  return Simulation(scenario, none).warnings();
}

Result simulate(const Scenario& scenario, Recorder& recorder, const Progress& progress) {
  Result result = run_typical(scenario, recorder, progress);
  for (std::size_t i = 0; i < result.by_job.size(); ++i) {
    const Job& job = scenario.jobs[i];
    if (const auto doubt = job.workload->doubt(scenario, job, result.by_job[i].outcome)) result.raised.add(*doubt);
  }
  result.warnings = result.raised.lines();
  return result;
}

Outcome run_alone(const Scenario& alone) {
  Recorder none;
  return run_typical(alone, none, {}).by_job.front().outcome;
}

Result simulate(const Scenario& scenario) {
  Recorder none;
  return simulate(scenario, none);
}

Result listed_result() {
  const Scenario one_idle_node{.cluster = {.nodes = {{"", NodeGroup{}}}}};
  Recorder none;
  return Simulation(one_idle_node, none).result_at(Time(), Metrics(true));
}

}  // namespace clustersim
