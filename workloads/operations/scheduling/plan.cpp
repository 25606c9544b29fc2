#include "workloads/operations/scheduling/plan.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

// Returns the `count`th earliest time, and keeps only the earlier ones.
Time keep_earliest(std::vector<Time>& times, int count) {
  std::ranges::nth_element(times, times.begin() + count - 1);
  const Time last = times[count - 1];
  times.resize(count - 1);
  return last;
}

}  // namespace

Plan::Plan(const Allocator& allocator)
    : allocator_(allocator),
      profiles_(allocator.gpu_sets().size()),
      first_free_(profiles_.size() * std::ranges::max(allocator.kinds(), {}, &GpuKind::per_node).per_node,
                  Time::never()) {}

void Plan::rebuild(int gpu_set) {
  Profile& profile = profiles_[gpu_set];
  const Allocator::GpuSet& present = allocator_.gpu_sets()[gpu_set];
  profile.changes = present.changes;
  // First the changes, then their running sum.
  std::vector<Step>& all = profile.steps;
  all.assign(1, {Time(), 0});
  const auto change = [&](Time time, int gpus) {
    if (time == all.back().from) {
      all.back().free += gpus;
    } else if (time != Time::never()) {
      all.push_back({time, gpus});
    }
  };
  for (const GpuId gpu : present.gpus) change(allocator_.free_from(gpu), 1);
  for (const ReservedGpus& reserved : profile.reservations) {
    change(reserved.start, -reserved.gpus);
    change(reserved.end, reserved.gpus);
  }
  std::ranges::sort(all, {}, &Step::from);
  std::size_t last = 0;
  for (std::size_t i = 1; i < all.size(); ++i) {
    const Step next{all[i].from, all[last].free + all[i].free};
    all[next.from == all[last].from ? last : ++last] = next;
  }
  all.resize(last + 1);
  int gpus = 1;
  for (const Step& step : all) {
    for (; gpus <= step.free; ++gpus) first_free(gpu_set, gpus) = step.from;
  }
  for (; gpus <= std::ssize(present.gpus); ++gpus) first_free(gpu_set, gpus) = Time::never();
}

int Plan::room(int gpu_set, Time from, Time to) {
  int least = 0;
  for (const Step& step : steps(gpu_set)) {
    if (step.from > from && step.from >= to) break;
    least = step.from <= from ? step.free : std::min(least, step.free);
  }
  return least;
}

std::vector<Piece> Plan::openings(Time now, Time end) {
  std::vector<Piece> found = allocator_.openings();
  if (starts_.empty()) return found;
  for (Piece& piece : found) {
    if (!profiles_[piece.gpu_set].reservations.empty())
      piece.gpus = std::min(piece.gpus, room(piece.gpu_set, now, end));
  }
  return found;
}

Time Plan::last_start_before(Time time) const {
  const auto next = starts_.lower_bound(time);
  return next == starts_.begin() ? Time() : *std::prev(next);
}

Time Plan::first_room(int gpu_set, int gpus, Time from, Time length) {
  if (profiles_[gpu_set].reservations.empty()) return std::max(from, first_free(gpu_set, gpus));
  Time start = Time::never();
  for (const Step& step : steps(gpu_set)) {
    if (step.free >= gpus) {
      start = std::min(start, std::max(from, step.from));
    } else if (start != Time::never()) {
      if (step.from > start && step.from >= planned_end(start, length)) break;
      start = Time::never();
    }
  }
  return start;
}

// A lower bound on the job's start: by then enough nodes have each had room for it, though perhaps not at once.
Time Plan::not_before(const Footprint& footprint, Time from, Time length) {
  Time soonest = Time::never();
  for (const PlacementOption& option : footprint.pools.front())
    soonest = soonest_for(option, footprint.with_spares, from, length, soonest);
  return soonest;
}

// A job that scatters counts GPUs rather than nodes.
Time Plan::soonest_for(const PlacementOption& option, bool with_spares, Time from, Time length, Time soonest) {
  const std::span<const Allocator::GpuSet> all = allocator_.gpu_sets();
  const int needed = option.scatters ? option.shape.gpus : option.nodes;
  times_.clear();
  int kind = -1;
  int most = 0;
  for (int gpu_set = 0; gpu_set < std::ssize(all); ++gpu_set) {
    if (first_free(gpu_set, option.each) >= soonest || (all[gpu_set].spare && !with_spares)) continue;
    if (std::exchange(kind, all[gpu_set].kind) != all[gpu_set].kind) {
      most = option.scatters ? option.most_of(allocator_.kinds()[kind].per_node) : option.each;
      if (!option.allows(kind)) most = 0;
    }
    for (int gpus = option.each; gpus <= most; ++gpus) {
      const Time time = first_room(gpu_set, gpus, from, length);
      if (time >= soonest) break;
      times_.push_back(time);
      if (std::ssize(times_) == 2 * needed - 1) soonest = keep_earliest(times_, needed);
    }
  }
  return std::ssize(times_) >= needed ? keep_earliest(times_, needed) : soonest;
}

Time Plan::next_release(Time after) {
  Time next = Time::never();
  for (int gpu_set = 0; gpu_set < std::ssize(profiles_); ++gpu_set) {
    int before = 0;
    for (const Step& step : steps(gpu_set)) {
      if (step.from >= next) break;
      if (std::exchange(before, step.free) < step.free && step.from > after) next = step.from;
    }
  }
  return next;
}

Reservation Plan::earliest(const Footprint& footprint, Time now, Time length, const RandomStream& random) {
  const bool simple = footprint.pools.size() == 1 && footprint.pools.front().size() == 1;
  const int least = simple ? footprint.pools.front().front().least : 1;
  for (int gpu_set = 0; gpu_set < std::ssize(profiles_); ++gpu_set) steps(gpu_set);
  Time start = not_before(footprint, now, length);
  while (start != Time::never()) {
    const Time end = planned_end(start, length);
    std::vector<std::pair<Time, Piece>> ready;  // since when
    for (int gpu_set = 0; gpu_set < std::ssize(profiles_); ++gpu_set) {
      if (first_free(gpu_set, least) > start) continue;
      const int free = room(gpu_set, start, end);
      if (free < least) continue;
      const Time since = std::prev(std::ranges::upper_bound(steps(gpu_set), start, {}, &Step::from))->from;
      ready.emplace_back(std::max(since, now), Piece{gpu_set, free});
    }
    // Prefer the GPUs freed last, which leaves the others for backfilling. But behind a job of unknown length, which
    // may end at any moment, prefer those that are idle already.
    std::ranges::sort(ready, {}, [&](const auto& one) {
      return std::pair(start == far_future ? one.first : start - one.first, one.second.gpu_set);
    });
    std::vector<Piece> offered;
    offered.reserve(ready.size());
    for (const auto& [since, piece] : ready) offered.push_back(piece);
    std::vector<Piece> pieces = allocator_.fit(footprint, offered, random);
    if (!pieces.empty()) return {start, end, std::move(pieces)};
    start = next_release(start);
    if (start != Time::never()) start = not_before(footprint, start, length);
  }
  return {};
}

void Plan::add(const Reservation& reservation) {
  starts_.insert(reservation.start);
  for (const Piece& piece : reservation.pieces) {
    profiles_[piece.gpu_set].reservations.push_back({reservation.start, reservation.end, piece.gpus});
    profiles_[piece.gpu_set].changes = 0;
  }
}

void Plan::remove(const Reservation& reservation) {
  starts_.erase(starts_.find(reservation.start));
  for (const Piece& piece : reservation.pieces) {
    std::vector<ReservedGpus>& reservations = profiles_[piece.gpu_set].reservations;
    reservations.erase(std::ranges::find(reservations, ReservedGpus{reservation.start, reservation.end, piece.gpus}));
    profiles_[piece.gpu_set].changes = 0;
  }
}

}  // namespace clustersim
