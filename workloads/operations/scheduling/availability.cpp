#include "workloads/operations/scheduling/availability.h"

#include <span>

namespace clustersim {

void Availability::change(Time time, int gpus) {
  if (time == Time::never()) return;
  auto step = steps_.end() - 1;
  for (; step->from > time; --step) step->free += gpus;
  if (step->from == time) {
    step->free += gpus;
  } else {
    steps_.insert(step + 1, {time, step->free + gpus});
  }
}

Availability::Room Availability::room(Time from, Time to) const {
  Room room;
  auto step = steps_.begin();
  for (; step != steps_.end() && step->from <= from; ++step) room = {step->free, step->from};
  for (; step != steps_.end() && step->from < to; ++step) room.gpus = std::min(room.gpus, step->free);
  return room;
}

Time Availability::first_room(int gpus, Time from, Time length) const {
  Time start = Time::never();
  for (const Step& step : steps_) {
    if (step.free >= gpus) {
      start = std::min(start, std::max(from, step.from));
    } else if (start != Time::never()) {
      if (step.from > start && step.from >= planned_end(start, length)) break;
      start = Time::never();
    }
  }
  return start;
}

Time Availability::next_release(Time after) const {
  int before = 0;
  for (const Step& step : steps_) {
    if (std::exchange(before, step.free) < step.free && step.from > after) return step.from;
  }
  return Time::never();
}

// As time passes the holes only shrink, so that an outlook's bound stays true.
Outlook Availability::outlook(int gpus, Time now) const {
  Outlook outlook;
  for (const Step& step : steps_) {
    if (step.free >= gpus) {
      outlook.for_good = std::min(outlook.for_good, step.from);
    } else if (const Time from = std::exchange(outlook.for_good, Time::never()); std::max(from, now) < step.from) {
      outlook.first_hole = std::min(outlook.first_hole, from);
      outlook.longest_hole = std::max(outlook.longest_hole, step.from - std::max(from, now));
    }
  }
  return outlook;
}

Outlooks::Outlooks(int gpu_sets, int gpus)
    : gpus_(gpus), blocks_(gpu_sets / block_size + 1), sets_(blocks_.size() * block_size) {
  for (int gpu_set = 0; gpu_set < gpu_sets; ++gpu_set) outdate(gpu_set);
}

void Outlooks::enter(int gpu_set, const Outlook& outlook) {
  const Outlook old = std::exchange(sets_[gpu_set], outlook);
  if (old == outlook) return;
  outdated_blocks_.insert(gpu_set / block_size);
  first_change_ = std::min({first_change_, old.soonest(Time()), outlook.soonest(Time())});
}

void Outlooks::sum_up(int block) {
  Outlook best;
  for (const Outlook& own : std::span(sets_).subspan(static_cast<std::size_t>(block) * block_size, block_size)) {
    best = {std::min(best.first_hole, own.first_hole), std::max(best.longest_hole, own.longest_hole),
            std::min(best.for_good, own.for_good)};
  }
  blocks_[block] = best;
}

}  // namespace clustersim
