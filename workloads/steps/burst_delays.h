#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "workloads/steps/program.h"

namespace clustersim {

// Time, and where it went.
struct Delay {
  void add(const Delay& more, double times);

  Seconds time;
  Breakdown parts{};
};

// Learns what each burst, such as the writing of a checkpoint, costs one job: how much longer than usual its steps take
// when they meet that burst.
class BurstDelays {
 public:
  struct Meeting {
    std::int64_t burst;
    Seconds length;  // bursts that meet one step share its delay by this; zero for one that is not being measured
  };

  void count(std::int64_t burst);                                 // it begins, and is measured
  void meet(const Meeting& meeting) { met_.push_back(meeting); }  // in the step under way
  bool has_met_any() const { return !met_.empty(); }
  void drop_step() { met_.clear(); }
  // `whole`: the step was simulated from its start, so it may count as a usual one.
  void end_step(const Delay& step, bool whole);
  void forget();  // the job's usual pace has changed

  std::int64_t times_measured(std::int64_t burst) const;
  Delay mean(std::int64_t burst) const;

 private:
  struct Samples {
    std::int64_t count = 0;
    Delay sum;
  };

  Samples usual_;
  std::map<std::int64_t, Samples> by_burst_;
  std::vector<Meeting> met_;
};

}  // namespace clustersim
