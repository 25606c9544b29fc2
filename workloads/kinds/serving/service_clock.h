#pragma once

#include <utility>
#include <vector>

#include "sim/event_queue.h"

namespace clustersim {

// A service's own time. It stands still, with all its events, while a sampled service rests. For any other it is the
// cluster's time.
class ServiceClock : NonCopyable {
 public:
  explicit ServiceClock(EventQueue& events) : events_(events) {}

  Time now() const { return events_.now() - behind_; }
  // What the cluster's clock shows at a time since the last rest.
  Time outside(Time time) const { return time == Time::never() ? time : time + behind_; }
  bool has_more_events_now() { return events_.next_time() == events_.now(); }

  EventId at(Time time, EventQueue::Action action, Phase phase = Phase::happen) {
    const EventId event = events_.at(outside(time), std::move(action), phase);
    if (event.slot >= by_slot_.size()) by_slot_.resize(event.slot + 1);
    if (time != Time::never()) by_slot_[event.slot] = event;
    return event;
  }
  EventId after(Time delay, EventQueue::Action action) { return at(now() + delay, std::move(action)); }
  void cancel(EventId event) { events_.cancel(event); }

  // Call `resume` within `longest`, and nothing else before it.
  void rest(Time longest) {
    rest_start_ = events_.now();
    postponed_ = longest + Time::from_ns(1);
    events_.shift(by_slot_, postponed_);
  }
  void resume() {
    const Time rested = events_.now() - rest_start_;
    events_.shift(by_slot_, rested - postponed_);
    behind_ += rested;
  }

 private:
  EventQueue& events_;
  std::vector<EventId> by_slot_;  // its last event in each slot of the queue
  Time behind_, rest_start_, postponed_;
};

}  // namespace clustersim
