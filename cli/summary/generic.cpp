#include <algorithm>
#include <array>

#include "sim/results/wording.h"

namespace clustersim {

// For a kind that has no block of its own: each figure that the frame does not show.
JobBlock generic_block(const Figures& job) {
  constexpr std::array<std::string_view, 11> in_frame{
      "kind",   "status", "progress", "submit_s",           "start_s",      "end_s",
      "wait_s", "gpus",   "goodput",  "neighbour_slowdown", "interruptions"};
  JobBlock block;
  for (const Figure& figure : job) {
    if (std::ranges::count(in_frame, figure.key) > 0 || !known(job, figure.key)) continue;
    block.lines.push_back({key_in_words(figure.key), shown(job, figure.key)});
  }
  return block;
}

}  // namespace clustersim
