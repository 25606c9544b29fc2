#include "workloads/kinds/serving/channel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

namespace clustersim {

Channel::Channel(Sender& sender, int stream, double repeats, const Plan& plan) {
  constexpr int most_doublings = 16;
  std::vector<std::shared_ptr<const Demand>> demands;
  for (int doublings = 0; doublings <= most_doublings; ++doublings) {
    const Transfer transfer = plan(1 << doublings);
    const auto known = std::ranges::find(demands, transfer.demand) - demands.begin();
    if (known == std::ssize(demands)) {
      demands.push_back(transfer.demand);
      routes_.push_back(sender.declare(transfer.demand, stream));
    }
    const Bytes bytes = transfer.bytes * repeats;
    const Bandwidth rate = std::min(transfer.limit, sender.rate_alone(routes_[known]));
    knots_.push_back({routes_[known], bytes, transfer.latency * repeats, bytes / rate, transfer.limit});
  }
}

RouteSend Channel::at(double tokens) const {
  const auto whole = static_cast<std::uint64_t>(std::max(1.0, std::ceil(tokens)));
  const std::size_t upper = std::min<std::size_t>(std::bit_width(whole - 1), knots_.size() - 1);
  const double scale = tokens / (1 << upper);
  RouteSend send = knots_[upper];
  const Seconds upper_time = send.latency + send.wire_time;
  send.bytes *= scale;
  send.wire_time *= scale;
  if (upper > 0 && scale < 1) {
    const Seconds lower_time = knots_[upper - 1].latency + knots_[upper - 1].wire_time;
    send.latency = std::max(Seconds{}, lower_time + (upper_time - lower_time) * (2 * scale - 1) - send.wire_time);
  }
  return send;
}

}  // namespace clustersim
