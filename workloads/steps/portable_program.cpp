#include "workloads/steps/portable_program.h"

#include <algorithm>
#include <unordered_map>

namespace clustersim {
namespace {

std::optional<Demand> portable_demand(Demand demand, const Cluster& cluster, std::span<const LinkId> own) {
  for (LinkWeight& use : demand) {
    const auto tier = static_cast<Tier>(cluster.trunk_tiers()[use.link]);
    if (tier == Tier::uplink || tier == Tier::core || tier == Tier::file_system) continue;
    const auto place = std::ranges::lower_bound(own, use.link);
    if (place == own.end() || *place != use.link) return std::nullopt;
    use.link = ~static_cast<LinkId>(place - own.begin());
  }
  return demand;
}

}  // namespace

std::optional<PortableProgram> PortableProgram::of(const Program& program, const Cluster& cluster,
                                                   std::span<const GpuId> gpus, const PlacementPattern& pattern) {
  PortableProgram portable;
  portable.program_ = program;
  std::unordered_map<GpuId, int> ranks;  // only looked up, as is the next
  for (const GpuId gpu : gpus) ranks.emplace(gpu, ranks.size());
  for (Program::RankClass& rank_class : portable.program_.classes) {
    for (GpuId& gpu : rank_class.gpus) gpu = ranks.at(gpu);
  }
  std::unordered_map<const Demand*, int> numbers{{nullptr, -1}};
  for (Program::Task& task : portable.program_.tasks) {
    const auto [number, added] = numbers.try_emplace(task.transfer.demand.get(), portable.demands_.size());
    if (added) {
      std::optional<Demand> demand = portable_demand(*task.transfer.demand, cluster, pattern.trunks);
      if (!demand) return std::nullopt;
      portable.demands_.push_back(std::move(*demand));
    }
    portable.demand_of_.push_back(number->second);
    task.transfer.demand.reset();
  }
  return portable;
}

Program PortableProgram::moved_to(std::span<const GpuId> gpus, const PlacementPattern& pattern) const {
  Program program = program_;
  for (Program::RankClass& rank_class : program.classes) {
    for (GpuId& gpu : rank_class.gpus) gpu = gpus[gpu];
  }
  std::vector<std::shared_ptr<const Demand>> demands;
  demands.reserve(demands_.size());
  for (Demand demand : demands_) {
    for (LinkWeight& use : demand) use.link = use.link < 0 ? pattern.trunks[~use.link] : use.link;
    demands.push_back(std::make_shared<const Demand>(std::move(demand)));
  }
  for (std::size_t task = 0; task < demand_of_.size(); ++task) {
    if (demand_of_[task] >= 0) program.tasks[task].transfer.demand = demands[demand_of_[task]];
  }
  return program;
}

std::size_t PortableProgram::size() const {
  std::size_t bytes = sizeof(Program::Task) * program_.tasks.size() +
                      sizeof(Program::Id) * (program_.ops.size() + 2 * program_.waits.size());
  for (const Demand& demand : demands_) bytes += sizeof(LinkWeight) * demand.size();
  return bytes;
}

}  // namespace clustersim
