#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "workloads/operations/scheduling/kept_ranks.h"
#include "workloads/operations/scheduling/plan.h"
#include "workloads/operations/scheduling/policy.h"

namespace clustersim {

struct JobRecord;

// A job's place in the queue. Lower goes first.
struct QueueKey {
  double rank;  // minus the priority at time 0. All jobs age alike, so their order never changes.
  Time length;  // under shortest-first
  Time submit;
  std::int64_t origin;  // the scenario's job that it is or comes from
  std::int64_t id;

  auto operator<=>(const QueueKey&) const = default;
};

// GPU-seconds that decay with a half-life, as in Slurm's fair share.
struct DecayedUsage {
  double at(Time now, Seconds half_life) const;
  void add_gpus(double more, Time now, Seconds half_life);

  double used = 0;  // by `as_of`
  Time as_of;
  double gpus = 0;
};

struct QueueUser {
  double share = 1;
  std::optional<int> quota;
  double held = 0;  // against the quota
  DecayedUsage usage;
  std::map<QueueKey, JobRecord*> waiting;
  bool listed = false;
  bool has_submitted = false;

  bool is_over_quota(double gpus) const;
  // Its waiting jobs that the quota would let into the queue's order, which passes over at most `depth` others.
  std::vector<JobRecord*> within_quota(int depth) const;
};

// By (priority, minus the start, minus the id): the order of preemption.
using RunningJobs = std::map<std::tuple<int, std::int64_t, std::int64_t>, const JobRecord*>;

// A job, as the queue sees it.
struct JobRecord {
  // One of the jobs that start together, and what it needs by itself.
  struct Component {
    JobRecord* record;
    const Footprint* footprint;
    Time length;
    double fraction;
  };

  const Footprint* footprint = nullptr;
  Time length;  // as planned; never() when it is not known
  double fraction = 1;
  const Job* job = nullptr;
  const Outcome* outcome = nullptr;
  bool preemptible = true;
  bool waiting = false;
  std::optional<Reservation> reservation;
  RandomStream random;
  QueueKey key{};
  QueueUser* user = nullptr;
  Time last_promise = Time::never();  // the start of its last reservation
  KeptRanks ranks;
  // Until jobs that start together do, each has the footprint of all, and only the first is in the queue.
  std::vector<Component> components;  // of the first, with itself
  bool follows = false;
  // While it runs.
  Assignment assignment;
  RunningJobs::iterator among_running;
  const Footprint* usual_footprint = nullptr;  // when the policy has kept `footprint` to one node group

  Applicant applicant() const { return {job, random}; }
  double gpus() const { return footprint->gpus * fraction; }
  double whole_gpus() const { return footprint->whole_gpus * fraction; }
};

// Orders waiting jobs by priority, age and fair share, and holds back those over their quota. Reading its front costs
// the same however long it is.
class Queue {
 public:
  explicit Queue(const SchedulerSpec& spec);

  // Gives the job its user and key. Throws InputError when the job is larger than its quota.
  void register_job(JobRecord& record, Time submit, std::int64_t origin, std::int64_t id);
  void add(JobRecord& record);
  void remove(JobRecord& record);
  // Until the next `close_gaps`, every job keeps its place. One that is added gets a place at the end, as do those that
  // its user's quota then has room for.
  void freeze_order();
  // The job has taken its GPUs (1), or given them back (-1).
  void charge(const JobRecord& record, int sign, Time now);

  // Those with a quota or a share who have submitted no job.
  std::vector<std::string> absent_users() const;

  std::int64_t jobs() const { return jobs_; }
  std::int64_t gpus() const { return gpus_; }

  // Sets the order, which `at` then builds lazily. Until the next `sort`, remove only those that `at` has returned, and
  // add no job unless the order is frozen.
  void sort(Time now);
  // Drops the removed jobs from the order. Call it before they are destroyed.
  void close_gaps();
  JobRecord* at(std::size_t place) { return place < order_.size() ? order_[place] : read_to(place); }

 private:
  // How far one user's jobs have been read.
  struct Cursor {
    QueueUser* user;
    std::map<QueueKey, JobRecord*>::const_iterator next;
    double bonus;
    double claimed;  // by the user's running jobs and those read
    int skipped = 0;
  };

  static bool comes_later(const Cursor& a, const Cursor& b);
  bool tells_users_apart() const { return spec_.fair_share || spec_.default_quota || !spec_.quotas.empty(); }
  QueueUser& user_named(const std::string& name);
  JobRecord* read_to(std::size_t place);

  const SchedulerSpec& spec_;
  std::map<std::string, QueueUser> users_;
  std::vector<QueueUser*> listed_;  // all who have jobs waiting, and some who had
  double shares_ = 0;
  DecayedUsage usage_;
  std::int64_t jobs_ = 0;
  std::int64_t gpus_ = 0;
  std::vector<Cursor> cursors_;    // a heap
  std::vector<JobRecord*> order_;  // the front, as far as it has been read
  bool has_gaps_ = false;
  bool frozen_ = false;
};

}  // namespace clustersim
