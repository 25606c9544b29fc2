#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "sim/registry.h"
#include "workloads/kinds/serving/request.h"

namespace clustersim {

// What a batching policy sees. At least one request waits, and the batch has room for it.
struct BatchingView {
  const std::deque<Request*>& waiting;
  std::int64_t running;
  std::int64_t max_batch;
  Time max_wait;
};

// When waiting requests may join a batch.
struct BatchingPolicy {
  std::function<Time(const BatchingView&)> opens;  // `Time::never()` for not until something changes
  bool whole_batches = false;  // all who join do so at once, and are prefilled before any of them decodes
  bool waits = false;          // it reads `max_wait`
};

Registry<BatchingPolicy> builtin_batching_policies();

}  // namespace clustersim
