#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "analysis/sweep/journal.h"
#include "analysis/sweep/points.h"
#include "analysis/sweep/result.h"

namespace clustersim {

// The row of one run. A point that is wrong or impossible gets its reason. `traces` is a directory, or empty.
Figures outcome_of_run(const SweepPlan& plan, std::int64_t run, const std::string& traces, const Progress& progress);

// Runs one shard of a sweep.
class SweepRunner {
 public:
  // `traces` is the directory for a trace of each run, or empty.
  SweepRunner(const SweepPlan& plan, Shard shard, std::string traces = "");

  // Takes over the runs that the journal has, and keeps each further one there as it ends.
  void resume(Journal& journal, bool restart);
  std::int64_t runs() const { return std::ssize(done_); }
  std::int64_t runs_done() const;
  // For runs that are done elsewhere.
  std::vector<std::int64_t> rows_left() const;
  void take(std::int64_t row, const Figures& outcome);

  // `progress` gets the number of runs done since the start, with shares of those under way, from one thread at a time.
  // 0 threads are all cores.
  SweepResult run(int threads, const std::function<void(double)>& progress) &&;

 private:
  const SweepPlan& plan_;
  Shard shard_;
  std::string traces_;
  Journal* journal_ = nullptr;
  std::vector<DataColumn> design_;
  std::vector<bool> done_;
  OutcomeColumns outcomes_;
};

}  // namespace clustersim
