#include "workloads/kinds/serving/batching.h"

namespace clustersim {

// Whoever waits forms the next batch, once the last request of this one is done.
BatchingPolicy static_batching() {
  const auto opens = [](const BatchingView& view) {
    return view.running > 0 ? Time::never() : view.waiting.front()->ready;
  };
  return {.opens = opens, .whole_batches = true};
}

}  // namespace clustersim
