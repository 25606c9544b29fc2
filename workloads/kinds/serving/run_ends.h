#pragma once

#include <cstdint>
#include <vector>

#include "workloads/kinds/serving/service_clock.h"

namespace clustersim {

class Replica;

// Tells replicas when their runs of iterations end, which is most of a service's events.
//
// With thousands of replicas at work, each event would wait for memory: for the event queue's, and then for the
// replica's. So the ends of the next second then wait in a ring of short stretches of time (a timing wheel). They
// become events one stretch before they are due, and their replicas are prefetched meanwhile.
class RunEnds : NonCopyable {
 public:
  using Id = std::uint32_t;

  RunEnds(ServiceClock& clock, std::size_t replicas);
  ~RunEnds() { clock_.cancel(turn_); }

  Id add(Replica& replica);
  void set(Id replica, Time end);  // in place of any that it had
  void cancel(Id replica);

 private:
  // Each stretch has a circular list of replicas, through a link of its own that follows theirs.
  struct Link {
    Id previous, next;
  };
  struct End {
    Replica* replica;
    Time time = Time::never();
    EventId event{};
  };

  std::int64_t stretch_of(Time time) const { return time.ns() >> stretch_bits_; }
  Id list_of(std::int64_t stretch) const { return replicas_ + static_cast<Id>(stretch & (stretches_ - 1)); }
  void unlink(Id replica);
  void reach(Id replica);
  void turn_before(std::int64_t stretch);
  void turn();

  ServiceClock& clock_;
  Id replicas_;
  std::int64_t stretches_;  // a power of two
  int stretch_bits_;        // a stretch has 2 ^ this many nanoseconds
  std::vector<Link> links_;
  std::vector<End> ends_;
  std::int64_t running_ = 0, listed_ = 0;
  std::int64_t next_stretch_ = 0;  // that `turn_` is for
  EventId turn_;
  bool turns_ = false;
  std::vector<const Replica*> imminent_;  // since the last turn
};

}  // namespace clustersim
