#pragma once

#include <cstdint>
#include <functional>

#include "sim/network/traffic.h"
#include "workloads/job/job.h"

namespace clustersim {

// A transfer that a job makes now and then, outside its steps. Between transfers its sender is idle, so it keeps no job
// from fast-forwarding.
class Burst : NonCopyable {
 public:
  enum class Purpose : std::uint8_t { load, save, background_save };  // a job has at most one of each

  Burst(const Allocation& allocation, Purpose purpose, Transfer transfer);
  ~Burst();

  // One at a time. `done` is called from a later event, and may destroy the Burst.
  void send(std::function<void()> done);
  Seconds time_alone() const;

 private:
  void arrive();

  World& world_;
  Ledger& ledger_;
  std::int64_t job_;
  Purpose purpose_;
  Transfer transfer_;
  Sender sender_;
  Sender::RouteId route_ = -1;
  EventId timer_;
  Time start_;
  std::function<void()> done_;
};

}  // namespace clustersim
