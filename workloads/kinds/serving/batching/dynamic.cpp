#include <algorithm>

#include "workloads/kinds/serving/batching.h"

namespace clustersim {

// The next batch forms when it would be full, or when its oldest request has waited for `max_wait`, as in Triton.
BatchingPolicy dynamic_batching() {
  const auto opens = [](const BatchingView& view) {
    if (view.running > 0) return Time::never();
    const bool fills = std::ssize(view.waiting) >= view.max_batch;
    const Time full = fills ? view.waiting[view.max_batch - 1]->ready : Time::never();
    return std::min(full, view.waiting.front()->ready + view.max_wait);
  };
  return {.opens = opens, .whole_batches = true, .waits = true};
}

}  // namespace clustersim
