#include "workloads/kinds/serving/batching.h"

namespace clustersim {

// A request joins at the next iteration that has room for it (Yu et al., "Orca", OSDI 2022).
BatchingPolicy continuous_batching() {
  return {.opens = [](const BatchingView& view) { return view.waiting.front()->ready; }};
}

}  // namespace clustersim
