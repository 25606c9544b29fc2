#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/units.h"

// What a scheduler's log says, in whichever format it was.
namespace clustersim {

// One run of a job, or of one component of a heterogeneous job.
struct LoggedJob {
  // What it is to the one before it in the log.
  enum class Relation : std::uint8_t { none, component, requeued_run };

  std::string user;
  Seconds submit;  // when it could first start: from the replay's start, or from the end of the run that was requeued
  Seconds duration;
  double gpus = 0;  // in whole ones, over all its instances
  std::optional<Seconds> time_limit;
  std::optional<Seconds> wait;  // in the real queue
  Relation relation = Relation::none;
  int nodes = 0;                       // 0 when it is not known
  int instances = 1;                   // which need not share nodes
  std::vector<std::string> gpu_types;  // in lower case
  std::string mig;                     // the profile that it had, once for each of its `instances`
};

// Why a row of a log is not replayed.
enum class SkipReason : std::uint8_t {
  step,
  never_started,
  unfinished,
  no_submit_time,
  no_run_time,
  no_gpus,
  repeated
};

// How busy the real cluster was, by the log's own start times.
struct RecordedLoad {
  double peak_gpus = 0;
  // The share of all waiting during which the largest waiting job would have fitted below that peak.
  std::optional<double> waiting_beside_free_gpus;
};

struct JobLog {
  std::vector<LoggedJob> jobs;  // in the order of submission, but each directly after the one that it is related to
  std::int64_t rows = 0;
  std::array<std::int64_t, 7> skipped{};  // by SkipReason
  std::optional<RecordedLoad> load;       // none if it has no waits
  bool sped_up = false;
  std::vector<std::string> warnings;  // of what was assumed or left unused in reading it
};

}  // namespace clustersim
