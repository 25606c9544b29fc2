#pragma once

#include <algorithm>
#include <vector>

#include "sim/time.h"
#include "workloads/operations/scheduling/index_set.h"

namespace clustersim {

// The planned end of a job of unknown length: later than any other, but before never(), so that a reservation can
// follow it.
constexpr Time far_future = Time::from_ns(Time::never().ns() - 1);

// `length` is never() when it is not known.
inline Time planned_end(Time start, Time length) {
  return length < far_future - start ? start + length : Time::never();
}

// When a GPU set has some number of GPUs free: in holes between its jobs, and then for good.
struct Outlook {
  bool operator==(const Outlook&) const = default;
  // No job of this length can start sooner.
  Time soonest(Time length) const { return longest_hole >= length ? std::min(first_hole, for_good) : for_good; }

  Time first_hole = Time::never();
  Time longest_hole;
  Time for_good = Time::never();
};

// A GPU set's free GPUs over time: backfilling's availability profile.
class Availability {
 public:
  // The fewest GPUs that are free at any time in a stretch, and the last change up to its start.
  struct Room {
    int gpus = 0;
    Time since;
  };

  void clear() { steps_.assign(1, {Time(), 0}); }
  // So many more are free from this time on.
  void change(Time time, int gpus);

  Room room(Time from, Time to) const;
  Time first_room(int gpus, Time from, Time length) const;
  Time next_release(Time after) const;
  Outlook outlook(int gpus, Time now) const;

 private:
  struct Step {
    Time from;
    int free;
  };

  std::vector<Step> steps_;  // the first is from time 0
};

// The outlooks of all GPU sets for one number of GPUs. A search skips each block of sets whose best is too late.
class Outlooks {
 public:
  Outlooks(int gpu_sets, int gpus);

  int gpus() const { return gpus_; }
  // The earliest time at which any set's outlook has changed since the last call.
  Time take_first_change() { return std::exchange(first_change_, Time::never()); }
  void outdate(int gpu_set) { outdated_.insert(gpu_set); }
  void update(Time now, const auto& availability_of) {
    outdated_.drain([&](int gpu_set) { enter(gpu_set, availability_of(gpu_set).outlook(gpus_, now)); });
    outdated_blocks_.drain([this](int block) { sum_up(block); });
  }

  // Visits, in order, the sets on which a job of this length may start before `bound`, which `visit` may lower.
  void search(Time length, const Time& bound, const auto& visit) const {
    for (int block = 0; block < std::ssize(blocks_); ++block) {
      if (blocks_[block].soonest(length) >= bound) continue;
      for (int gpu_set = block * block_size; gpu_set < (block + 1) * block_size; ++gpu_set) {
        if (sets_[gpu_set].soonest(length) < bound) visit(gpu_set, sets_[gpu_set]);
      }
    }
  }

 private:
  static constexpr int block_size = 16;

  void enter(int gpu_set, const Outlook& outlook);
  void sum_up(int block);

  int gpus_;
  std::vector<Outlook> blocks_;  // the best of each part of their sets' outlooks
  std::vector<Outlook> sets_;    // filled up to whole blocks
  IndexSet outdated_, outdated_blocks_;
  Time first_change_;
};

}  // namespace clustersim
