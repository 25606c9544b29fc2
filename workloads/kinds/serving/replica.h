#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <vector>

#include "workloads/kinds/serving/batch_scheduler.h"
#include "workloads/kinds/serving/decode_run.h"
#include "workloads/kinds/serving/replica_restart.h"
#include "workloads/kinds/serving/run_ends.h"
#include "workloads/kinds/serving/workers.h"

namespace clustersim {

// One copy of the model at work: it has its scheduler plan iterations and its workers run them.
//
// Thousands of replicas do not fit in the processor's caches, and each event is for another. So a replica keeps nearly
// all that an event needs in one piece of memory, which is prefetched.
class Replica : NonCopyable {
 public:
  // Shared by the replicas that are alike, which it must outlive.
  struct Setup {
    BatchScheduler::Setup scheduler;
    Bytes weights;  // on each GPU
    DecodeTimesByLinks* decode_times;
    RunEnds* run_ends;
    std::function<void(Request&)> leave;  // done, or prefilled for another pool
    // Mean levels since the last call.
    std::function<void(double sequences, double kv_use, Time start, Time end)> observe;
    Workers::Draw draw;
  };

  Replica(const Allocation& allocation, const ServingWorkload& service, ModelTime& model, Sender& sender,
          ServiceClock& clock, TokenGaps& gaps, const Setup& setup, const RankBlock& ranks, int first_class);
  ~Replica();

  const BatchScheduler& scheduler() const { return scheduler_; }
  const Setup& setup() const { return setup_; }
  const RankBlock& ranks() const { return ranks_; }
  ModelTime& model() const { return model_; }
  std::span<const GpuId> gpus() const { return std::span(allocation_.gpus).subspan(ranks_.first, ranks_.count); }

  void enqueue(Request& request);
  void receive(Request& request);
  void release(const Request& request);

  // It is down from when one of its GPUs fails until all are repaired, or it has restarted on others. Take its
  // requests with `evacuate`.
  void fail(std::span<const GpuId> failed);
  void repair(std::span<const GpuId> repaired);
  std::vector<Request*> evacuate() { return scheduler_.evacuate(); }
  bool has_gpus_down() const { return failed_gpus_ > 0; }
  // Before and after its ranks get other GPUs. `ready` is called once it is up again.
  void vacate();
  void restart(Seconds delay, std::function<void()> ready);

  // Records the finished iterations of the run that is under way, and the time of its restart.
  void stop();
  BatchShape mean_batch() const { return shapes_ * (1 / iterations_); }
  Seconds pace(const BatchShape& mean) const { return workers_->pace(mean); }
  void notice_outsiders() const;  // on its time-sliced GPU

  Workers& workers() { return *workers_; }
  const Workers& workers() const { return *workers_; }
  Seconds time_down_before(Time end) const;

 private:
  friend class RunEnds;

  struct Batch {
    bool running = false;
    BatchShape shape;
    Time start;
    Time last_start;  // of the last iteration that has ended
    Time end = Time::never();
  };

  struct Outage {
    Time start, end;  // on the cluster's clock
  };

  void start_workers();
  void resume();
  std::int64_t own_among(std::span<const GpuId> some) const;
  void reconsider();
  void wake_at(Time time);
  void start_batches();
  void start(int index);
  Time boundary(std::int64_t iterations) const;
  std::int64_t iterations_until_intake() const;
  void schedule_end();
  Deliveries record_run(std::int64_t iterations);
  void prefetch_requests() const;
  void end_run();
  void start_shared_run();
  void end_shared_run_at_intake();
  Deliveries record_shared_run(Time end);
  void end_shared_run();
  void complete(int index, const Deliveries& ends);
  void observe(double kv_tokens);

  const Allocation& allocation_;
  const ServingWorkload& service_;
  Sender& sender_;
  ServiceClock& clock_;
  bool fast_forward_;
  bool schedules_ahead_;
  const Setup& setup_;
  RankBlock ranks_;
  int first_class_;
  RunEnds::Id run_end_;
  ModelTime& model_;
  std::array<std::byte, 1536> room_{};  // for the lists of one stage with a small batch; more goes on the heap
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  BatchScheduler scheduler_;
  std::optional<Workers> workers_;  // none between `vacate` and `restart`
  DecodeTimes* decode_times_ = nullptr;
  std::pmr::vector<Batch> batches_;
  std::pmr::vector<Request*> leaving_{&memory_};

  std::optional<IterationRun> run_;  // of the one batch, while its workers are undisturbed
  bool run_is_shared_ = false;       // or while their time-sliced GPU times it
  Seconds unrounded_;                // the error from rounding to nanoseconds, carried to the next run
  EventId wake_;
  Time wake_time_ = Time::never();
  Time observed_;
  std::int64_t failed_gpus_ = 0;
  std::vector<Outage> outages_;
  std::unique_ptr<ReplicaRestart> restart_;  // the last

  BatchShape shapes_;  // summed over the iterations
  double iterations_ = 0;
};

}  // namespace clustersim
