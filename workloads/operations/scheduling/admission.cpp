#include "workloads/operations/scheduling/admission.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <tuple>

#include "sim/error.h"
#include "workloads/job/gpu_types.h"
#include "workloads/operations/scheduling/shortlist.h"

namespace clustersim {
namespace {

constexpr int any_number_per_node = std::numeric_limits<int>::max();

}  // namespace

Admission::Admission(const Cluster& cluster, const Settings& settings, Allocator idle)
    : cluster_(cluster), settings_(settings), idle_(std::move(idle)), kinds_(idle_.kinds().size()) {
  std::iota(kinds_.begin(), kinds_.end(), 0);
  std::ranges::stable_sort(kinds_, {}, [&](int kind) { return idle_.kinds()[kind].best_tenancy(); });
  for (const auto& group : cluster.spec().nodes) groups_.push_back(group.name);
}

Eligibility Admission::admit(const Job& job, bool with_spares) {
  const Placement& placement = job.placement;
  check_node_ids(placement);
  const GpuRequest request = job.workload->request();
  const std::vector<GpuRequest::Pool> pools = request.all_pools();
  Eligibility eligibility{.fraction = request.fraction, .preemptible = request.preemptible};
  if (pools.empty()) return eligibility;
  // The key is filled in place, so that a job like an earlier one allocates nothing for it.
  key_.policy = placement.policy.name;
  key_.node_ids = placement.node_ids;
  key_.gpus_per_node = placement.gpus_per_node;
  key_.node_count = placement.node_count;
  key_.independent = request.independent;
  key_.with_spares = with_spares;
  key_.pools.resize(pools.size());
  for (int p = 0; p < std::ssize(pools); ++p) {
    const GpuRequest::Pool& pool = pools[p];
    PoolKey& key = key_.pools[p];
    key = {pool.gpus, pool.together, std::move(key.kinds), pool.nvlink_groups,
           request.communicates ? pool.gpus : pool.together};
    list_allowed_kinds(placement, pool, key.kinds);
    keep_suitable(key.kinds, job, p, eligibility);
  }
  auto known = footprints_.find(key_);
  if (known == footprints_.end()) known = footprints_.emplace(key_, footprint_of(key_, placement)).first;
  eligibility.footprint = &known->second;
  return eligibility;
}

const Footprint& Admission::admit_together(const std::vector<const Footprint*>& components) {
  std::vector<std::size_t> numbers(components.size());
  std::ranges::transform(components, numbers.begin(), &Footprint::number);
  if (const auto known = together_.find(numbers); known != together_.end()) return known->second;
  Footprint whole{.placement = components.front()->placement,
                  .with_spares = components.front()->with_spares,
                  .number = next_number()};
  for (const Footprint* component : components) {
    std::ranges::copy(component->pools, std::back_inserter(whole.pools));
    whole.gpus += component->gpus;
    whole.whole_gpus += component->whole_gpus;
  }
  if (!fits_idle(whole)) {
    throw InputError(fmt::format(
        "the job can never be placed: its components need {} GPUs at once, and do not fit on the nodes together",
        whole.gpus));
  }
  whole.shortlist = shortlist_for(whole, idle_.kinds());
  return together_.emplace(std::move(numbers), std::move(whole)).first->second;
}

const Footprint* Admission::within_group(const Job& job, const Footprint& usual, int group) {
  const auto [known, is_new] = within_groups_.try_emplace({usual.number, group});
  if (!is_new || job.placement.group.value_or(groups_[group]) != groups_[group]) return known->second;
  Job there = job;
  there.placement.group = groups_[group];
  try {
    const Eligibility eligibility = admit(there, usual.with_spares);
    if (!eligibility.shortfall || admit(job, usual.with_spares).shortfall) known->second = eligibility.footprint;
  } catch (const InputError&) {
    return nullptr;
  }
  return known->second;
}

Footprint Admission::replacement(const Job& job, const RankBlock& block, GpuId like) const {
  const GpuRequest::Pool pool = job.workload->request().all_pools()[block.pool];
  const auto type_of = [](const GpuKind& kind) {
    return std::tie(kind.gpu->name, kind.gpu->memory, kind.gpu->memory_bandwidth, kind.share);
  };
  const GpuKind& own = idle_.kind_of(like);
  std::vector<int> kinds;
  list_allowed_kinds(job.placement, pool, kinds);
  std::erase_if(kinds, [&](int kind) { return type_of(idle_.kinds()[kind]) != type_of(own); });
  // A pinned job is spread over all its nodes, but one block may take any of them.
  Footprint footprint{.placement = job.placement, .with_spares = true};
  footprint.placement.node_ids.clear();
  footprint.pools = {options_for(footprint, {block.count, block.count, kinds, pool.nvlink_groups}, true)};
  footprint.placement = job.placement;
  return footprint;
}

Footprint Admission::footprint_of(const FootprintKey& key, const Placement& placement) const {
  const bool pinned = !placement.node_ids.empty();
  const Footprint blank{.placement = placement, .with_spares = key.with_spares || pinned, .number = next_number()};
  Footprint footprint = blank;
  for (const PoolKey& pool : key.pools) {
    const std::vector<PlacementOption>& options =
        footprint.pools.emplace_back(options_for(blank, pool, key.independent));
    if (options.empty()) refuse(blank, pool, pool.gpus);
    footprint.gpus += pool.gpus;
    footprint.whole_gpus += pool.gpus * idle_.kinds()[options.front().kinds.front()].share;
    footprint.nvlink_groups.push_back(pool.nvlink_groups);
  }
  // Pools whose segments fit one at a time may not fit together.
  for (auto pool = footprint.pools.rbegin(); footprint.pools.size() > 1 && !fits_idle(footprint); ++pool) {
    if (pool == footprint.pools.rend()) refuse(blank, key.pools.back(), footprint.gpus);
    for (PlacementOption& option : *pool) option.segment = 0;
  }
  footprint.shortlist = shortlist_for(footprint, idle_.kinds());
  return footprint;
}

std::set<std::string> Admission::makers_of(const std::vector<int>& kinds) const {
  std::set<std::string> makers;
  for (const int kind : kinds) {
    if (const std::optional<std::string>& maker = idle_.kinds()[kind].gpu->architecture.maker) makers.insert(*maker);
  }
  return makers;
}

// On any mix of the kinds, so long as ranks that communicate have GPUs of one maker.
std::vector<Admission::Offer> Admission::spanning_offers(const Footprint& blank, const std::vector<int>& kinds,
                                                         const PoolKey& pool, bool independent) const {
  const std::optional<Offer> on_all = best_offer(blank, kinds, pool, independent);
  if (!on_all) return {};
  const PlacementOption& option = on_all->option;
  const std::set<std::string> makers = makers_of(kinds);
  if (makers.size() <= 1 || std::max(option.segment, option.shape.block) % pool.communicating == 0) return {*on_all};
  std::vector<Offer> offers;
  for (const std::string& maker : blank.placement.node_ids.empty() ? makers : std::set<std::string>()) {
    std::vector<int> own = kinds;
    std::erase_if(own, [&](int kind) { return idle_.kinds()[kind].gpu->architecture.maker.value_or(maker) != maker; });
    if (std::optional<Offer> offer = best_offer(blank, own, pool, independent)) offers.push_back(std::move(*offer));
  }
  if (!independent || option.shape.block == 1) return offers;
  // Replicas of several nodes each.
  const PlacementOption apart{kinds, option.shape, option.shape.block, pool.communicating, true};
  if (const auto possible = if_possible(blank, apart, true))
    offers.push_back({*possible, on_all->kept_span, on_all->splits});
  return offers;
}

// A job spans kinds of GPU only when it is pinned, is made of replicas, or fits in no one kind.
std::vector<Admission::Offer> Admission::offers_on(const Footprint& blank, const std::vector<int>& kinds,
                                                   const PoolKey& pool, bool independent) const {
  std::vector<Offer> offers;
  for (const int kind : kinds) {
    // Replicas do not keep to a kind if that means leaving better GPUs idle.
    const bool worse = idle_.kinds()[kind].best_tenancy() > idle_.kinds()[kinds.front()].best_tenancy();
    if (!blank.placement.node_ids.empty() || (independent && worse)) break;
    if (std::optional<Offer> offer = best_offer(blank, {kind}, pool, independent)) offers.push_back(std::move(*offer));
  }
  if (offers.empty() || (independent && kinds.size() > 1)) {
    std::ranges::move(spanning_offers(blank, kinds, pool, independent), std::back_inserter(offers));
  }
  return offers;
}

std::vector<PlacementOption> Admission::options_for(const Footprint& blank, const PoolKey& pool,
                                                    bool independent) const {
  // GPUs that work together wait for whole ones, if the cluster has enough.
  std::vector<int> whole = pool.kinds;
  std::erase_if(whole, [&](int kind) { return idle_.kinds()[kind].best_tenancy() != Tenancy::whole; });
  const bool work_together = (independent ? pool.together : pool.gpus) > 1;
  std::vector<Offer> offers;
  if (work_together && blank.placement.node_ids.empty() && !whole.empty() && whole != pool.kinds) {
    offers = offers_on(blank, whole, pool, independent);
  }
  if (offers.empty()) offers = offers_on(blank, pool.kinds, pool, independent);
  int best_span = 1;
  for (const Offer& offer : offers) best_span = std::max(best_span, offer.kept_span);
  std::vector<PlacementOption> options;
  for (Offer& offer : offers) {
    if (offer.splits && offer.kept_span < best_span) continue;
    options.push_back(with_bounds(std::move(offer.option), blank.placement));
  }
  return options;
}

std::vector<GpuId> Admission::idle_placement(const Footprint& footprint) const {
  std::vector<GpuId> gpus;
  for (const Piece piece : idle_.fit(footprint, idle_.openings(), {})) idle_.pick(piece, gpus);
  return gpus;
}

bool Admission::fits_idle(const Footprint& footprint) const {
  return !idle_.fit(footprint, idle_.openings(), {}).empty();
}

PlacementOption Admission::with_bounds(PlacementOption option, const Placement& placement) const {
  const int gpus = option.shape.gpus;
  int smallest = any_number_per_node;
  int largest = 1;
  for (const int kind : option.kinds) {
    const int most = option.most_of(idle_.kinds()[kind].per_node);
    if (most > 0) smallest = std::min(smallest, most);
    largest = std::max(largest, most);
  }
  option.nodes = divided_up(gpus, largest);
  if (option.node_count > 0) {
    option.nodes = option.node_count;
    return option;
  }
  option.scatters = option.shape.independent || placement.policy.value.needs == PlacementPolicy::Needs::gpus;
  if (option.scatters) return option;
  option.nodes = std::max(1, gpus / largest);
  option.each = std::min(smallest, gpus);
  if (smallest == largest) option.least = (gpus - 1) % largest + 1;
  return option;
}

void Admission::check_node_ids(const Placement& placement) const {
  static const KeyPath path{"placement", "node_ids"};
  std::set<int> seen;
  for (const int node : placement.node_ids) {
    check_exists("node", node, std::ssize(cluster_.nodes()), path);
    if (!seen.insert(node).second) throw InputError(fmt::format("node {} is listed twice", node), path);
  }
}

void Admission::list_allowed_kinds(const Placement& placement, const GpuRequest::Pool& pool,
                                   std::vector<int>& kinds) const {
  const std::optional<std::string>& wanted = pool.group ? pool.group : placement.group;
  if (wanted && std::ranges::find(groups_, *wanted) == groups_.end()) {
    throw InputError(fmt::format("no node group is named '{}'.{}", *wanted, suggest(*wanted, groups_)),
                     pool.group ? KeyPath{} : KeyPath{"placement", "group"});
  }
  kinds.clear();
  for (const int kind : kinds_) {
    const int group = idle_.kinds()[kind].group;
    const auto in_group = [&](int node) { return cluster_.nodes()[node].group == group; };
    const bool pinned_elsewhere = !placement.node_ids.empty() && std::ranges::none_of(placement.node_ids, in_group);
    if (!pinned_elsewhere && (!wanted || *wanted == groups_[group])) kinds.push_back(kind);
  }
  if (kinds.empty()) {
    throw InputError(fmt::format("none of these nodes is in the group '{}'", wanted.value_or("")),
                     {"placement", "node_ids"});
  }
  if (placement.mig) keep_profile(kinds, *placement.mig);
  if (!placement.gpu_types.empty() && placement.node_ids.empty()) keep_types(kinds, placement.gpu_types);
}

void Admission::keep_types(std::vector<int>& kinds, const std::vector<std::string>& types) const {
  const auto [open, is_new] = open_groups_.try_emplace(types);
  if (is_new) open->second = groups_open_to(cluster_.spec(), types);
  const auto is_closed = [&, &groups = open->second](int kind) { return !groups[idle_.kinds()[kind].group]; };
  if (!std::ranges::all_of(kinds, is_closed)) std::erase_if(kinds, is_closed);
}

void Admission::keep_profile(std::vector<int>& kinds, const std::string& profile) const {
  std::vector<std::string> offered;
  std::erase_if(kinds, [&](int kind) {
    const std::string& own = idle_.kinds()[kind].mig;
    if (!own.empty()) offered.push_back(own);
    return own != profile;
  });
  if (!kinds.empty()) return;
  throw InputError(fmt::format("none of the nodes that it may use has a MIG instance '{}'.{}", profile,
                               offered.empty() ? " Cut GPUs up with a node group's 'mig'." : suggest(profile, offered)),
                   {"placement", "mig"});
}

// Those whose memory the job fits; failing that, those that it narrowly misses; and then, under `memory_check: warn`,
// those that it can run on at all.
void Admission::keep_suitable(std::vector<int>& kinds, const Job& job, int pool, Eligibility& eligibility) const {
  std::vector<int> narrow;
  std::vector<int> too_small;
  std::optional<MemoryShortfall> shortfall;
  std::optional<InputError> refusal;
  std::erase_if(kinds, [&](int kind) {
    const Gpu& gpu = *idle_.kinds()[kind].gpu;
    try {
      const auto reason = job.workload->memory_shortfall(gpu, settings_.usable(gpu.memory), pool);
      if (!reason) return false;
      (reason->narrow ? narrow : too_small).push_back(kind);
      if (!shortfall || (reason->narrow && !shortfall->narrow)) shortfall = reason;
    } catch (const InputError& error) {
      if (!refusal) refusal = error;
    }
    return true;
  });
  if (!kinds.empty()) return;
  if (!shortfall) throw InputError(*refusal);
  if (!shortfall->narrow && settings_.memory_check == MemoryCheck::error) throw InputError(shortfall->advice);
  eligibility.shortfall = shortfall->advice;
  kinds = shortfall->narrow ? narrow : too_small;
}

// Under a policy that waits for one NVLink domain, the option does too if that is possible.
std::optional<PlacementOption> Admission::if_possible(Footprint trial, PlacementOption option, bool independent) const {
  const bool wants_domain = !independent && trial.placement.policy.value.needs == PlacementPolicy::Needs::domain;
  option.shape.independent = independent && option.segment == 0;
  for (const bool one_domain : {true, false}) {
    if (one_domain && !wants_domain) continue;
    option.shape.one_domain = one_domain;
    trial.pools = {{option}};
    if (fits_idle(trial)) return option;
  }
  return std::nullopt;
}

const NodeGroup& Admission::group_with_largest_domain(const std::vector<int>& kinds) const {
  const auto group_of = [&](int kind) -> const NodeGroup& {
    return cluster_.spec().nodes[idle_.kinds()[kind].group].value;
  };
  return group_of(std::ranges::max(kinds, {}, [&](int kind) { return group_of(kind).nodes_per_domain(); }));
}

// What the user asked for always holds. The wish to keep ranks together yields where the cluster cannot grant it.
std::optional<Admission::Offer> Admission::best_offer(const Footprint& blank, const std::vector<int>& kinds,
                                                      const PoolKey& pool, bool independent) const {
  const Placement& placement = blank.placement;
  const auto in_blocks = [&](int block, int per_node) {
    return if_possible(blank, {kinds, {pool.gpus, block}, per_node}, independent);
  };
  std::optional<PlacementOption> plain;
  if (const std::optional<int> per_node = placement.gpus_per_node) {
    plain = in_blocks(std::min(*per_node, pool.gpus), *per_node);
    if (!plain) return std::nullopt;
  } else if (!placement.node_ids.empty()) {
    const auto nodes = static_cast<int>(placement.node_ids.size());
    const int block = pool.gpus % nodes == 0 ? 1 : pool.together;
    plain = in_blocks(block, divided_up(pool.gpus / block, nodes) * block);
  } else if (placement.node_count > 1 && placement.policy.value.needs != PlacementPolicy::Needs::gpus) {
    plain = on_node_count(blank, kinds, pool.gpus);
  }
  if (plain && !placement.node_ids.empty()) return Offer{*plain};
  const int node = group_with_largest_domain(kinds).gpus_per_node();
  if (!plain) plain = in_blocks(pool.together, any_number_per_node);
  if (!plain && pool.together > node) plain = in_blocks(node, node);
  if (!plain) plain = in_blocks(1, any_number_per_node);
  if (!plain) return std::nullopt;
  return keeping_groups(blank, *plain, pool, independent);
}

// Slurm's --gres and --gpus-per-node give each node as many GPUs. A total that does not divide so came from --gpus,
// which takes any split.
std::optional<PlacementOption> Admission::on_node_count(const Footprint& blank, const std::vector<int>& kinds,
                                                        int gpus) const {
  const int nodes = blank.placement.node_count;
  if (gpus % nodes == 0) return if_possible(blank, {kinds, {gpus, gpus / nodes}, gpus / nodes}, false);
  return if_possible(blank, {.kinds = kinds, .shape = {gpus, 1}, .per_node = gpus, .node_count = nodes}, false);
}

// Each group in turn widens the segments, if the idle cluster still has room for the job then.
Admission::Offer Admission::keeping_groups(const Footprint& blank, PlacementOption plain, const PoolKey& pool,
                                           bool independent) const {
  const NodeGroup& nodes = group_with_largest_domain(plain.kinds);
  const std::optional<int> stated = blank.placement.gpus_per_node;
  const int node = stated.value_or(nodes.gpus_per_node());
  const int domain = node * nodes.nodes_per_domain();
  Offer offer{std::move(plain)};
  const auto keep = [&](int span) {
    if (std::max(offer.option.segment, offer.option.shape.block) % span == 0) return true;
    for (const int size : segment_sizes(pool.gpus, span, node, domain)) {
      if (stated && size % node != 0 && size != pool.gpus) continue;
      PlacementOption option{offer.option.kinds, {pool.gpus, std::min(size, node)}, any_number_per_node};
      if (size > node || stated) option.per_node = node;
      if (size > node) option.segment = size;
      if (std::optional<PlacementOption> possible = if_possible(blank, std::move(option), independent)) {
        offer.option = std::move(*possible);
        return true;
      }
    }
    return false;
  };
  for (const NvlinkGroup& group : pool.nvlink_groups) {
    if (const int span = joint_span(offer.kept_span, group.span, domain); keep(span)) {
      offer.kept_span = span;
    } else if (group.warned && group.span <= domain) {
      offer.splits = true;
    }
  }
  return offer;
}

void Admission::refuse(const Footprint& footprint, const PoolKey& pool, int gpus) const {
  const Placement& placement = footprint.placement;
  const std::vector<int>& kinds = pool.kinds;
  int room = 0;
  int spare = 0;
  for (const Allocator::GpuSet& gpu_set : idle_.gpu_sets()) {
    if (!placement.node_ids.empty() && std::ranges::count(placement.node_ids, gpu_set.node) == 0) continue;
    if (std::ranges::count(kinds, gpu_set.kind) == 0 || gpu_set.free < placement.gpus_per_node.value_or(1)) continue;
    (gpu_set.spare && !footprint.with_spares ? spare : room) += placement.gpus_per_node.value_or(gpu_set.free);
  }
  if (const std::set<std::string> makers = makers_of(kinds);
      makers.size() > 1 && pool.communicating > 1 && room >= gpus) {
    throw InputError(
        fmt::format(
            "the job can never be placed: {} of its GPUs communicate, and it would need GPUs of different makers ({}), "
            "which no collective library allows. Ask for fewer GPUs, or give it enough nodes of one maker.",
            pool.communicating, fmt::join(makers, " and ")),
        {placement.node_ids.empty() ? "gpus" : "placement"});
  }
  if (room < gpus && room + spare >= gpus) {
    throw InputError(fmt::format("the job can never be placed: it needs {} GPUs, and 'failures.spares' leaves {}. Ask "
                                 "for fewer GPUs, or add nodes.",
                                 gpus, room),
                     {"gpus"});
  }
  room += spare;
  std::string limit = fmt::format("the cluster has {}", cluster_.gpu_count());
  if (room < cluster_.gpu_count()) {
    limit =
        fmt::format("only {} of the cluster's {} suit its placement, precision and memory", room, cluster_.gpu_count());
  }
  if (room >= gpus) limit = "its pools do not fit on the nodes together";
  throw InputError(
      fmt::format("the job can never be placed: it needs {} GPUs, and {}. Ask for fewer GPUs, or add nodes "
                  "('count: auto' adds enough).",
                  gpus, limit),
      {room < cluster_.gpu_count() && gpus <= cluster_.gpu_count() ? "placement" : "gpus"});
}

}  // namespace clustersim
