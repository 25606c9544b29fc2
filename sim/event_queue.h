#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/non_copyable.h"
#include "sim/time.h"

namespace clustersim {

// Orders the events of one instant: first arrivals and completions, then decisions that must see all of those, such as
// scheduling, and last the network's new rates.
enum class Phase : std::uint8_t { happen, decide, settle };

// Names one scheduled event. Cancelling a default one, or one that has run, does nothing.
struct EventId {
  std::uint32_t slot = 0;
  std::uint64_t order = 0;
};

// Runs actions in one total order: by time, then phase, then the order in which they were scheduled.
class EventQueue {
 public:
  using Action = std::function<void()>;

  Time now() const { return now_; }
  std::uint64_t events_run() const { return events_run_; }

  // An event at `Time::never()` is dropped.
  EventId at(Time time, Action action, Phase phase = Phase::happen);
  EventId after(Time delay, Action action) { return at(now_ + delay, std::move(action)); }
  void cancel(EventId event);
  // Moves those of these events that are still to run, but not into the past. Each must be at the index of its `slot`.
  void shift(const std::vector<EventId>& by_slot, Time delay);

  Time next_time();
  // Runs the next event, if there is one by `until`.
  bool run_next(Time until = Time::never());
  void run() {
    while (run_next()) {
    }
  }

 private:
  struct Entry {
    Time time;
    std::uint64_t order;  // the phase in the top bits, above a sequence number
    std::uint32_t slot;
  };
  struct Slot {
    Action action;
    std::uint64_t order = 0;
  };

  bool cancelled(const Entry& entry) const { return slots_[entry.slot].order != entry.order; }
  Action release(std::uint32_t slot);
  void pop();

  Time now_;
  std::uint64_t sequence_ = 0;
  std::uint64_t events_run_ = 0;
  std::vector<Entry> heap_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> free_slots_;
};

}  // namespace clustersim
