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
  const EqualGroups all = groups_of(job, layout, last_stages_.second, stage, kind);
  EqualGroups ranks{all.size};
  for (int g = 0; g < all.count() && (all.size > 1 || joins_host(kind)); ++g) {
    if (pace != Pace::first_node || node(all[g].front()) == node(last_stages_.second[stage].front())) ranks.add(all[g]);
  }
  effort_ += Seconds{1e-7} * layout.stage_gpus;
  ConcurrentGroups* groups =
      ranks.count() > 0 ? &plans_of(*planner_, kind, {ranks.size, site.gpus_of(ranks.members)}) : nullptr;
  const auto [entry, added] = by_gpus_.try_emplace({kind, pace, groups});
  if (added) entry->second = {pace, groups, joins_stages(kind) ? 1 : site.most_domains(ranks)};
  return *(known = &entry->second);
}

void GroupTimes::prepare(Family& family, const Message& typical) const {
  const auto [operation, size] = operation_of(typical);
  if (before_folding_) family.groups->times(operation, size);
}

const StageGroups::Plan& GroupTimes::plan(Family& family, const Message& message) {
  const auto [entry, added] = family.plans.try_emplace({message.op, message.size});
  StageGroups::Plan& plan = entry->second;
  if (!added || family.groups == nullptr) return plan;
  const auto [operation, size] = operation_of(message);
  const bool one_of_many = family.pace == Pace::fastest && message.group != GroupKind::neighbours;
  const Transfer paced =
      one_of_many ? family.groups->fastest(operation, size) : family.groups->together(operation, size);
  effort_ += Seconds{5e-9} * static_cast<double>(paced.demand->size());
  return plan = {{paced}, time_alone(paced, cluster_.capacities())};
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
      if (family.groups == nullptr) continue;
      times.prepare(family, message);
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
