#include "workloads/sizing/sizing.h"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/job/gpu_types.h"

namespace clustersim {
namespace {

constexpr std::int64_t most_auto_nodes = 1'000'000;

// The GPUs that a job, or one pool of it, asks for.
struct NodeDemand {
  std::int64_t gpus;
  int block;
  bool independent;
  Placement placement;
  std::vector<NvlinkGroup> nvlink_groups;

  // The segment that the scheduler takes when it has room to choose, given `node` GPUs of each node.
  int segment(int node, int nodes_per_domain) const {
    const int domain = node * nodes_per_domain;
    int kept = 1;
    for (const NvlinkGroup& group : nvlink_groups) {
      if (const int span = joint_span(kept, group.span, domain); span <= domain) kept = span;
    }
    const std::vector<int> sizes = segment_sizes(static_cast<int>(gpus), kept, node, domain);
    return sizes.empty() ? 1 : sizes.front();
  }
};

// Fills the groups as `pack` would, adding nodes to those whose count is open.
class NodePacking {
 public:
  explicit NodePacking(const ClusterSpec& cluster) : cluster_(&cluster), groups_(cluster.nodes.size()) {}

  std::int64_t nodes_used(std::size_t group) const { return groups_[group].nodes; }

  void add(const Job& job, const Placement& inherited = {}) {
    const GpuRequest request = job.workload->request();
    Placement placement = job.placement;
    placement.inherit(inherited);
    for (const GpuRequest::Pool& pool : request.all_pools()) {
      NodeDemand demand{pool.gpus, pool.together, request.independent, placement, pool.nvlink_groups};
      if (pool.group) demand.placement.group = pool.group;
      add(demand);
    }
  }

  // A stream's jobs take turns, so each group needs room for the most that any one of them adds.
  void add_largest(const std::vector<Job>& jobs, const Placement& placement) {
    if (jobs.empty()) return;
    const NodePacking before = *this;
    for (const Job& job : jobs) {
      NodePacking with_job = before;
      with_job.add(job, placement);
      for (std::size_t i = 0; i < groups_.size(); ++i) groups_[i] = std::max(groups_[i], with_job.groups_[i]);
    }
  }

 private:
  struct Filled {
    std::int64_t nodes = 0;
    std::int64_t gpus = 0;
    std::vector<std::int64_t> gaps;  // the free GPUs of each part-filled node

    bool operator<(const Filled& other) const { return std::tie(nodes, gpus) < std::tie(other.nodes, other.gpus); }
  };

  // A job that names no group goes to one of fixed size that has room, or else to the first whose count is open. It
  // tries those of whole GPUs first.
  void add(const NodeDemand& demand) {
    if (demand.gpus == 0) return;
    for (const bool whole : {true, false}) {
      if (add_to_first(demand, whole, false) || add_to_first(demand, whole, true)) return;
    }
  }

  bool add_to_first(const NodeDemand& demand, bool whole, bool open) {
    const Placement& placement = demand.placement;
    const std::vector<bool> of_its_type = groups_open_to(*cluster_, placement.gpu_types);
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const auto& [name, group] = cluster_->nodes[i];
      if (placement.group.value_or(name) != name || (group.count == 0) != open) continue;
      if (!placement.group && !of_its_type[i]) continue;
      if (group.has_whole_gpus() != whole || (placement.mig && std::ranges::count(group.mig, *placement.mig) == 0))
        continue;
      Filled filled = with_demand(groups_[i], demand, group);
      if (!open && filled.nodes > group.count && !placement.group) continue;
      groups_[i] = std::move(filled);
      return true;
    }
    return false;
  }

  // Nodes that are too few for a segment at the end of a domain are left to other jobs.
  static Filled with_segments(Filled filled, const NodeGroup& group, std::int64_t segments, int nodes_each) {
    for (; segments > 0 && filled.nodes <= most_auto_nodes; --segments) {
      const std::int64_t rest = group.nodes_per_domain() - filled.nodes % group.nodes_per_domain();
      const std::int64_t skipped = rest < nodes_each ? rest : 0;
      filled.gaps.insert(filled.gaps.end(), skipped, group.gpus_per_node());
      filled.nodes += skipped + nodes_each;
    }
    return filled;
  }

  static Filled with_demand(Filled filled, const NodeDemand& demand, const NodeGroup& group) {
    const int node_size = group.gpus_per_node();
    const int per_node = std::min(node_size, demand.placement.gpus_per_node.value_or(node_size));
    const int segment = demand.segment(per_node, group.nodes_per_domain());
    filled.gpus += demand.gpus;
    if (segment > per_node && demand.placement.node_ids.empty()) {
      return with_segments(std::move(filled), group, divided_up(demand.gpus, segment), divided_up(segment, per_node));
    }
    const int block = segment > per_node ? demand.block : std::max(segment, demand.block);
    const std::int64_t most = block <= per_node ? per_node - per_node % block : per_node;
    const std::int64_t piece = std::min(demand.independent ? block : demand.gpus, most);
    std::int64_t left = demand.gpus;
    for (std::int64_t& gap : filled.gaps) {
      const std::int64_t room = std::min(gap, most);
      const std::int64_t taken = left <= room ? left : room / piece * piece;
      gap -= taken;
      left -= taken;
    }
    std::erase(filled.gaps, 0);
    filled.nodes += divided_up(left, most);
    for (; left > 0 && filled.nodes <= most_auto_nodes; left -= most) {
      if (std::min(left, most) < node_size) filled.gaps.push_back(node_size - std::min(left, most));
    }
    return filled;
  }

  const ClusterSpec* cluster_;
  std::vector<Filled> groups_;
};

// One past the highest node and GPU that the jobs name by number.
struct NumbersNamed {
  std::int64_t nodes = 0;
  std::int64_t gpus = 0;

  void add(const Job& job) {
    for (const int node : job.placement.node_ids) nodes = std::max(nodes, std::int64_t{node} + 1);
    gpus = std::max(gpus, std::int64_t{job.workload->request().highest_named} + 1);
  }
};

}  // namespace

std::optional<std::int64_t> known_gpus(const Scenario& scenario) {
  std::int64_t gpus = 0;
  for (const auto& [name, group] : scenario.cluster.nodes) {
    if (group.count == 0) return std::nullopt;
    gpus += std::int64_t{group.count} * group.gpus_per_node();
  }
  return gpus;
}

void choose_node_counts(Scenario& scenario) {
  if (known_gpus(scenario)) return;
  NodePacking packing(scenario.cluster);
  NumbersNamed missing;
  for (const Job& job : scenario.jobs) {
    run_under({"jobs", job.name}, [&] {
      missing.add(job);
      packing.add(job);
      const std::vector<Job> submitted = job.workload->largest_submitted();
      for (const Job& one : submitted) missing.add(one);
      packing.add_largest(submitted, job.placement);
    });
  }

  auto& groups = scenario.cluster.nodes;
  std::vector<std::int64_t> counts;
  std::size_t last_open = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const NodeGroup& group = groups[i].value;
    if (group.count == 0) last_open = i;
    counts.push_back(group.count == 0 ? std::max<std::int64_t>(1, packing.nodes_used(i)) : group.count);
    missing.nodes -= counts.back();
    missing.gpus -= counts.back() * group.gpus_per_node();
  }
  counts[last_open] +=
      std::max({std::int64_t{0}, missing.nodes, divided_up(missing.gpus, groups[last_open].value.gpus_per_node())});
  if (groups.back().value.count == 0) counts.back() += scenario.failures.spares;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].value.count == 0 && counts[i] > most_auto_nodes) {
      throw InputError(fmt::format("the jobs need {} nodes, and the limit is {}", counts[i], most_auto_nodes),
                       {"cluster", "nodes", groups[i].name, "count"});
    }
    groups[i].value.count = static_cast<int>(counts[i]);
  }
}

void size_scenario(Scenario& scenario) {
  std::vector<Job> jobs = std::exchange(scenario.jobs, {});
  for (Job& job : jobs) job = sized_job(scenario, job);
  scenario.jobs = std::move(jobs);
  choose_node_counts(scenario);
}

}  // namespace clustersim
