#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "workloads/steps/storage/burst.h"

namespace clustersim {

// Reads what a Run needs before it can work, one thing after another, and enters the time in its ledger.
class Loader {
 public:
  // With nothing to read, `ready` is called at once.
  Loader(const Allocation& allocation, std::vector<Transfer> reads, std::function<void()> ready);

  Seconds stop();  // once; the time that loading took

 private:
  void read_next();

  const Allocation& allocation_;
  std::vector<Transfer> reads_;
  std::function<void()> ready_;
  Time start_, end_ = Time::never();
  std::optional<Burst> reading_;
};

}  // namespace clustersim
