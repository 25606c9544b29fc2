#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "workloads/kinds/serving/batch_scheduler.h"
#include "workloads/kinds/serving/decode_run.h"
#include "workloads/kinds/serving/replica_restart.h"
#include "workloads/kinds/serving/workers.h"

namespace clustersim {

// One copy of the model at work: it has its scheduler plan iterations and its workers run them.
class Replica : NonCopyable {
 public:
  struct Setup {
    BatchScheduler::Setup scheduler;
    RankBlock ranks;
    int first_class = 0;
    Bytes weights;                        // on each GPU
    std::function<void(Request&)> leave;  // done, or prefilled for another pool
    // Mean levels since the last call.
    std::function<void(double sequences, double kv_use, Time start, Time end)> observe;
    Workers::Draw draw;
  };

  Replica(const Allocation& allocation, const ServingWorkload& service, ModelTime& model, Sender& sender,
          ServiceClock& clock, TokenGaps& gaps, Setup setup);
  ~Replica();

  const BatchScheduler& scheduler() const { return scheduler_; }
  const Setup& setup() const { return setup_; }
  ModelTime& model() const { return model_; }
  std::span<const GpuId> gpus() const {
    return std::span(allocation_.gpus).subspan(setup_.ranks.first, setup_.ranks.count);
  }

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
  Workers& workers() const { return *workers_; }
  Seconds time_down_before(Time end) const;

 private:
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
  void end_run();
  void complete(int index, const Deliveries& ends);
  void observe(double kv_tokens);

  const Allocation& allocation_;
  const ServingWorkload& service_;
  Sender& sender_;
  ServiceClock& clock_;
  bool fast_forward_;
  bool schedules_ahead_;
  Setup setup_;
  ModelTime& model_;
  BatchScheduler scheduler_;
  std::unique_ptr<Workers> workers_;
  std::unique_ptr<DecodeTimes> decode_times_;
  std::vector<Batch> batches_;
  std::vector<Request*> leaving_;

  std::optional<IterationRun> run_;  // of the one batch, while its workers are undisturbed
  Seconds unrounded_;                // the error from rounding to nanoseconds, carried to the next run
  EventId run_end_, wake_;
  Time wake_time_ = Time::never();
  Time observed_;
  std::int64_t failed_gpus_ = 0;
  std::vector<Outage> outages_;
  std::unique_ptr<ReplicaRestart> restart_;  // the last

  BatchShape shapes_;  // summed over the iterations
  double iterations_ = 0;
};

}  // namespace clustersim
