#include "workloads/simulation/cluster_report.h"

#include <algorithm>

namespace clustersim {
namespace {

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

struct BusiestLink {
  std::string from, to, tier;
  LinkLoad load;
  std::int64_t equals = 0;
};

// The busiest link of each tier that carried anything, busiest first.
std::vector<BusiestLink> busiest_links(const World& world, Time makespan) {
  const Cluster& cluster = world.cluster;
  std::vector<BusiestLink> tiers(Cluster::tier_names().size());
  cluster.each_link([&](const Link& link) {
    const LinkLoad load = load_of(world, link, makespan);
    BusiestLink& busiest = tiers[link.tier];
    if (load.mean > busiest.load.mean * (1 + 1e-6)) {
      busiest = {cluster.device_name(link.from), cluster.device_name(link.to), Cluster::tier_names()[link.tier], load};
    }
    if (load.mean >= busiest.load.mean * (1 - 1e-6)) ++busiest.equals;
  });
  std::erase_if(tiers, [](const auto& busiest) { return busiest.load.mean == 0; });
  std::ranges::stable_sort(tiers, std::greater(), [](const auto& busiest) { return busiest.load.mean; });
  return tiers;
}

}  // namespace

LinkLoad load_of(const World& world, const Link& link, Time makespan) {
  if (world.traffic.bytes().empty() || world.traffic.bytes()[link.trunk] == Bytes{}) return {};
  const int width = world.cluster.trunk_widths()[link.trunk];
  const Bytes bytes = world.traffic.bytes()[link.trunk] / width;
  const double mean = share_of((bytes / link.nominal).value, makespan.seconds().value);
  return {bytes, mean, std::max(mean, world.traffic.peaks()[link.trunk] / width / link.nominal)};
}

void report_cluster(Metrics& metrics, const World& world, Time makespan, const QueueReport& queue,
                    const Failures& failures) {
  const Cluster& cluster = world.cluster;
  const Usage& usage = world.usage;
  const int gpus = cluster.physical_gpu_count();
  const Seconds measured = makespan.seconds() - world.settings.warm_up;
  const auto share_of_gpu_time = [&](const Tally& used) {
    return std::min(1.0, share_of(used.counted(), measured.value * gpus));
  };
  const bool uplinks_used = std::ranges::any_of(cluster.fabric_links(), [&](const Link& link) {
    return link.tier == Cluster::uplink_tier() && load_of(world, link, makespan).bytes > Bytes{};
  });
  metrics.add("gpus", gpus, "How many physical GPUs it has.", Headline{8, "GPUs"});
  metrics.add("nodes", cluster.nodes().size(), "How many servers.");
  auto held_by_group = usage.held_by_group.begin();
  metrics.by_name("node_groups", "Each group of nodes.", cluster.spec().nodes, [&](const Named<NodeGroup>& group) {
    metrics.add("server", group.value.server.name, "The server's name.");
    metrics.add("gpu", group.value.server.gpu.name, "The GPU's name.");
    metrics.add("count", group.value.count, "How many servers.");
    metrics.add("owned", group.value.owned, "Whether they are there already.");
    metrics.add("speed", group.value.speed, "Its `speed`; null if it has none.");
    const Seconds held = *held_by_group++;
    metrics.add("gpu_time_s", held, "The time that jobs held there, in seconds of whole GPUs.");
    metrics.add("allocation",
                std::min(1.0, share_of(held.value, measured.value * group.value.count * group.value.server.gpus)),
                "That as a share of its own GPU time.", Unit::share);
  });
  metrics.add("allocation", share_of_gpu_time(usage.held_over_time), "The share of all GPU time that jobs held.",
              Unit::share, Headline{10, "GPU time held by jobs"}, SweepRank{12});
  metrics.add("compute_utilization", share_of_gpu_time(usage.computing_over_time),
              "The share of all GPU time spent computing. Unlike `gpu_time.computing`, it counts work that was later "
              "lost, and what a time slice computes beyond its share.",
              Unit::share, Headline{11, "GPU time spent computing"});
  metrics.group("gpu_time", "All GPU time, in shares that add up to 1. The trace has them over time.", [&] {
    for (std::size_t i = 0; i < gpu_time_parts.size(); ++i)
      metrics.add(gpu_time_parts[i].name, share_of_gpu_time(usage.account[i]), gpu_time_parts[i].help, Unit::share);
  });
  metrics.group("queue", "How the jobs that ask for GPUs fared, with those of streams and replays.",
                [&] { queue.report(metrics, usage, makespan); });
  metrics.group("failures", "What broke.", [&] {
    failures.report(metrics);
    metrics.add("interruptions", queue.interruptions(), "How often they stopped a job.", Better::less);
  });
  metrics.add("oversubscription", cluster.oversubscription(), "The fabric's effective ratio.");
  metrics.add("uplinks_used", uplinks_used, "Whether any traffic reached the tier that oversubscription thins.");
  metrics.rows("busiest_links", "For each tier that carried traffic, the link that carried most for its rate.",
               busiest_links(world, makespan), [&](const BusiestLink& link) {
                 metrics.add("from", link.from, "The device that sends.");
                 metrics.add("to", link.to, "The device that receives.");
                 metrics.add("tier", link.tier, "The link's tier.");
                 metrics.add("links", link.equals, "How many carried as much.");
                 metrics.add("bytes", link.load.bytes, "What it carried in the whole run.");
                 metrics.add("mean_load", link.load.mean, "That over what its nominal rate would carry.", Unit::share);
                 metrics.add("peak_load", link.load.peak,
                             "Its highest rate over the nominal. For a link that cannot be filled, what its users draw "
                             "when they all send at once.",
                             Unit::share);
               });
}

}  // namespace clustersim
