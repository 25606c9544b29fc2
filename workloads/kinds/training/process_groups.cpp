#include "workloads/kinds/training/process_groups.h"

#include <algorithm>

namespace clustersim {
namespace {

using RankLists = std::vector<std::vector<int>>;

// One digit of a rank's number, from the least significant up.
struct RankDigit {
  int size;
  bool varies;
};

// Groups the ranks that differ only in the digits that vary.
RankLists ranks_along(const std::vector<int>& ranks, const std::vector<RankDigit>& digits) {
  RankLists groups;
  for (int i = 0; i < std::ssize(ranks); ++i) {
    std::size_t group = 0;
    std::size_t scale = 1;
    int rest = i;
    for (const auto& [size, varies] : digits) {
      if (!varies) group += scale * (rest % size);
      if (!varies) scale *= size;
      rest /= size;
    }
    groups.resize(scale);
    groups[group].push_back(ranks[i]);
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
RankLists split_holders(const RankLists& holders, const Replication& replication, bool shards) {
  RankLists groups;
  for (const std::vector<int>& ranks : holders) {
    RankLists split = ranks_along(ranks, {{replication.shards, shards}, {replication.copies, !shards}});
    std::ranges::move(split, std::back_inserter(groups));
  }
  return groups;
}

RankLists paired(const std::vector<int>& from, const std::vector<int>& to) {
  RankLists pairs;
  pairs.reserve(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) pairs.push_back({from[i], to[i]});
  return pairs;
}

// Pipelines drift apart under ECMP, where no two meet the same collisions. So do GPUs that share PCIe for offloading,
// once jitter parts their copies. They are simulated apart while a step then takes about a second, or less with jitter,
// which needs many steps.
std::size_t most_classes_apart(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site) {
  const Pipeline& pipeline = layout.pipeline;
  const auto* model = std::get_if<Transformer>(&job.model.shape);
  const bool drifts = (pipeline.stages > 1 && site.cluster.spec().fabric.routing_used() == Routing::ecmp) ||
                      (job.jitter > 0 && job.offload.any());
  if (model == nullptr || !drifts || !site.replicas_apart) return 0;
  const double most_passes = job.jitter > 0 ? 5e4 : 2e5;
  const double layers = static_cast<double>(model->layers) / pipeline.stages;
  const double parts = layout.zero_between_passes >= 2 || job.offload.activations ? layers : pipeline.interleave;
  return static_cast<std::size_t>(most_passes / (2 * (static_cast<double>(pipeline.micro_batches) * parts + layers)));
}

}  // namespace

std::vector<GpuId> TrainingSite::gpus_of(const std::vector<int>& ranks) const {
  std::vector<GpuId> ids(ranks.size());
  std::ranges::transform(ranks, ids.begin(), [this](int rank) { return gpus[rank]; });
  return ids;
}

int TrainingSite::domains_of(const std::vector<int>& ranks) const {
  std::vector<int> domains(ranks.size());
  std::ranges::transform(ranks, domains.begin(), [this](int rank) { return cluster.domain_of(gpus[rank]); });
  std::ranges::sort(domains);
  return static_cast<int>(std::ranges::unique(domains).begin() - domains.begin());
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
  for (int rank = 0; rank < job.gpus; ++rank) stages[rank / stride % parallel.pipeline].push_back(rank);
  return stages;
}

RankLists groups_of(const TrainingWorkload& job, const Layout& layout, const RankLists& stages, int stage,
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
      return {ranks};
    case GroupKind::next_stage:
      return stage + 1 < p || wraps ? paired(ranks, stages[(stage + 1) % p]) : RankLists{};
    case GroupKind::previous_stage:
      return stage > 0 || wraps ? paired(ranks, stages[(stage + p - 1) % p]) : RankLists{};
    case GroupKind::mirror:
      return stage < (layout.pipeline.schedule.value.mirrored ? p / 2 : 1) ? paired(ranks, stages[p - 1 - stage])
                                                                           : RankLists{};
    case GroupKind::to_host:
    case GroupKind::from_host:
      break;
  }
  return ranks_along(ranks, {{layout.stage_gpus, false}});
}

Coupling coupling_of(const TrainingWorkload& job, const Layout& layout, GroupKind kind) {
  if (kind == GroupKind::copies || kind == GroupKind::expert_copies) return Coupling::loose;
  if (joins_host(kind)) return Coupling::partial;  // through the PCIe links that GPUs share
  if (kind != GroupKind::shards && kind != GroupKind::expert_shards) return Coupling::tight;
  const int zero = layout.zero_between_passes;
  return zero == 3 || (zero == 2 && !job.overlap.data) ? Coupling::partial : Coupling::loose;
}

Transfer host_transfer(const Cluster& cluster, GpuId gpu, const Message& message) {
  std::vector<LinkWeight> links;
  const Seconds latency = message.group == GroupKind::to_host ? cluster.route_to_host(gpu, 1, links)
                                                              : cluster.route_from_host(gpu, 1, links);
  return {shared_demand(std::move(links)), message.size, latency};
}

Transfer halo_transfer(Communicator& back, Communicator& forth, const Message& message, TransferMerger& merger) {
  return merger.merge(
      std::array{back.plan(message.op, message.size / 2).transfer, forth.plan(message.op, message.size / 2).transfer});
}

ProcessGroups::ProcessGroups(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site,
                             std::vector<std::uint64_t> colours, std::span<const Message> typical, bool at_one_pace)
    : site_(site), stage_of_(colours.size()) {
  const RankLists stages = ranks_by_stage(job, layout);
  for (int stage = 0; stage < std::ssize(stages); ++stage) {
    for (const int rank : stages[stage]) {
      stage_of_[rank] = stage;
      colours[rank] = mix(colours[rank], stage);
    }
    for (const Message& message : typical) {
      for (std::vector<int>& ranks : groups_of(job, layout, stages, stage, message.group)) {
        if (ranks.size() > 1 || joins_host(message.group)) add_group(message, std::move(ranks));
      }
    }
  }
  if (site.memo != nullptr) site.memo->forget_unused();
  std::vector<GroupFamily> families;
  families.reserve(group_kind_count);
  for (std::size_t f = 0; f < group_kind_count; ++f) {
    const auto kind = static_cast<GroupKind>(f);
    families.push_back({std::move(families_[f].groups), joins_stages(kind), coupling_of(job, layout, kind)});
  }
  folding_ = at_one_pace ? fold_at_one_pace(colours, families)
                         : fold_ranks(colours, families, site.cluster.capacities(), site.fold_ranks,
                                      most_classes_apart(job, layout, site));
  for (std::size_t f = 0; f < group_kind_count; ++f) {
    Family& family = families_[f];
    family.groups = std::move(families[f].groups);
    family.folded.resize(stages.size());
    for (FoldedGroup& folded : folding_.families[f]) {
      family.folded[stage_of_[family.groups[folded.groups.front()].ranks.front()]].push_back(std::move(folded));
    }
  }
}

std::vector<int> ProcessGroups::replicas_of(const std::vector<int>& ranks) const {
  std::vector<int> replicas(ranks.size());
  std::ranges::transform(ranks, replicas.begin(), [this](int rank) { return folding_.replica_of[rank]; });
  return replicas;
}

void ProcessGroups::add_group(const Message& typical, std::vector<int> ranks) {
  Family& family = families_[static_cast<std::size_t>(typical.group)];
  const std::vector<GpuId> gpus = site_.gpus_of(ranks);
  family.domains = std::max(family.domains, site_.domains_of(ranks));
  RankGroup& group = family.groups.emplace_back(RankGroup{std::move(ranks)});
  if (joins_stages(typical.group)) {
    group.probe = send_between(typical, gpus);
    return;
  }
  if (joins_host(typical.group)) {
    group.probe = host_transfer(site_.cluster, gpus[0], typical);
  } else {
    if (typical.group == GroupKind::neighbours) {
      family.communicators.push_back(communicator_of(typical.group, std::vector(gpus.rbegin(), gpus.rend())));
    }
    family.communicators.push_back(communicator_of(typical.group, gpus));
  }
  group.probe = transfer_of(typical, static_cast<int>(family.groups.size()) - 1);
}

Transfer ProcessGroups::send_between(const Message& message, const std::vector<GpuId>& pair) const {
  Transfer unkept;
  Transfer& send = site_.memo != nullptr ? site_.memo->of(message.group, pair).send : unkept;
  if (!send.demand) send = plan_send(site_.cluster, site_.collectives, pair[0], pair[1], message.size);
  return send;
}

std::shared_ptr<Communicator> ProcessGroups::communicator_of(GroupKind kind, const std::vector<GpuId>& gpus) const {
  std::shared_ptr<Communicator> unkept;
  auto& communicator = site_.memo != nullptr ? site_.memo->of(kind, gpus).communicator : unkept;
  if (!communicator) communicator = std::make_shared<Communicator>(site_.cluster, site_.collectives, gpus);
  return communicator;
}

Transfer ProcessGroups::transfer_of(const Message& message, int group) {
  Family& family = families_[static_cast<std::size_t>(message.group)];
  if (message.group == GroupKind::neighbours) {
    return halo_transfer(*family.communicators[0], *family.communicators[1], message, merger_);
  }
  if (!family.communicators.empty()) return family.communicators[group]->plan(message.op, message.size).transfer;
  Transfer transfer = family.groups[group].probe;  // every message between stages has the same size
  if (joins_host(message.group)) transfer.bytes = message.size;
  return transfer;
}

const std::vector<FoldedGroup>& ProcessGroups::folded(GroupKind kind, int stage) const {
  return families_[static_cast<std::size_t>(kind)].folded[stage];
}

const ProcessGroups::Plan& ProcessGroups::plan(int stage, const Message& message) {
  const auto [entry, added] = plans_.try_emplace({stage, message.group, message.op, message.size});
  Plan& plan = entry->second;
  if (!added) return plan;
  for (const FoldedGroup& folded_group : folded(message.group, stage)) {
    std::vector<Transfer> parts;
    parts.reserve(folded_group.groups.size());
    for (const int group : folded_group.groups) parts.push_back(transfer_of(message, group));
    plan.transfers.push_back(merger_.merge(parts));
  }
  if (!plan.transfers.empty()) plan.time = time_alone(merger_.merge(plan.transfers), site_.cluster.capacities());
  return plan;
}

}  // namespace clustersim
