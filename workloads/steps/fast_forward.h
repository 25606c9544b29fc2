#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "sim/event_queue.h"
#include "sim/network/traffic.h"
#include "workloads/steps/jump_policy.h"

namespace clustersim {

class Stepper;

// Loading and checkpoints use senders apart from that of the job's steps. Their ids are negative.
inline constexpr int side_senders = 3;
inline std::int64_t side_sender_id(std::int64_t job, int number) { return -1 - (job * side_senders) - number; }
inline std::int64_t job_of_sender(std::int64_t id) { return id >= 0 ? id : (-1 - id) / side_senders; }

// Skips steps that repeat. Jobs that contend form a group, which is simulated for a window of steps, paused, and
// resumed where each job's measured pace would have brought it. jump_policy.h decides when and how far.
//
// A group that contends with a sender that has no steps, such as a service, is never skipped. Any change of rivals or
// links ends a jump at once. An idle sender, such as a job's checkpoint writer between checkpoints, is no one's rival.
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
    GroupHistory history;
    bool skippable = true;
    bool jumping = false;
    EventId landing;
  };
  struct Member {
    Stepper* stepper;
    std::vector<std::int64_t> rivals;
    std::int64_t link_changes = 0;
    std::shared_ptr<Group> group;
  };

  bool all_idle(const std::vector<std::int64_t>& senders) const;
  void rivals_changed(const Sender& sender);
  void measure_anew(std::int64_t job);
  std::shared_ptr<Group> group_of(std::int64_t job);
  GroupTraits traits_of(const Group& group) const;
  bool slowed(const Group& group) const;
  bool calm(const Group& group) const;
  bool measured(const Group& group) const;
  void jump(const std::shared_ptr<Group>& group);
  void land(const std::shared_ptr<Group>& group, bool as_planned);
  void disband(std::int64_t job);

  EventQueue& events_;
  bool enabled_;
  std::map<std::int64_t, Member> members_;  // by job
  std::set<std::int64_t> idle_;
};

}  // namespace clustersim
