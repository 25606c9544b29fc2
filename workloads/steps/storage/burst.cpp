#include "workloads/steps/storage/burst.h"

#include <array>
#include <utility>

#include "workloads/job/world.h"
#include "workloads/steps/fast_forward.h"

namespace clustersim {

Burst::Burst(const Allocation& allocation, Purpose purpose, Transfer transfer)
    : world_(allocation.world),
      ledger_(allocation.ledger),
      job_(allocation.id),
      purpose_(purpose),
      transfer_(std::move(transfer)),
      sender_(world_.traffic, side_sender_id(job_, static_cast<int>(purpose))) {
  world_.fast_forward.add_burst(sender_, purpose == Purpose::background_save);
  sender_.set_owner(job_);
  if (transfer_.bytes > Bytes{}) route_ = sender_.declare(transfer_.demand, 0);
}

Burst::~Burst() {
  world_.events.cancel(timer_);
  world_.fast_forward.forget(sender_);
}

void Burst::send(std::function<void()> done) {
  done_ = std::move(done);
  timer_ = world_.events.after(Time::ceil(transfer_.latency), [this] {
    if (route_ < 0) {
      std::exchange(done_, nullptr)();
      return;
    }
    start_ = world_.events.now();
    const std::optional<Seconds> least = world_.fast_forward.begin_burst(sender_, time_alone());
    const Bandwidth limit = least ? transfer_.bytes / *least : unlimited;
    sender_.follow(sender_.send(route_, transfer_.bytes, limit, [this] { arrive(); }), start_);
  });
}

void Burst::arrive() {
  constexpr std::array activities{"loading", "checkpoint", "background checkpoint"};
  static_assert(activities.size() == side_senders);
  const Time now = world_.events.now();
  sender_.count(route_, transfer_.bytes, start_, now);
  world_.trace.transfer(job_, activities[static_cast<std::size_t>(purpose_)], transfer_.bytes, start_, now);
  const Time alone = Time::ceil(transfer_.bytes / sender_.rate_alone(route_)) + Time::from_ns(1);
  if (purpose_ != Purpose::background_save && now - start_ > alone) {
    ledger_.neighbour_delay = ledger_.neighbour_delay.value_or(Seconds{}) + (now - start_ - alone).seconds();
  }
  world_.fast_forward.end_burst(sender_);
  std::exchange(done_, nullptr)();
}

Seconds Burst::time_alone() const {
  return transfer_.latency + (route_ < 0 ? Seconds{} : transfer_.bytes / sender_.rate_alone(route_));
}

}  // namespace clustersim
