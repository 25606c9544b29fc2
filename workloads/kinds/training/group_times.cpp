#include "workloads/kinds/training/group_times.h"

#include <algorithm>

namespace clustersim {
namespace {

// Beside the layout's stages, a kind of group depends on at most these three numbers.
std::array<int, 3> degrees_behind(const TrainingWorkload& job, const Layout& layout, GroupKind kind) {
  const Parallel& parallel = job.parallel;
  if (kind == GroupKind::expert || kind == GroupKind::expert_tensor) return {parallel.expert, parallel.expert_tensor};
  if (kind == GroupKind::expert_shards || kind == GroupKind::expert_copies) {
    return {parallel.expert, parallel.expert_tensor, layout.experts.shards};
  }
  if (kind == GroupKind::shards || kind == GroupKind::copies) return {layout.dense.shards};
  return {joins_stages(kind) && layout.pipeline.interleave > 1 ? 1 : 0};
}

std::vector<int> stages_joined(GroupKind kind, int stage, int stages) {
  if (kind == GroupKind::next_stage) return {stage, (stage + 1) % stages};
  if (kind == GroupKind::previous_stage) return {stage, (stage + stages - 1) % stages};
  if (kind == GroupKind::mirror) return {stage, stages - 1 - stage};
  return {stage};
}

}  // namespace

GroupTimes::Family& GroupTimes::family(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site,
                                       GroupKind kind, int stage, Pace pace) {
  const std::array degrees{job.gpus, job.parallel.tensor, job.parallel.pipeline, job.parallel.context};
  const auto [first, second, third] = degrees_behind(job, layout, kind);
  const int asked = 3 * static_cast<int>(kind) + static_cast<int>(pace);
  Family*& known = by_degrees_[{site.gpus.data(),
                                {asked, stage, degrees[0], degrees[1], degrees[2], degrees[3], first, second, third}}];
  if (known != nullptr) return *known;

  if (last_stages_.first != degrees) last_stages_ = {degrees, ranks_by_stage(job, layout)};
  const auto node = [&](int rank) { return cluster_.node_of(site.gpus[rank]); };
  std::vector<std::vector<GpuId>> groups;
  int domains = 1;
  for (const std::vector<int>& ranks : groups_of(job, layout, last_stages_.second, stage, kind)) {
    if (ranks.size() < 2 && !joins_host(kind)) break;
    if (pace == Pace::first_node && node(ranks.front()) != node(last_stages_.second[stage].front())) continue;
    groups.push_back(site.gpus_of(ranks));
    if (!joins_stages(kind)) domains = std::max(domains, site.domains_of(ranks));
  }
  effort_ += Seconds{1e-7} * layout.stage_gpus;
  const auto [entry, added] = by_gpus_.try_emplace({kind, pace, groups});
  if (added) entry->second = {kind, pace, std::move(groups), domains};
  return *(known = &entry->second);
}

Communicator* GroupTimes::communicator_of(const std::vector<GpuId>& gpus) {
  const auto [entry, added] = communicators_.try_emplace(gpus, cluster_, collectives_, gpus);
  if (added) effort_ += Seconds{5e-6} * static_cast<double>(gpus.size());
  return &entry->second;
}

std::vector<Transfer> GroupTimes::transfers_of(Family& family, const Message& message) {
  std::vector<Transfer> transfers;
  transfers.reserve(family.groups.size());
  for (const std::vector<GpuId>& gpus : family.groups) {
    if (joins_stages(family.kind)) {
      transfers.push_back(plan_send(cluster_, collectives_, gpus[0], gpus[1], message.size));
    } else if (joins_host(family.kind)) {
      transfers.push_back(host_transfer(cluster_, gpus[0], message));
    } else if (family.kind == GroupKind::neighbours) {
      Communicator& back = *communicator_of({gpus.rbegin(), gpus.rend()});
      transfers.push_back(halo_transfer(back, *communicator_of(gpus), message, family.merger));
    } else {
      if (family.communicators.size() == transfers.size()) family.communicators.push_back(communicator_of(gpus));
      transfers.push_back(family.communicators[transfers.size()]->plan(message.op, message.size).transfer);
    }
  }
  effort_ += Seconds{joins_stages(family.kind) ? 3e-6 : 5e-7} * static_cast<double>(transfers.size());
  return transfers;
}

const StageGroups::Plan& GroupTimes::plan(Family& family, const Message& message) {
  const auto [entry, added] = family.plans.try_emplace({message.op, message.size});
  StageGroups::Plan& plan = entry->second;
  if (!added || family.groups.empty()) return plan;
  const std::vector<Transfer> parts = transfers_of(family, message);
  const auto time = [this](const Transfer& transfer) { return time_alone(transfer, cluster_.capacities()); };
  // No two sizes of a send share a demand, so there is no sum worth keeping.
  TransferMerger once;
  const Transfer paced = family.pace == Pace::fastest ? *std::ranges::min_element(parts, {}, time)
                                                      : (joins_stages(family.kind) ? once : family.merger).merge(parts);
  return plan = {{paced}, time(paced)};
}

SketchedGroups::SketchedGroups(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site,
                               std::span<const Message> typical, GroupTimes& times, Pace pace)
    : times_(times), stages_(layout.pipeline.stages) {
  domains_.fill(1);
  for (const std::vector<int>& ranks : ranks_by_stage(job, layout)) first_ranks_.push_back({ranks.front()});
  for (int stage = 0; stage < layout.pipeline.stages; ++stage) {
    for (const Message& message : typical) {
      const GroupKind kind = message.group;
      const bool is_own = coupling_of(job, layout, kind) != Coupling::loose;
      GroupTimes::Family& family = times.family(job, layout, site, kind, stage, is_own ? pace : Pace::slowest);
      if (family.groups.empty()) continue;
      const auto k = static_cast<std::size_t>(kind);
      stages_[stage][k] = {&family, {{.classes = stages_joined(kind, stage, layout.pipeline.stages)}}};
      domains_[k] = std::max(domains_[k], family.domains);
    }
  }
}

int SketchedGroups::stage_of(int rank) const {
  const auto first = [](const std::vector<int>& ranks) { return ranks.front(); };
  return static_cast<int>(std::ranges::find(first_ranks_, rank, first) - first_ranks_.begin());
}

const StageGroups::Plan& SketchedGroups::plan(int stage, const Message& message) {
  GroupTimes::Family* family = stages_[stage][static_cast<std::size_t>(message.group)].family;
  return family != nullptr ? times_.plan(*family, message) : none_;
}

}  // namespace clustersim
