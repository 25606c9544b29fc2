#include "workloads/kinds/serving/search/probe.h"

#include "workloads/simulation/simulation.h"
#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

class EndedAtOnce : public Run {
 public:
  explicit EndedAtOnce(const Allocation& allocation)
      : events_(allocation.world.events), end_(events_.after({}, allocation.finish)) {}
  ~EndedAtOnce() override { events_.cancel(end_); }

  Figures stop() override { return {}; }
  double progress() const override { return 1; }

 private:
  EventQueue& events_;
  EventId end_;
};

// A job that is placed as one replica is, and only times iterations.
struct LayoutProbe : Workload {
  LayoutProbe(const ServingWorkload& service, const TrafficSample& traffic, int pool,
              std::span<const ServingLayout> layouts)
      : service(service), traffic(traffic), pool(pool), layouts(layouts) {}

  ServingWorkload one_replica(const ServingLayout& layout) const {
    ServingWorkload one = service;
    one.replicas = 1;
    one.parallel = layout;
    if (one.prefill) {
      one.prefill->replicas = 1;
      one.prefill->parallel = layout;
    }
    return one;
  }

  GpuRequest request() const override {
    GpuRequest request = one_replica(layouts.front()).request();
    request.pools = {GpuRequest::Pool(request.pools[pool])};
    request.gpus = request.pools.front().gpus;
    return request;
  }

  std::optional<MemoryShortfall> memory_shortfall(const Gpu& gpu, Bytes usable, int /*pool*/) const override {
    std::optional<MemoryShortfall> shortfall;
    for (const ServingLayout& layout : layouts) {
      shortfall = one_replica(layout).memory_shortfall(gpu, usable, pool);
      if (!shortfall) break;
    }
    return shortfall;
  }

  std::unique_ptr<Run> start(const Allocation& allocation) const override {
    const World& world = allocation.world;
    const Gpu& gpu = world.cluster.gpu(allocation.gpus.front());
    ReplicaPool replica = service.pools()[pool];
    for (const ServingLayout& layout : layouts) {
      replica.parallel = layout;
      const ReplicaMemory memory = replica_memory(service, replica, gpu, world.settings.usable(gpu.memory));
      if (memory.shortfall > Bytes{}) continue;
      try {
        const std::unique_ptr<ModelTime> model = transformer_time(service, replica, memory.limits, gpu);
        Sender sender(world.traffic, allocation.id);
        ServiceClock clock(allocation.world.events);
        const Workers workers(allocation, service, {layout, allocation.gpus}, *model, sender, clock, 0, {});
        allocation.results<std::vector<EstimatedLayout>>().push_back(
            {layout, estimate_pool(service, traffic, service.role(pool), layout, memory, workers)});
      } catch (const InputError&) {
        continue;  // these GPUs lack a link that it needs
      }
    }
    return std::make_unique<EndedAtOnce>(allocation);
  }

  const ServingWorkload& service;
  const TrafficSample& traffic;
  int pool;
  std::span<const ServingLayout> layouts;
};

}  // namespace

std::vector<EstimatedLayout> probe_layouts(const Scenario& setting, const Job& job, const TrafficSample& traffic,
                                           int pool, std::span<const ServingLayout> layouts) {
  Job probe = with_workload(job, LayoutProbe(workload_as<ServingWorkload>(job), traffic, pool, layouts));
  probe.placement.node_ids.clear();
  Scenario alone = with_room_for(setting, probe);
  alone.simulation.memory_check = MemoryCheck::error;
  alone.simulation.warm_up = {};
  return run_alone(alone).results<std::vector<EstimatedLayout>>();
}

}  // namespace clustersim
