#pragma once

#include <cstdint>
#include <vector>

#include "sim/time.h"
#include "workloads/kinds/serving/request_phases.h"

namespace clustersim {

// Why an engine turns a request away: it is too long for one of these.
enum class Rejection : std::uint8_t { context, iteration, kv_cache };

// One request, from its arrival until it is done. An image or a video counts as one token in and one out.
struct Request {
  std::int64_t id = 0;
  std::int64_t input_tokens = 1;
  std::int64_t output_tokens = 1;
  std::vector<std::int64_t> prefix_blocks;  // the prompt's leading whole blocks: equal ids hold equal tokens

  Time arrival;
  Time ready;  // when it reached the queue of its replica, or left it
  Time first_token = Time::never();
  Time queued;  // its waits for a first admission, in each pool
  bool admitted = false;
  bool present = true;  // in the service

  // While it is in a batch, `BatchGaps` holds the news of these two.
  Time last_token = Time::never();
  Time longest_gap;                    // between two tokens
  std::int64_t first_shared_gap = -1;  // the number of the first gap that it had in common with that batch

  int replica = -1;
  int prefill_replica = -1;
  std::int64_t generated = 0;      // as of when it last joined or left a batch
  std::int64_t prefilled = 0;      // tokens whose keys and values it has
  std::int64_t cached_tokens = 0;  // of the prompt, found in the prefix cache
  std::int64_t preemptions = 0;

  RequestPhases* phases = nullptr;  // only for a trace: a larger request would slow every service down

  std::int64_t context() const { return input_tokens + generated; }
  // After an eviction, all that it takes to decode again is a cost of the preemption.
  void enter(RequestPhase next, Time now) const {
    if (phases != nullptr)
      phases->enter(preemptions > 0 && next != RequestPhase::decode ? RequestPhase::preempted : next, now);
  }
};

}  // namespace clustersim
