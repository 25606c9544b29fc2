#include "sim/supervision.h"

#include <utility>

namespace clustersim {

Supervision::Supervision(std::function<bool()> should_stop, bool one_thread)
    : should_stop_(std::move(should_stop)), one_thread_(one_thread), outer_(std::exchange(current(), this)) {}

Supervision::~Supervision() { current() = outer_; }

Supervision*& Supervision::current() {
  thread_local Supervision* supervision = nullptr;
  return supervision;
}

void Supervision::check() {
  if (std::this_thread::get_id() == owner_ && !stopped_ && std::chrono::steady_clock::now() >= next_poll_) {
    stopped_ = should_stop_();
    next_poll_ = std::chrono::steady_clock::now() + polled_every;
  }
  if (stopped_) throw Interrupted();
}

void stop_if_interrupted() {
  if (Supervision* supervision = Supervision::current()) supervision->check();
}

}  // namespace clustersim
