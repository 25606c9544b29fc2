#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "workloads/job/trace.h"
#include "workloads/operations/scheduling/queue.h"

namespace clustersim {

enum class WaitReason : std::uint8_t { no_free_gpus, fragmentation, quota, reservation, priority };

// Divides each wait among its reasons, for the trace's /waits. Jobs that ask for the same wait for the same reason, so
// they share one set of clocks, and a long queue costs no more than a short one.
class WaitMeter {
  using Times = std::array<Time, 5>;  // by reason
  struct Key {
    std::size_t footprint;
    double fraction;
    const QueueUser* user;  // only if it has a quota
    auto operator<=>(const Key&) const = default;
  };
  struct Clocks {
    void advance(Time now) { totals[static_cast<std::size_t>(reason)] += now - std::exchange(as_of, now); }

    const Footprint* footprint;
    Time as_of;
    WaitReason reason = WaitReason::priority;
    // The jobs fit, and `reason` is the quota, which their user's earlier jobs claim. This holds for those earlier
    // ones.
    std::optional<WaitReason> if_listed;
    Times totals{};
    std::int64_t jobs = 0;
  };
  struct Wait {
    std::map<Key, Clocks>::iterator clocks;
    Time start;
    Times before;
    WaitReason listed_for{};  // in place of the quota, since `listed_since`
    std::optional<Time> listed_since;

    void unlist(Time now);
  };

 public:
  WaitMeter(Trace& trace, int backfill_depth);

  void begin(const JobRecord& record, Time now);
  // Does nothing for a job that is not waiting. `cut_short` by the end of the run, its wait has no end.
  void end(const JobRecord& record, Time now, bool cut_short = false);
  // Call it whenever the queue or the free GPUs have changed. `why` gives the reason for a job within its quota.
  void judge(Time now, const std::function<WaitReason(const Footprint&, double fraction)>& why);

 private:
  void list_within_quota(const QueueUser& user, Time now);

  Table table_;
  int backfill_depth_;
  std::vector<std::int64_t> listed_;
  std::map<Key, Clocks> clocks_;
  std::unordered_map<std::int64_t, Wait> waits_;  // by job; only looked up
};

}  // namespace clustersim
