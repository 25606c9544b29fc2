#include "workloads/operations/scheduling/policy.h"

namespace clustersim {
namespace {

// Returns the place of the first job that has to wait.
std::size_t start_in_order(JobQueue& queue) {
  std::size_t place = 0;
  while (queue.at(place) != nullptr && queue.try_start(place)) ++place;
  return place;
}

// Calls `backfill` for each job behind the head that could start when its turn comes.
void for_each_that_could_pass(JobQueue& queue, std::size_t head, const auto& backfill) {
  if (queue.cluster_is_full()) return;
  const std::size_t end = head + queue.backfill_depth();
  for (std::size_t place = head + 1; place < end && queue.at(place) != nullptr; ++place) {
    if (!queue.could_start(place)) continue;
    backfill(place);
    if (queue.cluster_is_full()) return;
  }
}

// A job may pass others if it does not delay the first that waits. Lifka, "The ANL/IBM SP scheduling system", 1995.
void schedule_easy_backfill(JobQueue& queue) {
  const std::size_t head = start_in_order(queue);
  for_each_that_could_pass(queue, head, [&](std::size_t place) {
    queue.reserve(head);
    // The first job is promised a start time, not particular GPUs, so its reservation is made afresh.
    if (queue.try_start(place)) queue.cancel_reservations();
  });
}

// A job may pass others if it delays none of them, as in Slurm. Reservations are costly, so they are made only while
// the job still looks able to start.
void schedule_conservative_backfill(JobQueue& queue) {
  const std::size_t head = start_in_order(queue);
  std::size_t planned = head;
  for_each_that_could_pass(queue, head, [&](std::size_t place) {
    while (planned < place && queue.could_start(place)) queue.reserve(planned++);
    queue.try_start(place);
  });
}

}  // namespace

// Jobs start in order, and none passes one that has to wait.
void schedule_fifo(JobQueue& queue) { start_in_order(queue); }

Registry<SchedulingPolicy> builtin_scheduling_policies() {
  return {{"fifo", {schedule_fifo}},
          {"shortest-first", {schedule_fifo, true, true}},
          {"easy-backfill", {schedule_easy_backfill, true}},
          {"conservative-backfill", {schedule_conservative_backfill, true}}};
}

}  // namespace clustersim
