#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/random.h"
#include "sim/units.h"

namespace clustersim {

// How each GPU, node or cable fails.
struct RandomFailures {
  Seconds mtbf;
  Distribution repair{2 * 3600.0};
};

struct CableChoice {
  std::string from, to;  // device names; an empty `to` means every cable of `from`
  int cables = 0;        // how many of them; 0 for all
};

// One of `gpu`, `node` and `link` fails.
struct FailureEvent {
  Seconds at;
  std::optional<int> gpu, node;
  std::optional<CableChoice> link;
  std::optional<Seconds> repair;  // none: never
};

// The `failures` key of a scenario.
struct FailureSpec {
  std::optional<RandomFailures> gpu, node, link;
  std::vector<FailureEvent> events;
  Seconds restart{600};
  int spares = 0;
  int give_up_after = 100;  // failures in a row with no new checkpoint

  bool any() const { return gpu || node || link || !events.empty(); }
};

}  // namespace clustersim
