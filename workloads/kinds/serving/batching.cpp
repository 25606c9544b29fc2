#include "workloads/kinds/serving/batching.h"

#include <algorithm>

namespace clustersim {
namespace {

// A request joins at the next iteration that has room for it (Yu et al., "Orca", OSDI 2022).
Time continuous_batch_opens(const BatchingView& view) { return view.waiting.front()->ready; }

// The waiting requests form the next batch once every request of the running one is done.
Time static_batch_opens(const BatchingView& view) {
  return view.running > 0 ? Time::never() : view.waiting.front()->ready;
}

// The next batch forms when it would be full, or when its oldest request has waited for `max_wait`, as in Triton.
Time dynamic_batch_opens(const BatchingView& view) {
  if (view.running > 0) return Time::never();
  const bool fills = std::ssize(view.waiting) >= view.max_batch;
  const Time full = fills ? view.waiting[view.max_batch - 1]->ready : Time::never();
  return std::min(full, view.waiting.front()->ready + view.max_wait);
}

}  // namespace

Registry<BatchingPolicy> builtin_batching_policies() {
  return {{"continuous", {.opens = continuous_batch_opens}},
          {"static", {.opens = static_batch_opens, .whole_batches = true}},
          {"dynamic", {.opens = dynamic_batch_opens, .whole_batches = true, .waits = true}}};
}

}  // namespace clustersim
