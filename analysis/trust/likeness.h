#pragma once

#include <span>
#include <vector>

#include "scenarios/accuracy.h"
#include "workloads/job/features.h"

namespace clustersim {

// A measurement, as seen from one job.
struct Neighbour {
  const Measurement* measurement;
  double distance = 0;      // 0 for a twin, and about 1 for each large difference
  std::uint64_t alike = 0;  // a bit for each of the job's features that is the same, or nearly

  double error() const;  // the logarithm of its slowdown
  bool shares(std::uint64_t features) const { return (alike & features) == features; }
};

// Those of one figure, nearest first.
std::vector<Neighbour> neighbours_of(const Features& job, std::span<const Measurement> measurements,
                                     std::string_view figure);

// Of a measurement that is this much further off than the nearest. Far ones keep a say, which pools them.
double weight_at(double further);

// Null when it has no such feature.
const MeasuredFeature* find_feature(const Measurement& measurement, std::string_view name);

// The bits of the job's words that have at least this role.
std::uint64_t words_from(const Features& job, Feature::Role least);
// The bits of those of these features that the job has.
std::uint64_t named(const Features& job, std::initializer_list<std::string_view> names);
// Of those that make it the same GPU, and not just one of the same name.
inline std::uint64_t gpu_features(const Features& job) { return named(job, {"gpu", "flops", "bandwidth"}); }

}  // namespace clustersim
