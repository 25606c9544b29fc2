#pragma once

#include <array>
#include <cstdint>

#include "workloads/kinds/serving/workers.h"

namespace clustersim {

// Iterations of one batch, back to back. Each takes `step` longer than the one before, as the contexts grow.
struct IterationRun {
  IterationTime first, step;
  std::int64_t iterations = 1;

  IterationTime of_first(std::int64_t count) const;
  // The fewest iterations that take at least `time`, and no more than all.
  std::int64_t iterations_in(Seconds time) const;
};

// The times of iterations that only decode. They are taken at mean contexts that are powers of two and are linear in
// between, so that a run of iterations has a closed form.
class DecodeTimes {
 public:
  explicit DecodeTimes(const Workers& workers) : workers_(workers) {}

  // Up to `most` iterations from `shape` on, each adding `growth` to the context.
  IterationRun run(const BatchShape& shape, double growth, std::int64_t most);

 private:
  struct Line {
    double decodes = 0, low = 0;  // it holds from a mean context of `low` to twice that
    IterationTime at_low, at_high;
  };

  const Workers& workers_;
  std::array<Line, 256> lines_{};  // a direct-mapped cache
};

}  // namespace clustersim
