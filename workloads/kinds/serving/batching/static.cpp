#include "workloads/kinds/serving/batching.h"

namespace clustersim {

// The waiting requests form the next batch once every request of the running one is done.
BatchingPolicy static_batching() {
  const auto opens = [](const BatchingView& view) {
    return view.running > 0 ? Time::never() : view.waiting.front()->ready;
  };
  return {.opens = opens, .whole_batches = true};
}

}  // namespace clustersim
