#pragma once

#include <cstdint>
#include <optional>

#include "topology/cluster.h"

namespace clustersim {

// A training job's data loader.
struct InputSettings {
  std::optional<Store> from;
  std::optional<Bytes> sample_size, decoded_size;
  Seconds cpu_time;             // of one core, for one sample
  std::optional<int> workers;   // for each GPU
  double samples_per_file = 0;  // 0: so many that opening files takes no time
  double cached = 0;
  bool prefetch = true;

  bool operator==(const InputSettings&) const = default;
};

struct CheckpointSettings {
  std::optional<Seconds> interval;  // without this or `every_steps`, Daly's optimum
  std::optional<std::int64_t> every_steps;
  std::optional<Store> to;
  bool async = false;
  std::optional<Bytes> size;
  Seconds overhead;

  bool operator==(const CheckpointSettings&) const = default;
};

}  // namespace clustersim
