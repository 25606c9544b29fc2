#pragma once

#include <string>
#include <vector>

#include "sim/results/metrics.h"
#include "sim/warnings.h"
#include "workloads/operations/site/equipment.h"

namespace clustersim {

// A site with one cluster in it: its cooling, racks and circuits.
class Facility {
 public:
  Facility(const SiteSpec& site, const ClusterSpec& cluster);

  double pue() const { return site_.pue.value_or(cooling_.value.pue); }

  // The cluster as it runs here, with GPUs slowed by their caps and by heat. Throws InputError, with a path below
  // `cluster`.
  Cluster install(ClusterSpec cluster, std::uint64_t seed);

  std::int64_t racks(const Equipment& equipment) const;
  std::vector<int> rack_of_each_node(const Equipment& equipment) const;
  // Where the design exceeds the site, and where its servers are short of something.
  Warnings warnings(const ClusterSpec& cluster, const Equipment& equipment) const;
  // The summary's `site`, for a run in which the equipment used `energy`.
  void report(Metrics& metrics, const Equipment& equipment, Energy energy) const;

 private:
  Power cooling_limit() const { return site_.rack.cooling_limit.value_or(cooling_.value.rack_limit); }
  std::optional<Power> feed_limit() const;
  Power rack_limit() const;
  double amps(Power power) const;
  int servers_per_rack(const Equipment::Servers& servers) const;
  std::int64_t racks_of(const Equipment::Servers& servers) const;
  void throttle(Named<NodeGroup>& group, Power cap, const std::string& cause);
  void throttle_for_heat(Named<NodeGroup>& group);
  void cap_to_limit(ClusterSpec& cluster, std::uint64_t seed);
  void warn_of_rack(const Equipment::Servers& servers, Warnings& out) const;
  void report_group(Metrics& metrics, const Equipment::Servers& servers) const;

  const SiteSpec& site_;
  Named<Cooling> cooling_;
  Warnings throttling_;
};

}  // namespace clustersim
