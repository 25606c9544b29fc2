#pragma once

#include <set>
#include <vector>

#include "workloads/operations/scheduling/allocator.h"

namespace clustersim {

// The planned end of a job of unknown length: later than any other, but before never(), so that a reservation can
// follow it.
constexpr Time far_future = Time::from_ns(Time::never().ns() - 1);

// `length` is never() when it is not known.
inline Time planned_end(Time start, Time length) {
  return length < far_future - start ? start + length : Time::never();
}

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
  int room(int gpu_set, Time from, Time to);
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
  struct ReservedGpus {
    Time start, end;
    int gpus;
    bool operator==(const ReservedGpus&) const = default;
  };
  // A GPU set's free GPUs over time: backfilling's availability profile.
  struct Profile {
    std::uint64_t changes = 0;  // the GPU set's count when `steps` was built; 0 when stale
    std::vector<Step> steps;
    std::vector<ReservedGpus> reservations;
  };

  const std::vector<Step>& steps(int gpu_set) {
    if (profiles_[gpu_set].changes != allocator_.gpu_sets()[gpu_set].changes) rebuild(gpu_set);
    return profiles_[gpu_set].steps;
  }
  void rebuild(int gpu_set);
  // The earliest time at which the set has that many GPUs free. Its steps must be up to date.
  Time& first_free(int gpu_set, int gpus) { return first_free_[(gpus - 1) * profiles_.size() + gpu_set]; }
  Time first_room(int gpu_set, int gpus, Time from, Time length);
  Time not_before(const Footprint& footprint, Time from, Time length);
  Time soonest_for(const PlacementOption& option, bool with_spares, Time from, Time length, Time soonest);
  Time next_release(Time after);

  const Allocator& allocator_;
  std::vector<Profile> profiles_;
  std::vector<Time> first_free_;
  std::multiset<Time> starts_;
  std::vector<Time> times_;  // scratch
};

}  // namespace clustersim
