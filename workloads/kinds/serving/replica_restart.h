#pragma once

#include <functional>
#include <optional>
#include <span>

#include "workloads/job/world.h"
#include "workloads/kinds/serving/serving.h"
#include "workloads/steps/storage/loader.h"

namespace clustersim {

// Makes a replica ready on new GPUs: it waits for the delay, and then under `load_from` reads each GPU's `weights`.
class ReplicaRestart : NonCopyable {
 public:
  ReplicaRestart(const Allocation& job, const ServingWorkload& service, std::span<const GpuId> gpus, Bytes weights,
                 Seconds delay, std::function<void()> ready);
  ~ReplicaRestart() { own_.world.events.cancel(timer_); }

  // From the beginning, unless it is under way.
  void start();
  // Gives up if it is not done, and enters its time in the job's ledger.
  void stop();
  bool done() const { return done_; }

 private:
  const Allocation& job_;
  Ledger own_ledger_;  // the job's holds means over all its GPUs
  Allocation own_;
  std::vector<Transfer> reads_;
  Seconds delay_;
  std::function<void()> ready_;
  Time started_ = Time::never();
  EventId timer_;
  std::optional<Loader> loader_;
  bool done_ = false;
};

}  // namespace clustersim
