#include "workloads/operations/scheduling/plan.h"

#include <algorithm>
#include <map>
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

Time just_after(Time time) { return std::min(time, far_future) + Time::from_ns(1); }

bool needs_idle_nodes(const Footprint& footprint) {
  return footprint.shortlist && footprint.shortlist->only_idle_nodes;
}

}  // namespace

Plan::Plan(Allocator& allocator) : allocator_(allocator), profiles_(allocator.gpu_sets().size()) {}

const Availability& Plan::availability(int gpu_set) {
  Profile& profile = profiles_[gpu_set];
  const Allocator::GpuSet& present = allocator_.gpu_sets()[gpu_set];
  if (std::exchange(profile.changes, present.changes) != present.changes) {
    profile.running.clear();
    profile.entered.reset();
    for (auto gpu = present.gpus.begin(); gpu != present.gpus.end();) {
      const Time time = allocator_.free_from(*gpu);
      int together = 0;
      for (; gpu != present.gpus.end() && allocator_.free_from(*gpu) == time; ++gpu) ++together;
      profile.running.change(time, together);
    }
  }
  if (profile.reservations.empty()) return profile.running;
  if (!profile.entered) profile.all = profile.running;
  for (const ReservedGpus& reserved : std::span(profile.reservations).subspan(profile.entered.value_or(0))) {
    profile.all.change(reserved.start, -reserved.gpus);
    profile.all.change(reserved.end, reserved.gpus);
  }
  profile.entered = profile.reservations.size();
  return profile.all;
}

Outlooks& Plan::outlooks(int gpus, Time now) {
  allocator_.changed().drain([this](int gpu_set) { outdate(gpu_set); });
  untold_.drain([this](int gpu_set) {
    outdate(gpu_set);
    told_.insert(gpu_set);
  });
  const auto known = std::ranges::find(outlooks_, gpus, &Outlooks::gpus);
  Outlooks& outlooks =
      known != outlooks_.end() ? *known : outlooks_.emplace_back(static_cast<int>(profiles_.size()), gpus);
  outlooks.update(now, [this](int gpu_set) -> const Availability& { return availability(gpu_set); });
  return outlooks;
}

void Plan::outdate(int gpu_set) {
  for (Outlooks& outlooks : outlooks_) outlooks.outdate(gpu_set);
}

std::span<const Piece> Plan::openings(const Footprint& footprint, Time now, Time end) {
  const IndexSet none;
  const IndexSet& in_the_way = starts_.empty() || starts_.front() > end ? none : reserved_;
  const int least = footprint.shortlist ? footprint.shortlist->least : 1;
  openings_.clear();
  in_the_way.visit_common(allocator_.open(), [&](int gpu_set) {
    const int free = allocator_.gpu_sets()[gpu_set].free;
    const int gpus = free < least ? 0 : std::min(free, room(gpu_set, now, end));
    if (gpus >= least) openings_.push_back({gpu_set, gpus});
  });
  allocator_.add_openings(footprint, in_the_way, openings_);
  return openings_;
}

Time Plan::last_start_before(Time time) const {
  const auto next = std::ranges::lower_bound(starts_, time);
  return next == starts_.begin() ? Time() : *std::prev(next);
}

// A lower bound on the job's start: by then enough nodes have each had room for it, though perhaps not at once.
Time Plan::not_before(const Query& query, Time from, Time guess) {
  const auto soonest_before = [&](Time bound) {
    for (const PlacementOption& option : query.footprint.pools.front()) bound = soonest_for(query, option, from, bound);
    return bound;
  };
  if (from <= guess && guess != Time::never()) {
    if (const Time soonest = soonest_before(just_after(guess)); soonest <= guess) return soonest;
  }
  return soonest_before(Time::never());
}

int Plan::most_on_a_node(const PlacementOption& option, int kind) const {
  if (!option.allows(kind)) return 0;
  return option.scatters ? option.most_of(allocator_.kinds()[kind].per_node) : option.each;
}

// A job that scatters counts GPUs rather than nodes.
Time Plan::soonest_for(const Query& query, const PlacementOption& option, Time from, Time soonest) {
  if (option.node_count > 0) return soonest_on_node_count(query, option, from, soonest);
  const int needed = option.scatters ? option.shape.gpus : option.nodes;
  times_.clear();
  in_time_.clear();
  Time bound = just_after(soonest);
  int kind = -1;
  int most = 0;
  outlooks(option.each, query.now).search(query.length, bound, [&](int id, const Outlook& outlook) {
    const Allocator::GpuSet& gpu_set = allocator_.gpu_sets()[id];
    if (gpu_set.spare && !query.footprint.with_spares) return;
    if (std::exchange(kind, gpu_set.kind) != gpu_set.kind) most = most_on_a_node(option, kind);
    for (int gpus = option.each; gpus <= most; ++gpus) {
      const bool only_for_good = gpus == option.each && outlook.longest_hole < query.length;
      const Time time =
          only_for_good ? std::max(from, outlook.for_good) : availability(id).first_room(gpus, from, query.length);
      if (gpus == option.each && time < bound) in_time_.push_back(id);
      if (time >= soonest) break;
      times_.push_back(time);
      if (std::ssize(times_) == 2 * needed - 1) soonest = keep_earliest(times_, needed);
    }
    bound = just_after(soonest);
  });
  return std::ssize(times_) >= needed ? keep_earliest(times_, needed) : soonest;
}

// The emptiest N nodes have a k-th GPU on as many of them as have k free, up to N.
Time Plan::soonest_on_node_count(const Query& query, const PlacementOption& option, Time from, Time soonest) {
  std::vector<std::pair<Time, int>> gains;  // when a node first has room for so many GPUs
  outlooks(1, query.now).search(query.length, soonest, [&](int id, const Outlook& /*outlook*/) {
    const Allocator::GpuSet& gpu_set = allocator_.gpu_sets()[id];
    if (!option.allows(gpu_set.kind) || (gpu_set.spare && !query.footprint.with_spares)) return;
    for (int gpus = 1; gpus <= std::ssize(gpu_set.gpus); ++gpus) {
      const Time time = availability(id).first_room(gpus, from, query.length);
      if (time >= soonest) break;
      gains.emplace_back(time, gpus);
    }
  });
  std::ranges::sort(gains);
  std::map<int, int> nodes_with;
  for (int room = 0; const auto& [time, gpus] : gains) {
    if (++nodes_with[gpus] <= option.node_count) ++room;
    if (room >= option.shape.gpus && nodes_with[1] >= option.node_count) return time;
  }
  return soonest;
}

// The GPUs freed last are preferred, which leaves the others for backfilling. But behind a job of unknown length, which
// may end at any moment, those that are idle already are.
bool Plan::add_if_ready(const Query& query, int gpu_set, int gpus, Time start) {
  const auto [room, last_change] = availability(gpu_set).room(start, planned_end(start, query.length));
  if (room < gpus) return false;
  const Time since = std::max(last_change, query.now);
  ready_.push_back({start == far_future ? since - query.now : start - since, {gpu_set, room}});
  return true;
}

void Plan::sort_ready() {
  std::ranges::sort(ready_, {}, [](const Ready& one) { return std::pair(one.order.ns(), one.piece.gpu_set); });
}

std::vector<Piece> Plan::fit_at(const Query& query, Time start, const Applicant& applicant) {
  const Footprint& footprint = query.footprint;
  const bool simple = footprint.pools.size() == 1 && footprint.pools.front().size() == 1;
  const int least = simple ? footprint.pools.front().front().least : 1;
  ready_.clear();
  outlooks(least, query.now).search(query.length, just_after(start), [&](int gpu_set, const Outlook& /*outlook*/) {
    add_if_ready(query, gpu_set, least, start);
  });
  sort_ready();
  openings_.resize(ready_.size());
  std::ranges::transform(ready_, openings_.begin(), &Ready::piece);
  return allocator_.fit(footprint, openings_, applicant);
}

// The same where all that the job can use is alike, so that it takes the first few. `start` is from `not_before`.
std::vector<Piece> Plan::idle_nodes_at(const Query& query, Time start) {
  const PlacementOption& option = query.footprint.pools.front().front();
  ready_.clear();
  for (int unbeatable = 0; const int gpu_set : in_time_) {
    const bool is_best = add_if_ready(query, gpu_set, option.each, start) && ready_.back().order == Time();
    if (is_best && ++unbeatable == option.nodes) break;
  }
  if (std::ssize(ready_) < option.nodes) return {};
  sort_ready();
  std::vector<Piece> pieces(option.nodes);
  std::ranges::transform(std::span(ready_).first(option.nodes), pieces.begin(), &Ready::piece);
  return pieces;
}

Time Plan::next_release(Time after) {
  Time next = Time::never();
  for (int gpu_set = 0; gpu_set < std::ssize(profiles_); ++gpu_set) {
    next = std::min(next, availability(gpu_set).next_release(after));
  }
  return next;
}

// The first job's reservation is asked for again whenever any job ends early or is backfilled. If it needs idle nodes,
// only the times at which nodes fall idle matter, and only those up to its start.
Reservation Plan::earliest(const Footprint& footprint, Time now, Time length, const Applicant& applicant, Time guess) {
  const Query query{footprint, now, length};
  if (!starts_.empty() || !needs_idle_nodes(footprint)) return search(query, applicant, guess);
  const Time first_change = outlooks(footprint.pools.front().front().each, now).take_first_change();
  const bool asked_before = first_.footprint == &footprint && first_.length == length;
  if (asked_before && now < first_.valid_until && first_change > first_.reservation.start) return first_.reservation;
  Reservation found = search(query, applicant, guess);
  first_ = {&footprint, length, found.start, found};
  for (const Piece& piece : found.pieces) {
    const Time idle_from = availability(piece.gpu_set).room(found.start, found.end).since;
    if (idle_from > now) first_.valid_until = std::min(first_.valid_until, idle_from);
  }
  return found;
}

Reservation Plan::search(const Query& query, const Applicant& applicant, Time guess) {
  Time start = not_before(query, query.now, guess);
  while (start != Time::never()) {
    std::vector<Piece> pieces =
        needs_idle_nodes(query.footprint) ? idle_nodes_at(query, start) : fit_at(query, start, applicant);
    if (!pieces.empty()) return {start, planned_end(start, query.length), std::move(pieces)};
    // Either some nodes' holes had closed by then, or enough nodes were free but they were not the right ones.
    if (const Time later = not_before(query, start, guess); std::exchange(start, later) != later) continue;
    start = next_release(start);
    if (start != Time::never()) start = not_before(query, start, guess);
  }
  return {};
}

void Plan::add(const Reservation& reservation) {
  starts_.insert(std::ranges::upper_bound(starts_, reservation.start), reservation.start);
  for (const Piece& piece : reservation.pieces) {
    profiles_[piece.gpu_set].reservations.push_back({reservation.start, reservation.end, piece.gpus});
    reserved_.insert(piece.gpu_set);
    untold_.insert(piece.gpu_set);
  }
}

void Plan::remove(const Reservation& reservation) {
  starts_.erase(std::ranges::lower_bound(starts_, reservation.start));
  for (const Piece& piece : reservation.pieces) {
    std::vector<ReservedGpus>& reservations = profiles_[piece.gpu_set].reservations;
    reservations.erase(std::ranges::find(reservations, ReservedGpus{reservation.start, reservation.end, piece.gpus}));
    if (reservations.empty()) reserved_.erase(piece.gpu_set);
    profiles_[piece.gpu_set].entered.reset();
    untold_.insert(piece.gpu_set);
  }
}

void Plan::remove_all() {
  starts_.clear();
  reserved_.drain([this](int gpu_set) {
    Profile& profile = profiles_[gpu_set];
    profile.reservations.clear();
    profile.entered.reset();
  });
  told_.drain([this](int gpu_set) { outdate(gpu_set); });
  untold_.drain([](int /*gpu_set*/) {});
}

}  // namespace clustersim
