#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/sweep.h"

namespace clustersim {

// Run R of a sweep is replication R % replications of point R / replications. Shard I of N has runs I, I + N, ...
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  std::int64_t size(std::int64_t runs) const { return (runs - index + count - 1) / count; }
  std::int64_t run(std::int64_t row) const { return index + (row * count); }
};

// What all shards of a sweep have in common.
struct SweepIdentity {
  std::string name;
  std::string scenario;     // as it was given: a YAML document for each base file, the file itself and each override
  std::string fingerprint;  // of that, of the files that it names and of the program
  std::int64_t seed = 1;
  std::int64_t points = 0;
  std::int64_t replications = 1;

  std::int64_t runs() const { return points * replications; }
};

struct SweepPlan {
  ScenarioSource source;
  Overrides overrides;
  Sweep sweep;
  SweepIdentity identity;
  std::vector<std::string> inputs;  // the absolute paths of the files that it reads
  std::vector<std::string> warnings;

  LoadedScenario load(std::int64_t point, std::int64_t replication) const {
    return source.load(overrides_at(sweep, overrides, point, replication));
  }
};

// Loads a few points, to try each path and each value that is not a number. Throws InputError when a path is wrong, or
// when none of them loads.
SweepPlan plan_sweep(const ScenarioSource& source, const Overrides& overrides);

// Its multiples, modulo `points`, visit every point once, and the first few lie all over the sweep.
std::int64_t scattering_stride(std::int64_t points);

}  // namespace clustersim
