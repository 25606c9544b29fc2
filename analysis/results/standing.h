#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/trust/trust.h"

// What a verdict needs to know of a run. A summary holds it, so that a stored trace is judged just as a study's run is.
namespace clustersim {

// An assumption: a queue keeps its waits short while its GPUs are no busier than this.
inline constexpr double bearable_queue_load = 0.7;

enum class JobRole : std::uint8_t {
  training,  // it can use whatever GPUs are left
  demand,    // a service whose arrivals are given, which more speed does not make do more
  queue,     // a stream or a replay
  other
};

struct JobStanding {
  struct Likeness {
    std::string name, value;
    double weight = 0;
  };

  std::string name;
  JobRole role = JobRole::other;
  std::string work, failing, unconfirmed;
  double gpus = 0;           // that it needs
  double gpus_offered = 0;   // that it keeps busy for good, if its work keeps coming
  double gpus_exponent = 0;  // if it were x times slower, it would need x^this times as many
  double time_exponent = 1;  // if its software were x times faster, `user_time` would be x^this times shorter
  std::vector<std::string> gpu_types;
  bool rented = false;
  std::optional<Seconds> user_time, wait, time_to_finish;
  ErrorRange error;  // of `user_time`; for a service, of its replicas' speed
  std::vector<Likeness> features;
};

struct Standing {
  // Of whole GPUs.
  double gpus_of(std::span<const std::string> types) const;

  std::string exceeded;                                       // the site's limit, if any
  double excess = 0;                                          // by this share of it
  std::optional<double> utilization;                          // `site.utilization`
  std::vector<std::pair<std::string, double>> gpus_by_group;  // its GPU's name, and how many
  std::vector<JobStanding> jobs;
};

// `trusts` and `figures` are those of the run's jobs, in their order.
Standing standing_of(const Scenario& scenario, const Result& result, std::span<const std::optional<Trust>> trusts,
                     const Figures& figures);
void report_standing(Metrics& metrics, const Standing& standing);
// None in the summary of an older trace.
std::optional<Standing> standing_in(const Figures& summary);

}  // namespace clustersim
