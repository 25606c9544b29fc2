#pragma once

#include <span>
#include <vector>

#include "workloads/steps/program.h"

namespace clustersim {

// The operations of a Program that wait for each operation.
class Waiters {
 public:
  explicit Waiters(const Program& program);

  std::span<const Program::Id> of(Program::Id op) const {
    return std::span(waiters_).subspan(first_[op], first_[op + 1] - first_[op]);
  }
  const std::vector<int>& waits() const { return waits_; }  // how many each operation waits for
  std::vector<Program::Id> ops_in_order() const;            // each after all that it waits for

 private:
  std::vector<Program::Id> first_, waiters_;  // compressed rows
  std::vector<int> waits_;
};

}  // namespace clustersim
