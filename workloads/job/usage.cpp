#include "workloads/job/usage.h"

#include <utility>

namespace clustersim {
namespace {

// A time slice has the whole GPU while it computes.
double share_while_computing(const Cluster& cluster, GpuId gpu) {
  return cluster.shared_compute(gpu) >= 0 ? 1 : cluster.gpu_share(gpu);
}

}  // namespace

void Tally::add(double amount, Time start, Time end) {
  if (amount == 0) return;
  series_.add(amount, start, end);
  if (start >= warm_up_) {
    counted_ += amount;
  } else if (end > warm_up_) {
    counted_ += amount * ((end - warm_up_).seconds() / (end - start).seconds());
  }
}

Usage::Usage(const Cluster& cluster, const Settings& settings, std::vector<GpuRates> rates_by_group)
    : cluster(cluster),
      held(cluster.gpu_count()),
      busy(cluster.gpu_count()),
      unclaimed(cluster.gpu_count()),
      held_over_time(settings),
      computing_over_time(settings),
      account(gpu_time_parts.size(), Tally(settings)),
      stranded(settings),
      queued_jobs(settings),
      queued_gpus(settings),
      rates(std::move(rates_by_group)),
      active_energy(settings) {}

Energy Usage::energy_of(GpuId gpu, Seconds time, const Busy& work) const {
  const GpuRates& own = rates_of(gpu);
  return own.idle * time * cluster.gpu_share(gpu) + own.active * work.at_peak * share_while_computing(cluster, gpu);
}

Usage::Held Usage::hold(std::span<const GpuId> gpus, double fraction, Time start, Time end) {
  const Seconds time = (end - start).seconds();
  Held sum;
  for (const GpuId gpu : gpus) {
    held[gpu] += time * fraction;
    sum.whole_gpus += cluster.gpu_share(gpu) * fraction;
    sum.charges.energy += energy_of(gpu, time * fraction, unclaimed[gpu]);
    sum.charges.own_cost += rates_of(gpu).holding * time * fraction * cluster.gpu_share(gpu) +
                            rates_of(gpu).electricity * energy_of(gpu, {}, unclaimed[gpu]);
    sum.computing += std::exchange(unclaimed[gpu], {}).computing.value * share_while_computing(cluster, gpu);
  }
  held_over_time.add(time.value * sum.whole_gpus, start, end);
  sum.charges.gpu_time = time * sum.whole_gpus;
  return sum;
}

ComputeMeter::ComputeMeter(Usage& usage, std::vector<GpuId> gpus) : usage_(usage), gpus_(std::move(gpus)) {
  for (const GpuId gpu : gpus_) {
    const double share = share_while_computing(usage.cluster, gpu);
    whole_gpus_ += share;
    active_power_ += usage.rates_of(gpu).active * share;
  }
}

ComputeMeter::~ComputeMeter() {
  for (const GpuId gpu : gpus_) {
    usage_.busy[gpu] += total_;
    usage_.unclaimed[gpu] += total_;
  }
}

}  // namespace clustersim
