#pragma once

#include <functional>
#include <vector>

#include "sim/network/traffic.h"

namespace clustersim {

// What goes over one route in one iteration.
struct RouteSend {
  Sender::RouteId route = 0;
  Bytes bytes;  // of one connection
  Seconds latency;
  Seconds wire_time;  // the bytes' time when nothing else is sent
  Bandwidth limit = unlimited;
};

// Communication that every iteration repeats, at a size in proportion to its tokens. It is planned once for each power
// of two, and interpolated between them.
class Channel {
 public:
  using Plan = std::function<Transfer(double tokens)>;

  Channel(Sender& sender, int stream, double repeats, const Plan& plan);

  RouteSend at(double tokens) const;                              // all its repeats together
  const std::vector<RouteSend>& knots() const { return knots_; }  // at the powers of two
  const std::vector<Sender::RouteId>& routes() const { return routes_; }

 private:
  std::vector<RouteSend> knots_;
  std::vector<Sender::RouteId> routes_;
};

}  // namespace clustersim
