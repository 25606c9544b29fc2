#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "sim/time.h"

namespace clustersim {

// Waiting includes the time outside the engines.
enum class RequestPhase : std::uint8_t { waiting, prefill, kv_transfer, preempted, decode };

// What a request's time has gone to.
class RequestPhases {
 public:
  explicit RequestPhases(Time arrival = {}) : since_(arrival) {}

  void enter(RequestPhase next, Time now) { spent(std::exchange(present_, next)) += now - std::exchange(since_, now); }
  // It was admitted, but nothing came of that.
  void count_as_waiting() { present_ = RequestPhase::waiting; }
  // To a failure.
  void lose_work() {
    for (const RequestPhase lost : {RequestPhase::prefill, RequestPhase::kv_transfer, RequestPhase::decode}) {
      spent(RequestPhase::preempted) += std::exchange(spent(lost), {});
    }
  }
  Time time_in(RequestPhase phase, Time now) const {
    return spent_[static_cast<std::size_t>(phase)] + (phase == present_ ? now - since_ : Time());
  }

 private:
  Time& spent(RequestPhase phase) { return spent_[static_cast<std::size_t>(phase)]; }

  RequestPhase present_ = RequestPhase::waiting;
  Time since_;
  std::array<Time, 5> spent_{};
};

}  // namespace clustersim
