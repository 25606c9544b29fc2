#include "workloads/kinds/training/process_groups.h"

#include <algorithm>
#include <numeric>

namespace clustersim {
namespace {

using RankLists = std::vector<std::vector<int>>;

// One digit of a rank's number, from the least significant up.
struct RankDigit {
  int size;
  bool varies;
};

// Groups the ranks that differ only in the digits that vary.
EqualGroups ranks_along(std::span<const int> ranks, const std::vector<RankDigit>& digits) {
  std::vector<int> firsts{0};  // of each group
  std::vector<int> steps{0};   // from there to each member
  int stride = 1;
  for (const auto& [size, varies] : digits) {
    std::vector<int>& offsets = varies ? steps : firsts;
    const std::size_t lower = offsets.size();
    offsets.resize(lower * size);
    for (std::size_t i = lower; i < offsets.size(); ++i) offsets[i] = offsets[i - lower] + stride;
    stride *= size;
  }
  EqualGroups groups{static_cast<int>(steps.size())};
  groups.members.reserve(ranks.size());
  for (const int first : firsts) {
    for (const int step : steps) groups.members.push_back(ranks[first + step]);
  }
  return groups;
}

// A stage is laid out twice: as tensor x context x data for attention, and as expert_tensor x expert x data for
// experts.
std::vector<RankDigit> stage_digits(const TrainingWorkload& job, const Layout& layout, bool experts,
                                    std::initializer_list<Axis> varying) {
  const Parallel& parallel = job.parallel;
  const std::array<int, 5> sizes =
      experts ? std::array{parallel.expert_tensor, 1, parallel.expert, layout.experts.shards * layout.experts.copies, 1}
              : std::array{parallel.tensor, parallel.context, 1, layout.data, 1};
  std::vector<RankDigit> digits;
  for (const Axis axis : full_order(parallel)) {
    digits.push_back({sizes[static_cast<std::size_t>(axis)], std::ranges::find(varying, axis) != varying.end()});
  }
  return digits;
}

// Splits the ranks that hold the same parameters: adjacent ones shard them, and those a stride apart are copies.
EqualGroups split_holders(const EqualGroups& holders, const Replication& replication, bool shards) {
  return ranks_along(holders.members,
                     {{replication.shards, shards}, {replication.copies, !shards}, {holders.count(), false}});
}

EqualGroups paired(const std::vector<int>& from, const std::vector<int>& to) {
  EqualGroups pairs{2, std::vector<int>(2 * from.size())};
  for (std::size_t i = 0; i < from.size(); ++i) {
    pairs.members[2 * i] = from[i];
    pairs.members[2 * i + 1] = to[i];
  }
  return pairs;
}

// Pipelines may drift apart. So do GPUs that share PCIe for offloading, once jitter parts their copies. They are
// simulated apart while a step then takes about a second, or less with jitter, which needs many steps.
std::size_t most_classes_apart(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site) {
  const Pipeline& pipeline = layout.pipeline;
  const auto* model = std::get_if<Transformer>(&job.model.shape);
  const bool drifts = pipelines_drift(pipeline, site) || (job.jitter > 0 && job.offload.any());
  if (model == nullptr || !drifts || !site.replicas_apart) return 0;
  const double most_passes = job.jitter > 0 ? 5e4 : 2e5;
  const double layers = static_cast<double>(model->layers) / pipeline.stages;
  const double parts = layout.zero_between_passes >= 2 || job.offload.activations ? layers : pipeline.interleave;
  return static_cast<std::size_t>(most_passes / (2 * (static_cast<double>(pipeline.micro_batches) * parts + layers)));
}

// Those of every stage, unless they are single GPUs with nobody to talk to.
EqualGroups all_groups_of(const TrainingWorkload& job, const Layout& layout, const RankLists& stages, GroupKind kind) {
  EqualGroups all;
  for (int stage = 0; stage < std::ssize(stages); ++stage) {
    const EqualGroups groups = groups_of(job, layout, stages, stage, kind);
    if (groups.size == 1 && !joins_host(kind)) continue;
    all.size = groups.size;
    all.members.reserve(stages.size() * groups.members.size());
    all.add(groups.members);
  }
  return all;
}

}  // namespace

std::vector<GpuId> TrainingSite::gpus_of(std::span<const int> ranks) const {
  std::vector<GpuId> ids(ranks.size());
  std::ranges::transform(ranks, ids.begin(), [this](int rank) { return gpus[rank]; });
  return ids;
}

int TrainingSite::most_domains(const EqualGroups& groups) const {
  int most = 1;
  std::vector<int> domains(groups.size);
  for (int g = 0; g < groups.count() && most < groups.size; ++g) {
    std::ranges::transform(groups[g], domains.begin(), [this](int rank) { return cluster.domain_of(gpus[rank]); });
    std::ranges::sort(domains);
    most = std::max(most, static_cast<int>(std::ranges::unique(domains).begin() - domains.begin()));
  }
  return most;
}

bool pipelines_drift(const Pipeline& pipeline, const TrainingSite& site) {
  return pipeline.stages > 1 && site.cluster.spec().fabric.routing_used() == Routing::ecmp;
}

RankLists ranks_by_stage(const TrainingWorkload& job, const Layout& layout) {
  const Parallel& parallel = job.parallel;
  const std::array sizes{parallel.tensor, parallel.context, 1, layout.data};
  int stride = 1;
  for (const Axis axis : full_order(parallel)) {
    if (axis == Axis::pipeline) break;
    stride *= sizes[static_cast<std::size_t>(axis)];
  }
  RankLists stages(parallel.pipeline);
  for (int first = 0; first < job.gpus; first += stride) {
    std::vector<int>& ranks = stages[first / stride % parallel.pipeline];
    ranks.resize(ranks.size() + stride);
    std::iota(ranks.end() - stride, ranks.end(), first);
  }
  return stages;
}

EqualGroups groups_of(const TrainingWorkload& job, const Layout& layout, const RankLists& stages, int stage,
                      GroupKind kind) {
  const std::vector<int>& ranks = stages[stage];
  const auto along = [&](bool experts, std::initializer_list<Axis> axes) {
    return ranks_along(ranks, stage_digits(job, layout, experts, axes));
  };
  const int p = layout.pipeline.stages;
  const bool wraps = layout.pipeline.interleave > 1;
  switch (kind) {
    case GroupKind::tensor:
      return along(false, {Axis::tensor});
    case GroupKind::context:
      return along(false, {Axis::context});
    case GroupKind::expert:
      return along(true, {Axis::expert});
    case GroupKind::expert_tensor:
      return along(true, {Axis::tensor});
    case GroupKind::shards:
    case GroupKind::copies:
      return split_holders(along(false, {Axis::context, Axis::data}), layout.dense, kind == GroupKind::shards);
    case GroupKind::expert_shards:
    case GroupKind::expert_copies:
      return split_holders(along(true, {Axis::data}), layout.experts, kind == GroupKind::expert_shards);
    case GroupKind::everyone:
    case GroupKind::neighbours:
      return {layout.stage_gpus, ranks};
    case GroupKind::next_stage:
      return stage + 1 < p || wraps ? paired(ranks, stages[(stage + 1) % p]) : EqualGroups{};
    case GroupKind::previous_stage:
      return stage > 0 || wraps ? paired(ranks, stages[(stage + p - 1) % p]) : EqualGroups{};
    case GroupKind::mirror:
      return stage < (layout.pipeline.schedule.value.mirrored ? p / 2 : 1) ? paired(ranks, stages[p - 1 - stage])
                                                                           : EqualGroups{};
    case GroupKind::to_host:
    case GroupKind::from_host:
      break;
  }
  return {1, ranks};
}

Coupling coupling_of(const TrainingWorkload& job, const Layout& layout, GroupKind kind) {
  if (kind == GroupKind::copies || kind == GroupKind::expert_copies) return Coupling::loose;
  if (joins_host(kind)) return Coupling::partial;  // through the PCIe links that GPUs share
  if (kind != GroupKind::shards && kind != GroupKind::expert_shards) return Coupling::tight;
  const int zero = layout.zero_between_passes;
  return zero == 3 || (zero == 2 && !job.overlap.data) ? Coupling::partial : Coupling::loose;
}

ConcurrentGroups& plans_of(GroupPlanner& planner, GroupKind kind, EqualGroups gpus) {
  if (kind == GroupKind::neighbours) gpus.add(std::vector(gpus.members.rbegin(), gpus.members.rend()));
  return planner.of(std::move(gpus));
}

std::pair<GroupOp, Bytes> operation_of(const Message& message) {
  using enum GroupOp::Kind;
  if (joins_stages(message.group)) return {{send}, message.size};
  if (joins_host(message.group)) return {{message.group == GroupKind::to_host ? to_host : from_host}, message.size};
  return {{collective, message.op}, message.group == GroupKind::neighbours ? message.size / 2 : message.size};
}

ProcessGroups::ProcessGroups(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site,
                             GroupPlanner& planner, std::vector<std::uint64_t> colours,
                             std::span<const Message> typical, bool at_one_pace)
    : site_(site), planner_(planner), stage_of_(colours.size()) {
  const RankLists stages = ranks_by_stage(job, layout);
  for (int stage = 0; stage < std::ssize(stages); ++stage) {
    for (const int rank : stages[stage]) {
      stage_of_[rank] = stage;
      colours[rank] = mix(colours[rank], stage);
    }
  }
  std::vector<GroupFamily> families(group_kind_count);
  for (const Message& message : typical) {
    const GroupKind kind = message.group;
    GroupFamily& family = families[static_cast<std::size_t>(kind)];
    family = {all_groups_of(job, layout, stages, kind), joins_stages(kind), coupling_of(job, layout, kind)};
    family.times = [&](std::span<const int> groups) {
      const auto [operation, size] = operation_of(message);
      return plans_for(message.group, family.groups, groups).times(operation, size);
    };
  }
  folding_ = at_one_pace ? fold_at_one_pace(colours, families)
                         : fold_ranks(colours, families, site.fold_ranks, most_classes_apart(job, layout, site));
  for (std::size_t f = 0; f < group_kind_count; ++f) {
    const EqualGroups& all = families[f].groups;
    Family& family = families_[f];
    family.domains = site.most_domains(all);
    family.folded.resize(stages.size());
    family.plans.resize(stages.size());
    for (FoldedGroup& folded : folding_.families[f]) {
      const int stage = stage_of_[all[folded.groups.front()].front()];
      family.plans[stage].push_back(&plans_for(static_cast<GroupKind>(f), all, folded.groups));
      family.folded[stage].push_back(std::move(folded));
    }
  }
  planner_.forget_unused();
}

ConcurrentGroups& ProcessGroups::plans_for(GroupKind kind, const EqualGroups& all, std::span<const int> groups) {
  EqualGroups gpus{all.size};
  gpus.members.reserve(groups.size() * all.size);
  for (const int group : groups) {
    for (const int rank : all[group]) gpus.members.push_back(site_.gpus[rank]);
  }
  return plans_of(planner_, kind, std::move(gpus));
}

std::vector<int> ProcessGroups::replicas_of(const std::vector<int>& ranks) const {
  std::vector<int> replicas(ranks.size());
  std::ranges::transform(ranks, replicas.begin(), [this](int rank) { return folding_.replica_of[rank]; });
  return replicas;
}

const std::vector<FoldedGroup>& ProcessGroups::folded(GroupKind kind, int stage) const {
  return families_[static_cast<std::size_t>(kind)].folded[stage];
}

const ProcessGroups::Plan& ProcessGroups::plan(int stage, const Message& message) {
  const auto [entry, added] = plans_.try_emplace({stage, message.group, message.op, message.size});
  Plan& plan = entry->second;
  if (!added) return plan;
  const auto [operation, size] = operation_of(message);
  for (ConcurrentGroups* groups : families_[static_cast<std::size_t>(message.group)].plans[stage]) {
    plan.transfers.push_back(groups->together(operation, size));
  }
  if (plan.transfers.empty()) return plan;
  const Transfer all = merger_.merge(plan.transfers);
  const auto [rate, is_new] = rates_alone_.try_emplace(all.demand.get());
  if (is_new) rate->second = rate_alone(*all.demand, site_.cluster.capacities());
  plan.time = all.time_at(rate->second);
  return plan;
}

}  // namespace clustersim
