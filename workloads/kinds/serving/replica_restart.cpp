#include "workloads/kinds/serving/replica_restart.h"

#include <algorithm>
#include <utility>

#include "workloads/steps/storage/store_access.h"

namespace clustersim {

ReplicaRestart::ReplicaRestart(const Allocation& job, const ServingWorkload& service, std::span<const GpuId> gpus,
                               Bytes weights, Seconds delay, std::function<void()> ready)
    : job_(job),
      own_{job.world, job.host, job.job, job.id, {gpus.begin(), gpus.end()}, job.random, {}, own_ledger_, job.kept},
      delay_(delay),
      ready_(std::move(ready)) {
  if (!service.load_from) return;
  const StoreAccess source(job.world.cluster, service.load_from, gpus, {"load_from"});
  reads_.push_back(source.read(weights * static_cast<double>(gpus.size()), true));
}

void ReplicaRestart::start() {
  if (started_ != Time::never()) return;
  started_ = own_.world.events.now();
  timer_ = own_.world.events.at(started_.plus_or_never(delay_), [this] {
    loader_.emplace(own_, reads_, [this] {
      done_ = true;
      ready_();
    });
  });
}

void ReplicaRestart::stop() {
  if (started_ == Time::never()) return;
  const Seconds elapsed = (own_.world.events.now() - std::exchange(started_, Time::never())).seconds();
  const double share = static_cast<double>(own_.gpus.size()) / static_cast<double>(job_.gpus.size());
  job_.ledger.restarting += std::min(elapsed, delay_) * share;
  if (loader_) job_.ledger.loading += loader_->stop() * share;
  loader_.reset();
  own_.world.events.cancel(timer_);
}

}  // namespace clustersim
