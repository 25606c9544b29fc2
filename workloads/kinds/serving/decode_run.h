#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "workloads/kinds/serving/workers.h"

namespace clustersim {

// Iterations of one batch, back to back. Each takes `step` longer than the one before, as the contexts grow.
struct IterationRun {
  IterationTime first, step;
  std::int64_t iterations = 1;

  IterationTime of_first(std::int64_t count) const {
    const auto n = static_cast<double>(count);
    const double steps = n * (n - 1) / 2;
    return {first.total * n + step.total * steps, first.computing * n + step.computing * steps};
  }
  // The fewest iterations that take at least `time`, and no more than all.
  std::int64_t iterations_in(Seconds time) const;
};

// The times of iterations that only decode. They are taken at mean contexts that are powers of two and are linear in
// between, so that a run of iterations has a closed form.
class DecodeTimes {
 public:
  // Up to `most` iterations from `shape` on, each adding `growth` to the context.
  IterationRun run(const Workers& workers, const BatchShape& shape, double growth, std::int64_t most);

 private:
  struct Line {
    IterationTime at_low, at_high;  // a mean context that is a power of two, and twice that
  };

  std::vector<std::vector<Line>> lines_;  // by that power's exponent, and then by the sequences; zero until needed
};

// Replicas of one design share their times if they have the same `Workers::link_times`.
using DecodeTimesByLinks = std::map<std::vector<Seconds>, DecodeTimes>;

}  // namespace clustersim
