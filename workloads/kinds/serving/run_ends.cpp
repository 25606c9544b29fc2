#include "workloads/kinds/serving/run_ends.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "workloads/kinds/serving/prefetch.h"
#include "workloads/kinds/serving/replica.h"

namespace clustersim {
namespace {

constexpr int ring_bits = 30;  // of nanoseconds: about a second
// A busy replica ends some sixteen runs a second, so that a stretch has about four.
constexpr std::size_t stretches_for_replica = 4;
constexpr std::int64_t replicas_that_fit_in_cache = 128;

}  // namespace

RunEnds::RunEnds(ServiceClock& clock, std::size_t replicas)
    : clock_(clock),
      replicas_(static_cast<Id>(replicas)),
      stretches_(static_cast<std::int64_t>(std::bit_ceil(replicas * stretches_for_replica))),
      stretch_bits_(ring_bits - std::countr_zero(static_cast<std::uint64_t>(stretches_))),
      links_(replicas + stretches_) {
  for (Id link = 0; link < links_.size(); ++link) links_[link] = {link, link};
}

RunEnds::Id RunEnds::add(Replica& replica) {
  ends_.push_back({&replica});
  return static_cast<Id>(ends_.size() - 1);
}

void RunEnds::set(Id replica, Time end) {
  cancel(replica);
  ends_[replica].time = end;
  const std::int64_t stretch = stretch_of(end);
  const std::int64_t ahead = stretch - stretch_of(clock_.now());
  if (++running_ <= replicas_that_fit_in_cache || ahead < 2 || ahead >= stretches_) {
    ends_[replica].event = clock_.at(end, [this, replica] {
      prefetch(*ends_[replica].replica);
      reach(replica);
    });
    return;
  }
  const Id list = list_of(stretch);
  const Id last = std::exchange(links_[list].previous, replica);
  links_[last].next = replica;
  links_[replica] = {last, list};
  ++listed_;
  if (!turns_ || stretch < next_stretch_) turn_before(stretch);
}

void RunEnds::cancel(Id replica) {
  if (std::exchange(ends_[replica].time, Time::never()) == Time::never()) return;
  --running_;
  links_[replica].next == replica ? clock_.cancel(ends_[replica].event) : unlink(replica);
}

void RunEnds::unlink(Id replica) {
  const auto [previous, next] = std::exchange(links_[replica], {replica, replica});
  links_[previous].next = next;
  links_[next].previous = previous;
  --listed_;
}

void RunEnds::reach(Id replica) {
  ends_[replica].time = Time::never();
  --running_;
  ends_[replica].replica->end_run();
}

void RunEnds::turn_before(std::int64_t stretch) {
  clock_.cancel(turn_);
  turns_ = true;
  next_stretch_ = stretch;
  turn_ = clock_.at(Time::from_ns((stretch - 1) << stretch_bits_), [this] { turn(); });
}

void RunEnds::turn() {
  turns_ = false;
  for (const Replica* replica : imminent_) replica->prefetch_requests();  // their addresses have come by now
  imminent_.clear();
  for (const Id list = list_of(next_stretch_); links_[list].next != list;) {
    const Id replica = links_[list].next;
    unlink(replica);
    End& end = ends_[replica];
    end.event = clock_.at(end.time, [this, replica] { reach(replica); });
    imminent_.push_back(end.replica);
  }
  if (listed_ > 0) {
    std::int64_t stretch = next_stretch_ + 1;
    while (links_[list_of(stretch)].next == list_of(stretch)) ++stretch;
    turn_before(stretch);
  }
  for (const Replica* replica : imminent_) prefetch(*replica);
}

}  // namespace clustersim
