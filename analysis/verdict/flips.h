#pragma once

#include <string>
#include <vector>

#include "analysis/verdict/contest.h"

namespace clustersim {

// The least change of one thing that would overturn a verdict.
struct Flip {
  std::string what;    // "price", "software speed", "utilization" or "limit"
  std::string design;  // whose it is
  double change = 0;   // relative to what the scenario has
  std::string winner;  // empty when the verdict goes to renting, or to none
  std::string text;
};

std::vector<Flip> flips_of(const Contest& contest, std::size_t best, std::optional<std::size_t> runner_up);

}  // namespace clustersim
