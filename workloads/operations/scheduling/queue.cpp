#include "workloads/operations/scheduling/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/error.h"

namespace clustersim {
namespace {

constexpr double quota_rounding = 1e-6;  // of sums of fractions

}  // namespace

double DecayedUsage::at(Time now, Seconds half_life) const {
  const double mean_life = half_life.value / std::numbers::ln2;
  const double faded = -std::expm1(-(now - as_of).seconds().value / mean_life);
  return used * (1 - faded) + gpus * mean_life * faded;
}

void DecayedUsage::add_gpus(double more, Time now, Seconds half_life) {
  *this = {at(now, half_life), now, std::max(0.0, gpus + more)};
}

bool QueueUser::is_over_quota(double gpus) const { return quota && gpus > *quota + quota_rounding; }

std::vector<JobRecord*> QueueUser::within_quota(int depth) const {
  std::vector<JobRecord*> within;
  double claimed = held;
  for (auto next = waiting.begin(); quota && next != waiting.end() && claimed < *quota && depth > 0; ++next) {
    if (is_over_quota(claimed + next->second->gpus())) {
      --depth;
    } else {
      claimed += within.emplace_back(next->second)->gpus();
    }
  }
  return within;
}

Queue::Queue(const SchedulerSpec& spec) : spec_(spec) {
  for (const auto& [name, quota] : spec.quotas) user_named(name).quota = quota;
  if (!spec.fair_share) return;
  for (const auto& [name, share] : spec.fair_share->shares) {
    const double before = std::exchange(user_named(name).share, share);
    shares_ += share - before;
  }
}

QueueUser& Queue::user_named(const std::string& name) {
  const auto [entry, added] = users_.try_emplace(name);
  if (added) {
    entry->second.quota = spec_.default_quota;
    shares_ += entry->second.share;
  }
  return entry->second;
}

void Queue::register_job(JobRecord& record, Time submit, std::int64_t origin, std::int64_t id) {
  const Job& job = *record.job;
  record.user = &user_named(tells_users_apart() ? job.user : "");
  record.user->has_submitted = true;
  if (record.user->is_over_quota(record.gpus())) {
    throw InputError(fmt::format("the job can never start: it needs {} GPUs, and the quota of user '{}' is {}",
                                 record.gpus(), job.user, record.user->quota.value_or(0)));
  }
  const double youth = spec_.ageing ? submit.seconds() / *spec_.ageing : 0;
  record.key = {youth - job.priority, spec_.policy.value.shortest_first ? record.length : Time(), submit, origin, id};
}

std::vector<std::string> Queue::absent_users() const {
  std::vector<std::string> names;
  for (const auto& [name, user] : users_) {
    if (!user.has_submitted) names.push_back(name);
  }
  return names;
}

void Queue::add(JobRecord& record) {
  QueueUser& user = *record.user;
  record.waiting = true;
  if (frozen_) {
    std::vector<JobRecord*> joining = user.within_quota(spec_.backfill_depth);
    joining.push_back(&record);
    for (JobRecord* job : joining) {
      if (std::ranges::find(order_, job) == order_.end()) order_.push_back(job);
    }
  } else if (!order_.empty() && record.key <= order_.back()->key) {
    order_.clear();
  }
  user.waiting.emplace_hint(user.waiting.end(), record.key, &record);
  if (!std::exchange(user.listed, true)) listed_.push_back(&user);
  ++jobs_;
  gpus_ += record.footprint->gpus;
}

void Queue::freeze_order() {
  while (!cursors_.empty()) read_to(order_.size());
  frozen_ = true;
}

void Queue::remove(JobRecord& record) {
  record.waiting = false;
  has_gaps_ = true;
  record.user->waiting.erase(record.key);
  --jobs_;
  gpus_ -= record.footprint->gpus;
}

void Queue::charge(const JobRecord& record, int sign, Time now) {
  record.user->held += sign * record.gpus();
  if (!spec_.fair_share) return;
  for (DecayedUsage* usage : {&record.user->usage, &usage_}) {
    usage->add_gpus(sign * record.whole_gpus(), now, spec_.fair_share->half_life);
  }
}

bool Queue::comes_later(const Cursor& a, const Cursor& b) {
  const auto key_of = [](const Cursor& cursor) {
    QueueKey key = cursor.next->first;
    key.rank -= cursor.bonus;
    return key;
  };
  return key_of(a) > key_of(b);
}

void Queue::close_gaps() {
  if (std::exchange(frozen_, false) || tells_users_apart()) order_.clear();
  if (std::exchange(has_gaps_, false)) std::erase_if(order_, [](const JobRecord* record) { return !record->waiting; });
}

// Without quotas or fair share the order never changes, so the part of it that was already built is kept.
void Queue::sort(Time now) {
  close_gaps();
  cursors_.clear();
  std::erase_if(listed_, [](QueueUser* user) { return !(user->listed = !user->waiting.empty()); });
  const std::optional<FairShare>& fair = spec_.fair_share;
  const double all_used = fair ? usage_.at(now, fair->half_life) : 0;
  for (QueueUser* user : listed_) {
    // Slurm's classic factor: 1 for no use, and 1/2 for exactly one's share.
    double bonus = 0;
    if (all_used > 0)
      bonus = fair->weight * std::exp2(-user->usage.at(now, fair->half_life) / all_used * shares_ / user->share);
    const auto next = order_.empty() ? user->waiting.begin() : user->waiting.upper_bound(order_.back()->key);
    if (next != user->waiting.end()) cursors_.push_back({user, next, bonus, user->held});
  }
  std::ranges::make_heap(cursors_, comes_later);
}

// A user's jobs that are ahead count against the quota, so that a later one cannot take what they wait for.
JobRecord* Queue::read_to(std::size_t place) {
  while (order_.size() <= place) {
    if (cursors_.empty()) return nullptr;
    if (cursors_.size() > 1) std::ranges::pop_heap(cursors_, comes_later);
    Cursor& cursor = cursors_.back();
    JobRecord* record = (cursor.next++)->second;
    const std::optional<int> quota = cursor.user->quota;
    if (quota && cursor.user->is_over_quota(cursor.claimed + record->gpus())) {
      cursor.skipped = cursor.claimed >= *quota ? spec_.backfill_depth : cursor.skipped + 1;
    } else {
      if (quota) cursor.claimed += record->gpus();
      order_.push_back(record);
    }
    if (cursor.next == cursor.user->waiting.end() || cursor.skipped >= spec_.backfill_depth) {
      cursors_.pop_back();
    } else if (cursors_.size() > 1) {
      std::ranges::push_heap(cursors_, comes_later);
    }
  }
  return order_[place];
}

}  // namespace clustersim
