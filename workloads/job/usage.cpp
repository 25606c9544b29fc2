#include "workloads/job/usage.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

// A time slice has the whole GPU while it computes.
double share_while_computing(const Cluster& cluster, GpuId gpu) {
  return cluster.shared_compute(gpu) >= 0 ? 1 : cluster.gpu_share(gpu);
}

// What the accounts need to know of one GPU, looked up once.
struct BilledGpu {
  BilledGpu(const Usage& usage, GpuId gpu)
      : rates(usage.rates_of(gpu)),
        share(usage.cluster.gpu_share(gpu)),
        computing_share(share == 1 ? 1 : share_while_computing(usage.cluster, gpu)) {}

  Energy energy(Seconds time, const Usage::Busy& work) const {
    return rates.idle * time * share + rates.active * work.at_peak * computing_share;
  }

  const GpuRates& rates;
  double share, computing_share;
};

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
      held_by_group(cluster.spec().nodes.size()),
      busy(cluster.gpu_count()),
      unclaimed(cluster.gpu_count()),
      held_over_time(settings),
      computing_over_time(settings),
      account(gpu_time_parts.size(), Tally(settings)),
      stranded(settings),
      queued_jobs(settings),
      queued_gpus(settings),
      rates(std::move(rates_by_group)),
      active_energy(settings),
      warm_up(Time::nearest(settings.warm_up)) {}

Energy Usage::energy_of(GpuId gpu, Seconds time, const Busy& work) const {
  return BilledGpu(*this, gpu).energy(time, work);
}

Usage::Held Usage::hold(std::span<const GpuId> gpus, double fraction, Time start, Time end) {
  const Seconds time = (end - start).seconds();
  const Seconds counted = (std::max(end, warm_up) - std::max(start, warm_up)).seconds();
  Held sum;
  for (const GpuId gpu : gpus) {
    const BilledGpu own(*this, gpu);
    const Busy work = std::exchange(unclaimed[gpu], {});
    held[gpu] += time * fraction;
    held_by_group[cluster.nodes()[cluster.node_of(gpu)].group] += counted * own.share * fraction;
    sum.whole_gpus += own.share * fraction;
    sum.charges.energy += own.energy(time * fraction, work);
    sum.charges.own_cost +=
        own.rates.holding * time * fraction * own.share + own.rates.electricity * own.energy({}, work);
    sum.computing += work.computing.value * own.computing_share;
  }
  held_over_time.add(time.value * sum.whole_gpus, start, end);
  sum.charges.gpu_time = time * sum.whole_gpus;
  return sum;
}

ComputeMeter::ComputeMeter(Usage& usage, std::vector<GpuId> gpus) : usage_(usage), gpus_(std::move(gpus)) {
  for (const GpuId gpu : gpus_) {
    const BilledGpu own(usage, gpu);
    whole_gpus_ += own.computing_share;
    active_power_ += own.rates.active * own.computing_share;
  }
}

ComputeMeter::~ComputeMeter() {
  for (const GpuId gpu : gpus_) {
    usage_.busy[gpu] += total_;
    usage_.unclaimed[gpu] += total_;
  }
}

}  // namespace clustersim
