#include "workloads/operations/scheduling/allocator.h"

#include <iterator>
#include <limits>
#include <map>
#include <ranges>

namespace clustersim {
namespace {

// Offers each set of idle nodes of one NVLink domain as a single vacancy, so that no policy splits a segment.
std::vector<Vacancy> choose_segments(std::vector<Vacancy> nodes, const PlacementOption& option, const auto& choose) {
  std::erase_if(nodes, [](const Vacancy& node) { return node.free < node.most; });
  std::ranges::stable_sort(nodes, {}, &Vacancy::domain);
  const int size = divided_up(option.segment, option.shape.block);
  std::vector<Vacancy> sets;
  for (int first = 0; first + size <= std::ssize(nodes); ++first) {
    if (nodes[first].domain != nodes[first + size - 1].domain) continue;
    Vacancy& set = sets.emplace_back(nodes[first]);
    set.id = first;
    set.free = set.most = option.segment;
    first += size - 1;
  }
  PlacementShape shape = option.shape;
  shape.block = option.segment;
  std::vector<Vacancy> chosen;
  for (const Vacancy& set : choose(std::move(sets), shape)) {
    for (int node = set.id, left = set.take; left > 0; ++node) {
      left -= nodes[node].take = std::min(left, nodes[node].most);
      chosen.push_back(nodes[node]);
    }
  }
  return chosen;
}

// Replicas fill the `better` vacancies, which are a part of `all`, and the policy places only the rest.
std::vector<Vacancy> choose_beyond(std::vector<Vacancy> better, std::vector<Vacancy> all, PlacementShape shape,
                                   const auto& choose) {
  std::map<int, std::size_t> places;  // in `better`, by id
  for (std::size_t place = 0; place < better.size(); ++place) {
    Vacancy& vacancy = better[place];
    shape.gpus -= vacancy.take = std::min({vacancy.most, vacancy.free, shape.gpus}) / shape.block * shape.block;
    places[vacancy.id] = place;
  }
  for (Vacancy& vacancy : all) {
    const int taken = places.contains(vacancy.id) ? better[places[vacancy.id]].take : 0;
    vacancy.free -= taken;
    vacancy.most -= taken;
  }
  std::erase_if(all, [](const Vacancy& vacancy) { return std::min(vacancy.free, vacancy.most) <= 0; });
  if (shape.gpus > 0) {
    const std::vector<Vacancy> rest = choose(std::move(all), shape);
    if (rest.empty()) return {};
    for (const Vacancy& vacancy : rest) {
      places.contains(vacancy.id) ? void(better[places[vacancy.id]].take += vacancy.take) : better.push_back(vacancy);
    }
  }
  std::erase_if(better, [](const Vacancy& vacancy) { return vacancy.take == 0; });
  return better;
}

// The emptiest nodes, as evenly as their room allows.
std::vector<Vacancy> choose_emptiest(std::vector<Vacancy> nodes, const PlacementOption& option,
                                     const RandomStream& random) {
  if (std::ssize(nodes) < option.node_count) return {};
  std::ranges::stable_sort(nodes, std::greater(), &Vacancy::free);
  nodes.erase(nodes.begin() + option.node_count, nodes.end());
  return builtin_placement_for(PlacementPolicy::Needs::gpus).choose(std::move(nodes), option.shape, random);
}

}  // namespace

Allocator::Allocator(const Cluster& cluster, int spares, const LinkLoads* links) : cluster_(cluster), links_(links) {
  const auto nodes = static_cast<NodeId>(cluster.nodes().size());
  for (NodeId id = 0; id < nodes; ++id) {
    const Node& node = cluster.nodes()[id];
    first_set_.push_back(static_cast<int>(gpu_sets_.size()));
    for (GpuId gpu = node.first_gpu; gpu < node.first_gpu + node.gpus; ++gpu) {
      const int kind = enter_kind(gpu);
      auto gpu_set = std::ranges::find(gpu_sets_.begin() + first_set_.back(), gpu_sets_.end(), kind, &GpuSet::kind);
      if (gpu_set == gpu_sets_.end()) {
        gpu_set =
            gpu_sets_.insert(gpu_set, {.kind = kind, .node = id, .domain = node.domain, .spare = id >= nodes - spares});
      }
      gpu_set->gpus.push_back(gpu);
      kinds_[kind].per_node = static_cast<int>(gpu_set->gpus.size());
      slots_.push_back({static_cast<int>(gpu_set - gpu_sets_.begin())});
    }
  }
  first_set_.push_back(static_cast<int>(gpu_sets_.size()));
  totals_.resize(kinds_.size());
  by_free_.resize(sort_of(0, false, std::ranges::max(kinds_, {}, &GpuKind::per_node).per_node + 1));
  room_.resize(gpu_sets_.size());
  given_.resize(gpu_sets_.size());
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) count(gpu, 1);
  for (int id = 0; id < std::ssize(gpu_sets_); ++id) file(id);
  for (Totals& totals : totals_) totals.working = totals.free - totals.free_spares;
  const Unallocated all = unallocated();
  if (const double rest = cluster.physical_gpu_count() - all.idle - all.spare; rest > 1e-6) uncut_ = rest;
  locate_gpu_sets();
}

int Allocator::enter_kind(GpuId gpu) {
  const int group = cluster_.nodes()[cluster_.node_of(gpu)].group;
  const Gpu* type = &cluster_.gpu(gpu);
  const auto known = std::ranges::find_if(kinds_, [&](const GpuKind& k) { return k.group == group && k.gpu == type; });
  if (known != kinds_.end()) return static_cast<int>(known - kinds_.begin());
  const NodeGroup& spec = cluster_.spec().nodes[group].value;
  const int instance = (gpu - cluster_.nodes()[cluster_.node_of(gpu)].first_gpu) / spec.time_slices;
  kinds_.push_back({group, type, cluster_.gpu_share(gpu), spec.mig.empty() ? "" : spec.mig[instance % spec.mig.size()],
                    spec.time_slices});
  tenancies_.insert(kinds_.back().best_tenancy());
  if (spec.time_slices > 1) tenancies_.insert(Tenancy::slice_of_busy_gpu);
  return static_cast<int>(kinds_.size()) - 1;
}

// An NVLink domain counts as below its first node's leaf, and a pod goes by the number of its first spine.
void Allocator::locate_gpu_sets() {
  std::vector<int> above(cluster_.device_count(), std::numeric_limits<int>::max());
  for (const Link& link : cluster_.fabric_links()) {
    const auto tier = static_cast<Tier>(link.tier);
    if (tier == Tier::nic || (tier == Tier::uplink && cluster_.device_kind(link.to) == DeviceKind::spine)) {
      if (link.from < link.to || tier == Tier::uplink) above[link.from] = std::min(above[link.from], link.to);
    }
  }
  const GpuSet* first_of_domain = nullptr;
  for (GpuSet& gpu_set : gpu_sets_) {
    if (first_of_domain == nullptr || first_of_domain->domain != gpu_set.domain) first_of_domain = &gpu_set;
    const Node& node = cluster_.nodes()[first_of_domain->node];
    const int leaf = node.leaf < 0 ? -1 : above[cluster_.device_of_nic(node.first_nic)];
    gpu_set.leaf = node.leaf;
    gpu_set.pod = leaf >= 0 && leaf < std::ssize(above) ? above[leaf] : -1;
  }
}

// Call it with -1 before a GPU's state changes, and with 1 after, to keep the totals right.
void Allocator::count(GpuId gpu, int sign) {
  const Slot& slot = slots_[gpu];
  if (slot.load == whole_load) return;
  GpuSet& gpu_set = gpu_sets_[slot.gpu_set];
  Totals& totals = totals_[gpu_set.kind];
  const int room = whole_load - slot.load;
  (slot.faults > 0 ? totals.down : gpu_set.spare ? totals.spare : totals.idle) += sign * room;
  if (slot.faults > 0) return;
  if (!gpu_set.spare) totals.stranded += sign * room;
  if (slot.load > 0) {
    sign > 0 ? void(shared_.emplace(room, gpu)) : void(shared_.erase({room, gpu}));
    return;
  }
  const std::int64_t size = std::ssize(gpu_set.gpus);
  if (!gpu_set.spare && std::max(gpu_set.free, gpu_set.free + sign) == size)
    totals.stranded -= sign * size * whole_load;
  gpu_set.free += sign;
  totals.free += sign;
  if (gpu_set.spare) totals.free_spares += sign;
  free_ += sign;
}

void Allocator::count_working(const Slot& slot, int sign) {
  const GpuSet& gpu_set = gpu_sets_[slot.gpu_set];
  if (!gpu_set.spare) totals_[gpu_set.kind].working += sign;
}

// Call it once GPUs of the set have changed.
void Allocator::file(int id) {
  GpuSet& gpu_set = gpu_sets_[id];
  ++gpu_set.changes;
  changed_.insert(id);
  by_free_[sort_of(gpu_set.kind, gpu_set.spare, std::exchange(gpu_set.filed_under, gpu_set.free))].erase(id);
  if (gpu_set.free == 0) return open_.erase(id);
  by_free_[sort_of(gpu_set.kind, gpu_set.spare, gpu_set.free)].insert(id);
  open_.insert(id);
}

void Allocator::change(std::span<const GpuId> gpus, const auto& change_slot) {
  for (auto gpu = gpus.begin(); gpu != gpus.end();) {
    const int gpu_set = gpu_set_of(*gpu);
    for (; gpu != gpus.end() && gpu_set_of(*gpu) == gpu_set; ++gpu) {
      count(*gpu, -1);
      change_slot(*gpu, slots_[*gpu]);
      count(*gpu, 1);
    }
    file(gpu_set);
  }
}

bool Allocator::has_enough_for(const Footprint& footprint) const {
  if (footprint.gpus > free_) return false;
  return std::ranges::any_of(footprint.pools.front(), [&](const PlacementOption& option) {
    int free = 0;
    for (const int kind : option.kinds) free += totals_[kind].free;
    return free >= option.shape.gpus;
  });
}

bool Allocator::has_suitable_gpus_for(const Footprint& footprint) const {
  const auto free_for = [&](const auto& allows) {
    int free = 0;
    for (int kind = 0; footprint.placement.node_ids.empty() && kind < std::ssize(kinds_); ++kind) {
      if (allows(kind)) free += footprint.with_spares ? totals_[kind].free : free_of_kind(kind);
    }
    for (const NodeId node : footprint.placement.node_ids) {
      for (int id = first_set_[node]; id < first_set_[node + 1]; ++id) {
        if (allows(gpu_sets_[id].kind)) free += gpu_sets_[id].free;
      }
    }
    return free;
  };
  const auto has_enough = [&](const PlacementOption& option) {
    return free_for([&](int kind) { return option.allows(kind); }) >= option.shape.gpus;
  };
  const auto suits_a_pool = [&](int kind) {
    return std::ranges::any_of(footprint.pools | std::views::join, [&](const auto& one) { return one.allows(kind); });
  };
  return std::ranges::all_of(footprint.pools,
                             [&](const auto& pool) { return std::ranges::any_of(pool, has_enough); }) &&
         free_for(suits_a_pool) >= footprint.gpus;
}

Allocator::Unallocated Allocator::unallocated() const {
  Unallocated sum{.idle = uncut_, .stranded = uncut_};
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    const auto in_gpus = [&](std::int64_t load) { return static_cast<double>(load) / whole_load * kinds_[kind].share; };
    sum.idle += in_gpus(totals_[kind].idle);
    sum.stranded += in_gpus(totals_[kind].stranded);
    sum.spare += in_gpus(totals_[kind].spare);
    sum.down += in_gpus(totals_[kind].down);
  }
  return sum;
}

std::vector<Piece> Allocator::openings() const {
  std::vector<Piece> found;
  found.reserve(std::min<std::size_t>(free_, gpu_sets_.size()));
  open_.visit_all([&](int id) { found.push_back({id, gpu_sets_[id].free}); });
  return found;
}

void Allocator::add_openings(const Footprint& footprint, const IndexSet& except, std::vector<Piece>& openings) const {
  const auto add = [&](int id) { openings.push_back({id, gpu_sets_[id].free}); };
  if (const std::optional<Shortlist>& shortlist = footprint.shortlist) {
    for (const int kind : shortlist->kinds) {
      const std::size_t before = openings.size();
      for (int free = shortlist->least; free <= kinds_[kind].per_node; ++free) {
        by_free_[sort_of(kind, false, free)].visit_first(shortlist->most_sets, except, add);
        if (footprint.with_spares) by_free_[sort_of(kind, true, free)].visit_first(shortlist->most_sets, except, add);
        if (shortlist->only_fullest && openings.size() > before) break;
      }
    }
  } else {
    open_.visit_first(static_cast<int>(gpu_sets_.size()), except, add);
  }
  if (!std::ranges::is_sorted(openings, {}, &Piece::gpu_set)) std::ranges::sort(openings, {}, &Piece::gpu_set);
}

std::vector<Piece> Allocator::fit(const Footprint& footprint, std::span<const Piece> openings,
                                  const Applicant& applicant) const {
  for (const Piece& opening : openings) room_[opening.gpu_set] = opening.gpus;
  std::vector<Piece> pieces;
  bool fits = true;
  for (auto pool = footprint.pools.begin(); fits && pool != footprint.pools.end(); ++pool) {
    const std::vector<Vacancy> chosen = place(footprint, *pool, openings, applicant);
    fits = !chosen.empty();
    pieces.reserve(pieces.size() + chosen.size());
    for (const Vacancy& vacancy : chosen) {
      pieces.push_back({vacancy.id, vacancy.take});
      room_[vacancy.id] -= vacancy.take;
      given_[vacancy.id] += vacancy.take;
    }
  }
  for (const Piece& opening : openings) room_[opening.gpu_set] = 0;
  for (const Piece& piece : pieces) given_[piece.gpu_set] = 0;
  if (!fits) pieces.clear();
  return pieces;
}

std::vector<Vacancy> Allocator::place(const Footprint& footprint, const std::vector<PlacementOption>& options,
                                      std::span<const Piece> openings, const Applicant& applicant) const {
  const auto choose = [&](std::vector<Vacancy> offered, PlacementShape shape) {
    const PlacementPolicy& policy = footprint.placement.policy.value;
    if (policy.built_in) return policy.choose(std::move(offered), shape, applicant.random);
    if (applicant.job == nullptr) {
      return builtin_placement_for(policy.needs).choose(std::move(offered), shape, applicant.random);
    }
    shape.job = applicant.job;
    shape.links = links_;
    return checked_placement(footprint.placement.policy, std::move(offered), shape, applicant.random);
  };
  for (auto worst = tenancies_.begin(); worst != tenancies_.end(); ++worst) {
    for (const PlacementOption& option : options) {
      std::vector<Vacancy> offered = vacancies(footprint, option, openings, *worst);
      if (std::ssize(offered) < option.nodes) continue;
      std::vector<Vacancy> chosen;
      if (option.segment > 0) {
        chosen = choose_segments(std::move(offered), option, choose);
      } else if (option.node_count > 0) {
        chosen = choose_emptiest(std::move(offered), option, applicant.random);
      } else if (option.shape.independent && worst != tenancies_.begin()) {
        chosen = choose_beyond(vacancies(footprint, option, openings, *std::prev(worst)), std::move(offered),
                               option.shape, choose);
      } else {
        chosen = choose(std::move(offered), option.shape);
      }
      if (!chosen.empty()) return chosen;
    }
  }
  return {};
}

// The room of a GPU set, counting one slice of each GPU on which no job has any.
int Allocator::room_on_idle_gpus(int id) const {
  const GpuSet& gpu_set = gpu_sets_[id];
  const int slices = kinds_[gpu_set.kind].time_slices;
  int idle = 0;
  for (auto first = gpu_set.gpus.begin(); first != gpu_set.gpus.end(); first += slices) {
    if (std::ranges::all_of(first, first + slices, [&](GpuId gpu) { return slots_[gpu].is_free(); })) ++idle;
  }
  return std::min(room_[id], idle - given_[id]);
}

std::vector<Vacancy> Allocator::vacancies(const Footprint& footprint, const PlacementOption& option,
                                          std::span<const Piece> openings, Tenancy worst) const {
  std::vector<Vacancy> found;
  found.reserve(openings.size());
  int kind = -1;
  int most = 0;
  const auto offer = [&](int id) {
    const GpuSet& gpu_set = gpu_sets_[id];
    if (room_[id] < option.least || (gpu_set.spare && !footprint.with_spares)) return;
    if (std::exchange(kind, gpu_set.kind) != gpu_set.kind)
      most = option.allows(kind) ? option.most_of(kinds_[kind].offered(worst)) : 0;
    const bool any_will_do = worst == Tenancy::slice_of_busy_gpu || kinds_[kind].time_slices == 1;
    const int free = any_will_do ? room_[id] : room_on_idle_gpus(id);
    const int domain = option.segments_by_kind ? kind : gpu_set.domain;
    if (std::min(most, free) > 0) found.push_back({id, free, most, domain, gpu_set.leaf, gpu_set.pod, 0, gpu_set.node});
  };
  if (footprint.placement.node_ids.empty()) {
    for (const Piece& opening : openings) offer(opening.gpu_set);
  }
  for (const NodeId node : footprint.placement.node_ids) {
    for (int id = first_set_[node]; id < first_set_[node + 1]; ++id) offer(id);
  }
  return found;
}

GpuId Allocator::find_shared(const Footprint& footprint, double fraction,
                             const std::function<bool(GpuId)>& acceptable) const {
  const std::vector<int>& pinned = footprint.placement.node_ids;
  for (auto next = shared_.lower_bound({load_of(fraction), 0}); next != shared_.end(); ++next) {
    const GpuSet& gpu_set = gpu_sets_[gpu_set_of(next->second)];
    const auto allows = [&](const PlacementOption& option) { return option.allows(gpu_set.kind); };
    if ((gpu_set.spare && !footprint.with_spares) || std::ranges::none_of(footprint.pools.front(), allows)) continue;
    if (!pinned.empty() && std::ranges::find(pinned, gpu_set.node) == pinned.end()) continue;
    if (acceptable(next->second)) return next->second;
  }
  return -1;
}

// Each from the GPU that has the most free.
std::vector<GpuId> Allocator::pick_slices(const GpuSet& gpu_set, int wanted) const {
  const int slices = kinds_[gpu_set.kind].time_slices;
  std::vector<std::pair<int, GpuId>> by_tenants;  // that its GPU would have already
  for (auto first = gpu_set.gpus.begin(); first != gpu_set.gpus.end(); first += slices) {
    const std::span own(first, slices);
    auto tenants = static_cast<int>(std::ranges::count_if(own, [&](GpuId gpu) { return is_held(gpu); }));
    for (const GpuId gpu : own) {
      if (slots_[gpu].is_free()) by_tenants.emplace_back(tenants++, gpu);
    }
  }
  std::ranges::sort(by_tenants);
  std::vector<GpuId> picked;
  for (const auto& [tenants, gpu] : std::span(by_tenants).first(wanted)) picked.push_back(gpu);
  std::ranges::sort(picked);
  return picked;
}

// Prefers an aligned run of consecutive GPUs, since neighbours share PCIe switches and NVLink bridges.
void Allocator::pick(Piece piece, std::vector<GpuId>& picked) const {
  const GpuSet& gpu_set = gpu_sets_[piece.gpu_set];
  const int wanted = piece.gpus;
  if (kinds_[gpu_set.kind].time_slices > 1) {
    std::ranges::copy(pick_slices(gpu_set, wanted), std::back_inserter(picked));
    return;
  }
  const std::vector<GpuId>& gpus = gpu_set.gpus;
  const auto is_free = [&](GpuId gpu) { return slots_[gpu].is_free(); };
  auto from = gpus.begin();
  while (gpus.end() - from >= wanted && !std::all_of(from, from + wanted, is_free)) from += wanted;
  if (gpus.end() - from < wanted) from = gpus.begin();
  for (const std::size_t all = picked.size() + wanted; picked.size() < all; ++from) {
    if (is_free(*from)) picked.push_back(*from);
  }
}

Assignment Allocator::take(std::span<const Piece> pieces, double fraction, Time until) {
  Assignment all{{}, fraction, until};
  int gpus = 0;
  for (const Piece piece : pieces) gpus += piece.gpus;
  all.gpus.reserve(gpus);
  for (const Piece piece : pieces) {
    pick(piece, all.gpus);
    hold(std::span(all.gpus).last(piece.gpus), fraction, until);
  }
  return all;
}

void Allocator::hold(std::span<const GpuId> gpus, double fraction, Time until) {
  const int load = load_of(fraction);
  change(gpus, [&](GpuId gpu, Slot& slot) {
    slot.load += load;
    slot.held_until = std::max(slot.held_until, until);
    if (load < whole_load) tenants_.emplace(gpu, until);
  });
}

void Allocator::release(const Assignment& assignment) {
  const int load = load_of(assignment.fraction);
  change(assignment.gpus, [&](GpuId gpu, Slot& slot) {
    slot.load -= load;
    if (load < whole_load) tenants_.erase(tenants_.find({gpu, assignment.until}));
    slot.held_until = slot.load > 0 ? std::prev(tenants_.upper_bound({gpu, Time::never()}))->second : Time();
  });
}

void Allocator::fail(GpuId gpu, Time now, Time until) {
  change({&gpu, 1}, [&](GpuId /*gpu*/, Slot& slot) {
    if (slot.faults++ == 0) count_working(slot, -1);
    slot.last_failure = now;
    slot.down_until = std::max(slot.down_until, until);
  });
}

void Allocator::repair(GpuId gpu) {
  change({&gpu, 1}, [this](GpuId /*gpu*/, Slot& slot) {
    if (--slot.faults > 0) return;
    slot.down_until = Time();
    count_working(slot, 1);
  });
}

}  // namespace clustersim
