#pragma once

#include <string>

#include "analysis/trust/likeness.h"

namespace clustersim {

enum class Grade : std::uint8_t { measured, extrapolated, unmeasured };
const char* name_of(Grade grade);

// How well measurements support a result, and why.
struct Evidence {
  // The worst grade holds, and its reasons come first.
  void add(Grade at_best, std::string reason);
  Grade grade() const { return reasons.empty() ? Grade::measured : reasons.front().first; }

  std::vector<std::pair<Grade, std::string>> reasons;
};

// What the published measurements leave open, and how far off the model is on the nearest.
void weigh_published(Evidence& evidence, const Features& job, std::span<const Neighbour> published);
void weigh_own(Evidence& evidence, std::span<const Neighbour> own);
void weigh_unchecked(Evidence& evidence, const Features& job);

}  // namespace clustersim
