#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "sim/event_queue.h"
#include "sim/network/traffic.h"

namespace clustersim {

class Stepper;

// What a job sends outside its steps has senders of its own, numbered below 0.
inline constexpr int side_senders = 3;
inline std::int64_t side_sender_id(std::int64_t job, int number) { return -1 - (job * side_senders) - number; }
inline std::int64_t job_of_sender(std::int64_t id) { return id >= 0 ? id : (-1 - id) / side_senders; }

// Skips steps that repeat.
//
// A job alone repeats exactly, so one step is simulated and the rest skipped. Jobs that contend form a group, which is
// simulated for a window of a few steps and then jumps, each job at the pace that it just had. That moves their phases
// as time would: jobs in step stay in step, and jobs that drift meet each other at every phase. Jumps are short enough
// that a group's life is sampled by many windows: the more its pace varies, the more. A group that contends with
// anything else is not skipped. Any change of rivals or links ends a jump at once. An idle sender, such as
// that of checkpoints between two of them, is no one's rival.
class FastForward {
 public:
  FastForward(EventQueue& events, Traffic& traffic, bool enabled);

  void add(Stepper& stepper);
  void stepped(Stepper& stepper);
  // The job has ended, and its rivals go on without it.
  void remove(Stepper& stepper);
  // As `remove`, but safe while a simulation is being torn down.
  void forget(const Stepper& stepper);

  void set_idle(const Sender& sender, bool idle);
  bool is_idle(std::int64_t sender) const { return idle_.contains(sender); }
  void forget(const Sender& sender) { idle_.erase(sender.job()); }

 private:
  struct Group {
    std::vector<std::int64_t> jobs;
    bool skippable = true;
    Time formed;
    std::vector<std::pair<Time, Time>> paces;  // by job, the shortest and longest step of any window
    bool settled = false;                      // it has been simulated for long while its jobs slowed each other
    bool jumping = false;
    EventId landing;
  };
  struct Member {
    Stepper* stepper;
    std::vector<std::int64_t> rivals;
    std::int64_t link_changes = 0;
    std::int64_t stretches = 0;  // of steps between breaks, begun so far
    std::shared_ptr<Group> group;
  };

  bool all_idle(const std::vector<std::int64_t>& senders) const;
  void rivals_changed(const Sender& sender);
  void measure_anew(std::int64_t job);
  std::shared_ptr<Group> group_of(std::int64_t job);
  bool keeps_one_pace(const Group& group) const;
  bool hindered(const Group& group) const;
  bool measured(const Group& group) const;
  Time longest_jump(Group& group, Time first_end) const;
  Time calm_moment_before(const Group& group, Time time) const;
  void jump(const std::shared_ptr<Group>& group);
  void land(const std::shared_ptr<Group>& group, bool as_planned);
  void disband(std::int64_t job);

  EventQueue& events_;
  bool enabled_;
  std::map<std::int64_t, Member> members_;  // by job
  std::set<std::int64_t> idle_;
};

}  // namespace clustersim
