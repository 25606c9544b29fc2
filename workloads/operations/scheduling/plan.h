#pragma once

#include <set>
#include <vector>

#include "workloads/operations/scheduling/allocator.h"

namespace clustersim {

// When a job of unknown length is planned to end: after all others, but in time for a reservation.
constexpr Time some_day = Time::from_ns(Time::never().ns() - 1);

// `length` is never() when it is not known.
inline Time planned_end(Time start, Time length) { return length < some_day - start ? start + length : Time::never(); }

struct Reservation {
  Time start = Time::never();  // when there is no room at any time
  Time end = Time::never();
  std::vector<Piece> pieces;
};

// Which GPUs will be free when, if running jobs last as long as planned and reservations are kept.
class Plan {
 public:
  explicit Plan(const Allocator& allocator);

  // What is free now and stays so until `end`.
  std::vector<Piece> openings(Time now, Time end);
  int room(int shelf, Time from, Time to);
  // No reservation starts between the time returned and `time`.
  Time last_start_before(Time time) const;

  // The first time at which the job fits, on the nodes that it leaves idle for the shortest time.
  Reservation earliest(const Footprint& footprint, Time now, Time length, const RandomStream& random);
  void add(const Reservation& reservation);
  void remove(const Reservation& reservation);

 private:
  struct Step {
    Time from;
    int free;
  };
  struct Booking {
    Time start, end;
    int gpus;
    bool operator==(const Booking&) const = default;
  };
  struct Future {
    std::uint64_t changes = 0;  // the shelf's, when `steps` was worked out; 0 when it is stale
    std::vector<Step> steps;
    std::vector<Booking> bookings;
  };

  const std::vector<Step>& steps(int shelf) {
    if (shelves_[shelf].changes != allocator_.shelves()[shelf].changes) work_out(shelf);
    return shelves_[shelf].steps;
  }
  void work_out(int shelf);
  // Not before this has the shelf that many GPUs free. Its steps must be up to date.
  Time& first_free(int shelf, int gpus) { return first_free_[(gpus - 1) * shelves_.size() + shelf]; }
  Time first_room(int shelf, int gpus, Time from, Time length);
  Time not_before(const Footprint& footprint, Time from, Time length);
  Time soonest_for(const PlacementOption& option, bool with_spares, Time from, Time length, Time soonest);
  Time next_release(Time after);

  const Allocator& allocator_;
  std::vector<Future> shelves_;
  std::vector<Time> first_free_;
  std::multiset<Time> starts_;
  std::vector<Time> times_;  // scratch
};

}  // namespace clustersim
