#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/registry.h"
#include "sim/time.h"

namespace clustersim {

enum class TraceLevel : std::uint8_t { summary, standard, full };
enum class MemoryCheck : std::uint8_t { error, warn };

struct TraceSettings {
  TraceLevel level = TraceLevel::standard;
  std::optional<Seconds> interval;  // the width of the series' bins, at least
  std::vector<Seconds> window;      // empty, or [from, to]: when spans are recorded
  std::vector<int> gpus;            // empty, or the GPUs whose rank classes get spans
  int links = 8;                    // of each tier, whose traffic is recorded by job

  // The width that every Series of a simulation begins with.
  Time first_bin() const { return std::max(Time::from_ns(1), Time::nearest(interval.value_or(Seconds{1e-6}))); }
};

// A measurement of the user's own, against a fit by `calibrate` that did not see it.
struct KeptOutPoint {
  std::string kind, figure;  // as under `accuracy`
  double slowdown = 1;       // the real time over the predicted one
  double shift = 1;          // the calibrated time over that of the built-in constants
  std::vector<Named<std::string>> features;
};

// The `simulation` key of a scenario.
struct Settings {
  bool fold_ranks = true;
  bool replicas_apart = true;  // where folding them is inexact; no key, but a search turns it off to be quick
  bool fast_forward = true;
  bool sample_services = true;
  std::optional<int> hashings;  // of ECMP, that a run is repeated with
  MemoryCheck memory_check = MemoryCheck::error;
  double memory_headroom = 0;  // the share of GPU memory to leave free
  TraceSettings trace;
  std::optional<Seconds> until;
  Seconds warm_up;  // left out of the cluster's and the queue's figures
  std::vector<KeptOutPoint> kept_out;
  std::optional<std::string> without_source;  // of published measurements

  Time end() const { return until ? Time::nearest(*until) : Time::never(); }
  Bytes usable(Bytes memory) const { return memory * (1 - memory_headroom); }
};

}  // namespace clustersim
