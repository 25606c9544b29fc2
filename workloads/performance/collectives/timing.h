#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "workloads/performance/collectives/pattern.h"

namespace clustersim {

// What each operation costs on a server, whatever its size.
struct FixedTimes {
  Seconds launch;
  Seconds bulk_setup;  // added by LL128 and Simple
};
FixedTimes fixed_times(const Server& server, const CollectiveLibrary& library);

// A pattern under one protocol, reduced to the few numbers that time any size.
struct Timing {
  std::string_view protocol;
  std::shared_ptr<const Demand> demand;
  double share = 0;            // of the size, that each connection carries
  Seconds launch;              // overlaps with nothing
  Bandwidth copy = unlimited;  // the size over the time of a rank's local copy
  Seconds latency;             // of the critical path
  Seconds over_network;        // the part of that which queues in the fabric lengthen
  double exponent = 1;
  ChannelRamp ramp;
  // Rates of one connection: what the protocol and the algorithm allow, what the library expects from the servers' own
  // links, and what the fabric leaves of that.
  Bandwidth limit = unlimited, expected = unlimited, alone = unlimited;

  // What a library would predict. It knows nothing of oversubscription or hash collisions.
  Seconds estimate(Bytes size) const;
  Transfer transfer(Bytes size) const;
  // For a like group, whose links allow one connection this rate.
  Timing on_links(Bandwidth rate_alone) const;
  // Makes it no faster than `other`, or with `hashed` than what that expects, since its collisions are its own.
  void hold_to(const Timing& other, bool hashed);
};

// One for each protocol that the pattern and the hardware allow, Simple first.
std::vector<Timing> timings(const CollectiveGroup& group, Pattern pattern);

}  // namespace clustersim
