#pragma once

#include <algorithm>
#include <map>

#include "workloads/job/outcome.h"
#include "workloads/kinds/serving/replica_memory.h"

namespace clustersim {

// The arrivals' work, over what each part of the service could do.
struct OfferedLoads {
  std::optional<double> prefill, decode, network;
  std::optional<double> peak;  // of the highest, at the arrivals' highest rate

  std::optional<double> highest() const { return std::max({prefill, decode, network}); }
  bool overloaded() const { return highest() > 1.0; }
  const char* limit() const {
    if (decode == highest()) return "its replicas can serve";
    return prefill == highest() ? "its prefill replicas can serve" : "the network can carry of its KV caches";
  }
};

// `ServingWorkload::report` says what each means.
struct ServiceResults {
  // It is not overloaded, and meets its SLO. Without one, it rejects nothing and keeps up with its peaks.
  bool serves_well() const;

  std::int64_t completed = 0, rejected = 0, preemptions = 0, retries = 0, restarts = 0;
  std::map<Rejection, std::int64_t> rejections;
  std::optional<Frequency> requests, input_tokens, output_tokens, good_requests;
  std::optional<Statistic> ttft, tpot, itl, latency, queue, kv_transfer;
  std::optional<double> slo_attainment, in_flight, batch_size, kv_cache_use, prefix_hit_rate;
  std::optional<double> simulated_share;
  double attainment_error = 0;  // its standard error
  std::optional<bool> meets_slo;
  bool sample_too_close = false;  // a sampled run cannot tell that
  // The GPUs' energy above idle: what it was, and what it would be if the load had stayed on for the whole run.
  Energy active_energy, loaded_active_energy;
  OfferedLoads loads;
  HeldHardware hardware;  // of a replica that decodes
  std::int64_t max_batch = 0;
  ReplicaMemory memory;  // of a replica that decodes
  bool fits = true;
  bool chose_deepep = false;
  Seconds loading;
};

// The share of the SLO's tightest limit that the slow requests use.
double share_of_slo_used(const Slo& slo, const ServiceResults& results);

// With what would let such requests in.
std::string why_rejected(const ServingWorkload& service, Rejection reason);

}  // namespace clustersim
