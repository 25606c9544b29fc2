#pragma once

#include <optional>
#include <vector>

#include "analysis/verdict/merit.h"

namespace clustersim {

// How things might differ from what the scenarios say. Each is a factor.
struct Variation {
  std::size_t design = 0;  // to which the next two apply
  double price = 1, speed = 1;
  double use = 1;  // of every design
};

struct Decision {
  std::optional<std::size_t> best;  // the one to buy: of those that are too close to call, the cheapest
  std::vector<std::size_t> close;   // to the one with the best predicted score, which comes first
  std::vector<double> chances;      // that each really is best
  double in_time = 1;               // the chance that `best` meets the deadline
};

// Weighs designs that keep to the limits against each other, in many possible truths.
class Contest {
 public:
  // The designs have the same jobs in the same order.
  Contest(std::vector<Contender> designs, Merit merit, std::optional<Money> budget);

  const std::vector<Contender>& designs() const { return designs_; }
  bool affords(Money price) const { return !budget_ || price <= *budget_; }
  Decision decide(const Variation& change = {}) const;

 private:
  Money cost_of(std::size_t design, const Variation& change) const;
  std::vector<double> scores(const Variation& change, std::optional<int> draw) const;
  bool is_beaten(std::size_t design, const Variation& change, const std::vector<double>& predicted) const;

  std::vector<Contender> designs_;
  Merit merit_;
  std::optional<Money> budget_;
  std::vector<std::vector<std::vector<double>>> slowdowns_;  // by job, draw and design
};

}  // namespace clustersim
