#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "sim/event_queue.h"
#include "sim/network/traffic.h"
#include "workloads/steps/burst_delays.h"
#include "workloads/steps/jump_policy.h"

namespace clustersim {

class Stepper;

// Loading and checkpoints use senders apart from that of the job's steps. Their ids are negative.
inline constexpr int side_senders = 3;
inline std::int64_t side_sender_id(std::int64_t job, int number) { return -1 - (job * side_senders) - number; }
inline std::int64_t job_of_sender(std::int64_t id) { return id >= 0 ? id : (-1 - id) / side_senders; }

// A sender without steps that is simulated only in windows of its time, and rests between them: a long service. It
// rests only while its rivals jump or rest too, so that none is measured without it.
class SampledSender {
 public:
  virtual ~SampledSender() = default;

  // How long its rivals may jump from now. None while it has to meet their traffic.
  virtual std::optional<Seconds> lets_rivals_jump() = 0;
  virtual bool wants_rest() const = 0;
  virtual void rest() = 0;
  virtual void wake() = 0;
  virtual void rivals_landed() = 0;
  virtual void unsettle() = 0;  // its links or its rivals have changed
};

// Skips steps that repeat. Jobs that contend form a group, which is simulated for a window of steps, paused, and
// resumed where each job's measured pace would have brought it. jump_policy.h decides when and how far.
//
// A group that contends with a sender that has no steps, such as a service, is never skipped, unless that is a
// SampledSender. Any change of rivals or links ends a jump at once. An idle sender, such as a job's checkpoint writer
// between checkpoints, is no one's rival.
//
// Checkpoints come too often to measure the group anew for each. So a jump goes on through a short break of one of its
// jobs. A burst interrupts it only until it is known what that burst costs, and is *replayed* from then on: it takes as
// long as it did, and delays the jobs as much.
class FastForward {
 public:
  FastForward(EventQueue& events, Traffic& traffic, bool enabled);

  void add(Stepper& stepper);
  void stepped(Stepper& stepper);  // it has begun a step
  // The job has ended, and its rivals go on without it.
  void remove(Stepper& stepper);
  // As `remove`, but safe while a simulation is being torn down.
  void forget(const Stepper& stepper);

  // A job is idle until its first steps, and on a break between its stretches of steps.
  void begin_break(const Stepper& stepper);
  void end_break(const Stepper& stepper);
  bool is_idle(std::int64_t sender) const { return idle_.contains(sender); }
  void forget(const Sender& sender) {
    idle_.erase(sender.job());
    sampled_.erase(sender.job());
    bursts_.erase(sender.job());
  }

  // A burst is idle but from its beginning to its end. If it is replayed, it is told how long to take at least.
  void add_burst(const Sender& sender, bool beside_own_steps);
  std::optional<Seconds> begin_burst(const Sender& sender, Seconds time_alone);
  void end_burst(const Sender& sender);
  std::vector<BurstDelays::Meeting> bursts_against(const Sender& sender) const;  // those under way

  // Until the sender is forgotten.
  void add(const Sender& sender, SampledSender& sampled) { sampled_[sender.job()] = {&sender, &sampled}; }
  // Has it rest, with the SampledSenders that it contends with, if all want to and their other rivals are away.
  void try_rest(std::int64_t sampled);
  void wake_rivals(const Sender& sender) { tell(sender.rivals(), &SampledSender::wake); }

 private:
  struct Group {
    std::vector<std::int64_t> jobs;
    std::vector<std::int64_t> services;  // the SampledSenders among their rivals
    GroupHistory history;
    bool skippable = true;
    bool jumping = false;
    Time until;  // the end of its jump, even while a burst interrupts that
    EventId landing;
  };
  struct Member {
    Stepper* stepper;
    std::vector<std::int64_t> rivals;
    std::int64_t link_changes = 0;
    std::shared_ptr<Group> group;
    Time went_on;     // after its last break
    EventId leaving;  // its group, if its break lasts
  };
  struct KnownBurst {
    bool can_meet(std::int64_t job) const { return beside_own_steps || job != job_of_sender(sender->job()); }
    Seconds mean_time() const { return time_measured / static_cast<double>(times_measured); }

    const Sender* sender;
    bool beside_own_steps;
    std::int64_t times_measured = 0;
    Seconds time_measured;
    // Of its latest sending.
    Time began;
    Seconds time_alone;
    bool replayed = false;
    bool is_sample = false;  // it meets jobs, and no other burst
  };

  struct Sampled {
    const Sender* sender;
    SampledSender* service;
    std::vector<std::int64_t> rivals;
    std::int64_t link_changes = 0;
  };

  void set_idle(const Sender& sender, bool idle);
  void tell(const std::vector<std::int64_t>& services, void (SampledSender::*news)());
  std::optional<Time> longest_jump(const Group& group) const;
  bool is_away(std::int64_t sender) const;
  bool all_idle(const std::vector<std::int64_t>& senders) const;
  void rivals_changed(const Sender& sender);
  void measure_anew(std::int64_t job);
  std::shared_ptr<Group> group_of(std::int64_t job);
  GroupTraits traits_of(const Group& group) const;
  bool slowed(const Group& group) const;
  bool calm(const Group& group) const;
  bool measured(const Group& group) const;
  void jump(const std::shared_ptr<Group>& group);
  void pause(Group& group);
  void land(const std::shared_ptr<Group>& group, bool as_planned);
  void disband(std::int64_t job);
  void try_recall(std::int64_t job);
  void consider_jump(std::int64_t job);

  void allow_break(std::int64_t job);
  void note_slowdown(Group& group) const;
  std::vector<Member*> jobs_against(const KnownBurst& burst);
  bool is_disturbed(const Group& group) const;
  bool can_replay(const KnownBurst& burst, std::span<Member* const> jobs) const;
  void interrupt(std::int64_t job);

  EventQueue& events_;
  bool enabled_;
  std::map<std::int64_t, Member> members_;  // by job
  std::map<std::int64_t, Sampled> sampled_;
  std::map<std::int64_t, KnownBurst> bursts_;
  std::set<std::int64_t> idle_;
};

}  // namespace clustersim
