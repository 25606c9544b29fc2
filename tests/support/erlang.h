#pragma once

namespace clustersim {

// Erlang's B formula: the share of arrivals that find every server busy, when those that do are turned away.
inline double erlang_loss(int servers, double offered) {
  double blocked = 1;
  for (int k = 1; k <= servers; ++k) blocked = offered * blocked / (k + offered * blocked);
  return blocked;
}

}  // namespace clustersim
