// What senders tell the links' history. Contention changes a long transfer's rate, so its bytes are entered as they
// move: spread evenly over its time, they would overfill a link in some bins.

#include <algorithm>

#include "sim/network/traffic.h"

namespace clustersim {

void Traffic::keep_history(Time first_bin, int links_of_each_tier) {
  history_ = std::make_unique<LinkHistory>(first_bin, links_of_each_tier, tiers_);
  network_.before_rates_change([this] {
    const Time now = events_.now();
    const Time steady_since = std::exchange(rates_changed_, now);
    const std::int64_t width = history_->bin_width(now).ns();
    if (steady_since.ns() / width == now.ns() / width) return;
    for (Sender* sender : followed_) sender->record_progress(steady_since);
  });
}

void Sender::follow_transfers(std::int64_t job) {
  if (traffic_.history_ && !std::exchange(followed_, job)) traffic_.followed_.push_back(this);
}

void Sender::record(InFlight& transfer, Bytes left, Time time) {
  if (!followed_) return;
  left = std::min(left, transfer.unrecorded);
  time = std::max(time, transfer.recorded_until);
  routes_[transfer.route].timeline.add(std::exchange(transfer.unrecorded, left) - left,
                                       std::exchange(transfer.recorded_until, time), time,
                                       traffic_.history_->first_bin());
}

void Sender::record_progress(Time steady_since) {
  const Time now = traffic_.events_.now();
  for (InFlight& transfer : in_flight_) {
    if (transfer.transfer < 0) continue;
    const Bytes left = traffic_.network_.remaining(transfer.transfer);
    if (steady_since > transfer.recorded_until) {
      record(transfer, left + traffic_.network_.rate(transfer.transfer) * (now - steady_since).seconds(), steady_since);
    }
    record(transfer, left, now);
  }
}

}  // namespace clustersim
