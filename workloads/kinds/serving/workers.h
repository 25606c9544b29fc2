#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <vector>

#include "workloads/kinds/serving/model_time.h"
#include "workloads/kinds/serving/replica_traffic.h"
#include "workloads/kinds/serving/service_clock.h"
#include "workloads/kinds/serving/shared_gpu.h"

namespace clustersim {

struct IterationTime {
  Seconds total;
  Seconds computing;  // summed over the stages
};

// The GPUs of one replica. An iteration passes through their stages in turn, and each stage takes one at a time.
class Workers : NonCopyable {
 public:
  // Is told of the energy above idle that they took, on the cluster's clock.
  using Draw = std::function<void(Energy, Time start, Time end)>;

  // The stages are the job's rank classes from `first_class` on.
  Workers(const Allocation& allocation, const ServingWorkload& service, const ReplicaGpus& replica, ModelTime& model,
          Sender& sender, ServiceClock& clock, int first_class, Draw draw,
          std::pmr::memory_resource* memory = std::pmr::get_default_resource());
  ~Workers() { abort(); }

  IterationTime time_alone(const BatchShape& shape) const;
  // All that `time_alone` depends on, beside the model and its layout.
  std::vector<Seconds> link_times() const;
  // The time from one iteration's end to the next's with every stage busy, and neighbours as they have been so far.
  Seconds pace(const BatchShape& mean) const;

  // With one stage and no contention, iterations take `time_alone`, so the caller can time them itself and `record`
  // them afterwards. `mean` is their mean shape, and `computing` their sum.
  bool undisturbed() const;
  void record(int stage, const BatchShape& mean, std::int64_t iterations, Seconds computing, Time start, Time end) {
    record(stage, mean, iterations, computing, start, end, {});
  }

  // A replica on one time slice is a tenant of that GPU, which times runs of iterations. Null for any other.
  SharedGpu::Tenant* tenant() const { return tenant_.get(); }
  SharedGpu::Parts parts_of(const IterationTime& time) const;
  // Records the iterations of the tenant's run, which would have taken `alone` without the others.
  void record_shared(const BatchShape& mean, const IterationTime& alone, Time start, Time end);

  // Records their computing since the last call again, `times` over. `start` and `end` are on the cluster's clock.
  void record_again(double times, Time start, Time end);
  // Summed over the stages: their time in iterations, and the part of it that contention caused.
  Seconds busy() const { return busy_; }
  Seconds delayed() const { return delayed_; }

  // Simulates one iteration on the shared network, and records it.
  void run(const BatchShape& shape, std::function<void()> done) { enqueue(0, {shape, std::move(done)}); }
  // Drops the iterations under way.
  void abort();

 private:
  struct Pass {
    BatchShape shape;
    std::function<void()> done;
  };
  struct Stage {
    std::optional<ComputeMeter> meter;  // set once, in place
    std::vector<StageChannel> channels;
    std::optional<Sender::RouteId> time_slice;
    bool has_spans = false;
    std::int64_t iterations = 0;
    Usage::Busy recent;  // since `record_again`

    std::vector<Pass> passes;  // the first is running
    Time started;
    Seconds alone, computing;
    std::vector<RouteSend> unsent;
    EventId event;
  };

  IterationTime gpu_time(int stage, const StageWork& work, bool halved) const;
  IterationTime stage_time(int stage, const BatchShape& shape, const StageWork& work) const;
  // Without the time of `each` iteration, they are taken to be equal.
  void record(int stage, const BatchShape& mean, std::int64_t iterations, Seconds computing, Time start, Time end,
              std::span<const Seconds> each);
  void enqueue(int stage, Pass pass);
  void begin(int stage);
  void proceed(int stage);
  void finish_on_solver(SharedGpu::Parts left);

  const Allocation& allocation_;
  const ServingWorkload& service_;
  ServingLayout layout_;
  ModelTime& model_;
  Sender& sender_;
  ServiceClock& clock_;
  int first_class_;
  Draw draw_;
  std::pmr::vector<Stage> stages_;
  std::pmr::vector<Sender::RouteId> routes_;
  std::unique_ptr<SharedGpu::Tenant> tenant_;
  Seconds busy_, delayed_;
  std::int64_t aborts_ = 0;  // a transfer that outlives its iteration is ignored
};

}  // namespace clustersim
