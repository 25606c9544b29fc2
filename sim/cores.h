#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace clustersim {

// A task returns the step that hands over its result, which runs on the calling thread.
using Delivery = std::function<void()>;

// Runs `task(0)` to `task(count - 1)` on `threads` threads, or on every core when that is 0. Their deliveries run on
// the calling thread in that order, so nothing depends on the number of threads. Tasks keep only a little ahead of the
// deliveries. The first exception in that order ends the work and is thrown again. A call from within a task stays on
// that task's thread.
void run_on_cores(std::size_t count, const std::function<Delivery(std::size_t)>& task, int threads = 0);

// The results of `work(0)` to `work(count - 1)`, computed in parallel and returned in that order.
template <class Work>
auto results_on_cores(std::size_t count, const Work& work, int threads = 0) {
  std::vector<decltype(work(count))> results;
  results.reserve(count);
  const auto task = [&](std::size_t i) -> Delivery {
    return [&results, result = work(i)]() mutable { results.push_back(std::move(result)); };
  };
  run_on_cores(count, task, threads);
  return results;
}

}  // namespace clustersim
