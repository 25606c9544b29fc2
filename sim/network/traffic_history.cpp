// What senders tell the links' history. `count` spreads a transfer's bytes evenly over its time, but contention changes
// its rate, so a long one would overfill a link in some bins. A transfer that is followed is therefore entered as it
// moves, and at its end the even spread is taken out again.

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

void Sender::follow(std::size_t slot, Time counted_from) {
  if (!traffic_.history_) return;
  if (!std::exchange(followed_, true)) traffic_.followed_.push_back(this);
  const Bytes bytes = traffic_.network_.remaining(in_flight_[slot].transfer);
  in_flight_[slot].course = {counted_from, bytes, bytes, traffic_.events_.now()};
}

void Sender::record(InFlight& transfer, Bytes left, Time time) {
  Course& course = transfer.course;
  left = std::min(left, course.left);
  routes_[transfer.route].timeline.add(std::exchange(course.left, left) - left, std::exchange(course.as_of, time), time,
                                       traffic_.history_->first_bin());
}

void Sender::record_progress(Time steady_since) {
  const Time now = traffic_.events_.now();
  for (InFlight& transfer : in_flight_) {
    if (transfer.course.bytes == Bytes{}) continue;
    const Bytes left = traffic_.network_.remaining(transfer.transfer);
    if (steady_since > transfer.course.as_of) {
      record(transfer, left + traffic_.network_.rate(transfer.transfer) * (now - steady_since).seconds(), steady_since);
    }
    record(transfer, left, now);
  }
}

void Sender::record_end(InFlight& transfer, Bytes left, bool will_be_counted) {
  const Course& course = transfer.course;
  if (course.bytes == Bytes{} || (will_be_counted && course.left == course.bytes)) return;
  const Time now = traffic_.events_.now();
  record(transfer, left, now);
  if (will_be_counted) {
    routes_[transfer.route].timeline.add(left - course.bytes, course.counted_from, now, traffic_.history_->first_bin());
  }
}

}  // namespace clustersim
