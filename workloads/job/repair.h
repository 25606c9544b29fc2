#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace clustersim {

struct Job;

enum class RepairKind : std::uint8_t { degraded_link, slow_gpu, placement, rank_order, routing, layout };
const char* name_of(RepairKind kind);

// A change that buys no hardware, and may make a job or a scenario faster.
template <class Subject>
struct RepairOf {
  RepairKind kind;
  std::string change;                   // in words: "repair GPU 3, which takes 1.5 times as long"
  std::function<void(Subject&)> apply;  // also after others have been applied
};
using JobRepair = RepairOf<Job>;

// Those of its placement, and those of its kind.
std::vector<JobRepair> repairs_of(const Job& job);

}  // namespace clustersim
