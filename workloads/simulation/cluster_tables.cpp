#include "workloads/simulation/cluster_report.h"

namespace clustersim {
namespace {

// By node group, the share of a GPU that jobs can get. The rest is slices that are in no MIG instance.
std::vector<double> usable_shares(const Cluster& cluster) {
  std::vector<double> shares(cluster.spec().nodes.size());
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
    const int group = cluster.nodes()[cluster.node_of(gpu)].group;
    const NodeGroup& nodes = cluster.spec().nodes[group].value;
    shares[group] += cluster.gpu_share(gpu) / nodes.server.gpus / nodes.count;
  }
  return shares;
}

void trace_gpus(const World& world, Time makespan) {
  const TableSchema schema{"gpus",
                           "One GPU, MIG instance or time slice",
                           {
                               id_column("gpu", "Its number"),
                               id_column("node", "Its node's number"),
                               code_column("group", "node_group"),
                               code_column("type", "gpu_type"),
                               seconds_column("held_s", "Time held by jobs"),
                               seconds_column("compute_s", "Time spent computing"),
                               number_column("energy_j", "Of its share of its server; 0 if that is not known", "J"),
                           }};
  const Table table = world.trace.table(schema, TraceLevel::summary);
  if (!table) return;
  const Cluster& cluster = world.cluster;
  const std::vector<double> usable = usable_shares(cluster);
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
    const NodeId node = cluster.node_of(gpu);
    // Slices that have no row draw power too, so a GPU's instances divide all of its idle energy.
    const Seconds idling = makespan.seconds() / usable[cluster.nodes()[node].group];
    table.add({gpu, node, world.trace.code("node_group", cluster.group_of(node).name),
               world.trace.code("gpu_type", cluster.gpu(gpu).name), world.usage.held[gpu].value,
               world.usage.busy[gpu].computing.value, world.usage.energy_of(gpu, idling, world.usage.busy[gpu]).value});
  }
}

void trace_links(const World& world, Time makespan) {
  const TableSchema schema{"links",
                           "One direction of one cable or bus",
                           {
                               code_column("from", "device"),
                               code_column("to", "device"),
                               code_column("tier", "tier"),
                               number_column("capacity_bytes_per_s", "Nominal rate", "B/s"),
                               number_column("bytes", "Data carried", "B"),
                               number_column("mean_load", "Mean rate over the run, over the nominal"),
                               number_column("peak_load", "Highest rate, over the nominal"),
                           }};
  const Table table = world.trace.table(schema, TraceLevel::summary);
  if (!table) return;
  const Table devices = world.trace.names_table("device");
  for (int device = 0; device < world.cluster.device_count(); ++device) {
    devices.add({world.cluster.device_name(device)});
  }
  for (const std::string& tier : Cluster::tier_names()) world.trace.code("tier", tier);
  world.cluster.each_link([&](const Link& link) {
    const LinkLoad load = load_of(world, link, makespan);
    table.add({link.from, link.to, link.tier, link.nominal.value, load.bytes.value, load.mean, load.peak});
  });
}

Table series_table(const World& world, const std::string& name, std::string description, std::vector<Column> columns) {
  columns.insert(columns.begin(), {seconds_column("start_s", "The bin's start"), seconds_column("end_s", "Its end")});
  return world.trace.table({"series/" + name, std::move(description), std::move(columns)}, TraceLevel::summary);
}

void trace_series(const World& world, Time makespan) {
  const Table utilization = series_table(world, "utilization", "One time bin of GPU use",
                                         {number_column("allocation", "Share of GPU time held by jobs"),
                                          number_column("compute_utilization", "Share of GPU time spent computing")});
  const Table queue = series_table(world, "queue", "One time bin of the job queue",
                                   {number_column("jobs", "Mean number of jobs waiting"),
                                    number_column("gpus", "Mean number of GPUs that they want")});
  const Table link_load = series_table(
      world, "link_load", "One time bin of one tier of links",
      {code_column("tier", "tier"), number_column("bytes_per_s", "Mean rate, summed over its links", "B/s"),
       number_column("load", "That rate over their nominal rate")});
  if (!utilization) return;
  const Usage& usage = world.usage;
  const double gpus = world.cluster.physical_gpu_count();
  each_bin({usage.held_over_time.series(), usage.computing_over_time.series(), usage.queued_jobs.series(),
            usage.queued_gpus.series()},
           makespan, [&](Time start, Time end, const std::vector<double>& means) {
             utilization.add({time_cell(start), time_cell(end), means[0] / gpus, means[1] / gpus});
             queue.add({time_cell(start), time_cell(end), means[2], means[3]});
           });
  const std::vector<Series>& tiers = world.traffic.bytes_by_tier();
  if (tiers.empty()) return;
  std::vector<Bandwidth> nominal(Cluster::tier_names().size());
  world.cluster.each_link([&](const Link& link) { nominal[link.tier] += link.nominal; });
  each_bin(tiers, makespan, [&](Time start, Time end, const std::vector<double>& rates) {
    for (std::int64_t tier = 0; tier < std::ssize(rates); ++tier) {
      if (nominal[tier] > Bandwidth{})
        link_load.add({time_cell(start), time_cell(end), tier, rates[tier], rates[tier] / nominal[tier].value});
    }
  });
}

void trace_gpu_time(const World& world, Time makespan) {
  std::vector<Column> columns;
  std::vector<Series> parts;
  for (std::size_t part = 0; part < gpu_time_parts.size(); ++part) {
    columns.push_back(number_column(std::string(gpu_time_parts[part].name), "Its share of GPU time"));
    parts.push_back(world.usage.account[part].series());
  }
  const Table table = series_table(world, "gpu_time", "One time bin of the account of GPU time", std::move(columns));
  if (!table) return;
  each_bin(std::move(parts), makespan, [&](Time start, Time end, const std::vector<double>& means) {
    std::vector<Cell> row{time_cell(start), time_cell(end)};
    for (const double gpus : means) row.emplace_back(gpus / world.cluster.physical_gpu_count());
    table.add_cells(row);
  });
}

void trace_power(const World& world, Time makespan, std::optional<Power> idle, double pue) {
  const Table table = series_table(world, "power", "One time bin of power; none if a GPU's is not known",
                                   {number_column("power_w", "Mean draw of the servers and the network", "W"),
                                    number_column("facility_power_w", "The same with cooling", "W")});
  if (!table || !idle) return;
  each_bin({world.usage.active_energy.series()}, makespan,
           [&](Time start, Time end, const std::vector<double>& active) {
             table.add({time_cell(start), time_cell(end), idle->value + active[0], (idle->value + active[0]) * pue});
           });
}

}  // namespace

void trace_cluster(const World& world, Time makespan, std::optional<Power> idle_power, double pue) {
  trace_gpus(world, makespan);
  trace_links(world, makespan);
  trace_series(world, makespan);
  trace_link_traffic(world, makespan);
  trace_gpu_time(world, makespan);
  trace_power(world, makespan, idle_power, pue);
}

}  // namespace clustersim
