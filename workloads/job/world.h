#pragma once

#include <any>
#include <map>
#include <string>
#include <typeindex>
#include <utility>

#include "sim/event_queue.h"
#include "sim/network/traffic.h"
#include "sim/warnings.h"
#include "topology/cluster.h"
#include "workloads/job/job.h"
#include "workloads/job/settings.h"
#include "workloads/job/trace.h"
#include "workloads/job/usage.h"
#include "workloads/performance/collectives/library.h"

namespace clustersim {

class FastForward;

// What all jobs of one simulation share.
struct World {
  const Cluster& cluster;
  const CollectiveLibrary& collectives;
  const Settings& settings;
  EventQueue& events;
  Traffic& traffic;
  Usage& usage;
  Trace& trace;
  FastForward& fast_forward;
  Warnings& warnings;
  std::size_t listed_jobs = 0;  // in the scenario; those that they submit are numbered after them
  Seconds sampling_effort{};    // about the time that sampled services took to simulate, the same on every machine
  std::map<std::type_index, std::any> kept;

  bool is_only_job(std::int64_t id) const { return listed_jobs == 1 && id == 0; }

  // What the jobs of a kind keep between them, such as their plans. It is made when first asked for.
  template <class Shared>
  Shared& shared() {
    std::any& one = kept[typeid(Shared)];
    return one.has_value() ? std::any_cast<Shared&>(one) : one.emplace<Shared>();
  }

  void warn(std::string text, Severity severity = Severity::caution) { warnings.add({std::move(text), severity}); }
  void warn(const Job& job, std::string text, Severity severity = Severity::caution) {
    warnings.add(job_warning(job.name, std::move(text), severity));
  }
};

}  // namespace clustersim
