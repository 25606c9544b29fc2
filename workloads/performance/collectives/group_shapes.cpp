#include "workloads/performance/collectives/group_shapes.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

constexpr Seconds effort_to_plan_a_rank{3e-6}, effort_to_shift_a_rank{1e-7};

Pattern host_pattern(const Cluster& cluster, GpuId gpu, GroupOp operation) {
  Pattern copy;
  copy.fixed = operation.kind == GroupOp::Kind::to_host ? cluster.route_to_host(gpu, 1, copy.weights)
                                                        : cluster.route_from_host(gpu, 1, copy.weights);
  return copy;
}

}  // namespace

PlacedGroup GroupShapes::placed(std::span<const GpuId> gpus) {
  placed_.resize(gpus.size());
  std::ranges::transform(gpus, placed_.begin(), [this](GpuId gpu) { return domains_.of(gpu); });
  return {gpus, placed_};
}

// For each rank: the first rank in the same domain, the domain's kind, and its place there. False if one is damaged.
bool GroupShapes::find_key(const PlacedGroup& group) {
  const auto size = static_cast<int>(group.gpus.size());
  key_.resize(3 * group.gpus.size());
  auto next = key_.begin();
  for (int rank = 0; rank < size; ++rank) {
    const LikeDomains::Domain& domain = group.domains[rank];
    if (domain.kind == LikeDomains::damaged) return false;
    if (domain.number >= std::ssize(island_of_)) island_of_.resize(domain.number + 1);
    // What earlier groups have left here is told by its not naming an earlier rank of this domain.
    int& first = island_of_[domain.number];
    if (first >= rank || group.domains[first].number != domain.number) first = rank;
    for (const int part : {first, domain.kind, group.gpus[rank] - domain.first_gpu}) *next++ = part;
  }
  return true;
}

GroupShapes::Shape& GroupShapes::shape_in(Shapes& shapes, const std::vector<int>& key, std::span<const GpuId> gpus) {
  const auto [entry, added] = shapes.try_emplace(key);
  if (added) entry->second.gpus.assign(gpus.begin(), gpus.end());
  entry->second.used = true;
  return entry->second;
}

std::vector<Communicator::Candidate> GroupShapes::candidates(Shape& shape, GroupOp operation) {
  effort_ += effort_to_plan_a_rank * static_cast<double>(shape.gpus.size());
  if (operation.kind == GroupOp::Kind::collective) {
    if (!shape.communicator) shape.communicator = std::make_unique<Communicator>(cluster_, library_, shape.gpus);
    return shape.communicator->candidates_for(operation.op);
  }
  if (operation.kind == GroupOp::Kind::send) {
    const Timing send = send_timing(cluster_, library_, shape.gpus[0], shape.gpus[1]);
    return {{nullptr, send, send}};
  }
  Pattern pattern = host_pattern(cluster_, shape.gpus[0], operation);
  Timing copy{.demand = shared_demand(std::move(pattern.weights)), .share = 1, .latency = pattern.fixed};
  copy.expected = copy.alone = rate_alone(*copy.demand, cluster_.capacities());  // so that it meets no queue
  return {{nullptr, copy, copy}};
}

const GroupShapes::Options& GroupShapes::first_options(Shape& shape, GroupOp operation) {
  const auto known = shape.first.find(operation);
  if (known != shape.first.end()) return known->second;
  return shape.first.emplace(operation, Options{&shape, candidates(shape, operation)}).first->second;
}

GroupShapes::Shape::Shifted& GroupShapes::add_shifted(Shape& shape, GroupOp operation) {
  const Options& first = first_options(shape, operation);
  const CollectiveGroup group(cluster_, library_, shape.gpus);
  const PlacedGroup place = placed(shape.gpus);
  const auto pattern_of = [&](const Communicator::Candidate& candidate) {
    if (candidate.algorithm != nullptr) return candidate.algorithm->value.pattern(group, operation.op);
    return operation.kind == GroupOp::Kind::send ? send_pattern(group)
                                                 : host_pattern(cluster_, shape.gpus[0], operation);
  };
  Shape::Shifted& shifted = shape.shifted[operation];
  for (const Communicator::Candidate& candidate : first.candidates) {
    const auto [stencil, added] = shape.stencils.try_emplace(candidate.timing.demand.get());
    if (added) stencil->second = Stencil::of(routes_, place, pattern_of(candidate));
    if (!stencil->second) return shifted = {};
    if (std::ranges::count(shifted.stencils, &*stencil->second) == 0) shifted.stencils.push_back(&*stencil->second);
  }
  describe_fabric(shifted, place);
  shifted.by_fabric.emplace(fabric_, first);
  return shifted;
}

// What a group's options depend on beside its shape. With degraded links, they are also held to the sound cluster's
// latencies and rates.
void GroupShapes::describe_fabric(const Shape::Shifted& shifted, const PlacedGroup& group) {
  fabric_.clear();
  for (const Stencil* stencil : shifted.stencils) {
    fabric_.push_back(stencil->slowest_crossing(routes_, group, links_).value);
    if (&sound_routes_.cluster() == &cluster_) continue;
    fabric_.push_back(stencil->slowest_crossing(sound_routes_, group, links_).value);
    for (LeafRoutes* routes : {&routes_, &sound_routes_}) {
      fabric_.push_back(route(*routes, *stencil, group, links_).value);
      links_.clear();
    }
  }
}

const GroupShapes::Options& GroupShapes::options(std::span<const GpuId> gpus, GroupOp operation) {
  effort_ += effort_to_shift_a_rank * static_cast<double>(gpus.size());
  const auto alone = [&]() -> const Options& {
    return first_options(shape_in(loners_, {gpus.begin(), gpus.end()}, gpus), operation);
  };
  if (!find_key(placed(gpus))) return alone();
  Shape& shape = shape_in(shapes_, key_, gpus);
  if (std::ranges::equal(gpus, shape.gpus)) return first_options(shape, operation);
  const auto shifted = shape.shifted.find(operation);
  const bool is_new = shifted == shape.shifted.end();
  Shape::Shifted& like = is_new ? add_shifted(shape, operation) : shifted->second;
  if (like.stencils.empty()) return alone();
  describe_fabric(like, is_new ? placed(gpus) : PlacedGroup{gpus, placed_});
  const auto known = like.by_fabric.find(fabric_);
  if (known != like.by_fabric.end()) return known->second;

  Shape other{.gpus = {gpus.begin(), gpus.end()}};
  Options found{&shape, candidates(other, operation)};
  for (std::size_t i = 0; i < found.candidates.size(); ++i) {
    Communicator::Candidate& candidate = found.candidates[i];
    candidate.timing.demand = candidate.nominal.demand = shape.first.at(operation).candidates[i].timing.demand;
  }
  return like.by_fabric.emplace(fabric_, std::move(found)).first->second;
}

Bandwidth GroupShapes::route(std::span<const GpuId> gpus, const Options& options, const Demand& pattern,
                             std::vector<LinkWeight>& links) {
  effort_ += effort_to_shift_a_rank * static_cast<double>(gpus.size());
  if (!std::ranges::equal(gpus, options.shape->gpus)) {
    return route(routes_, *options.shape->stencils.at(&pattern), placed(gpus), links);
  }
  links.insert(links.end(), pattern.begin(), pattern.end());
  return rate_alone(pattern, cluster_.capacities());
}

Bandwidth GroupShapes::route(LeafRoutes& routes, const Stencil& stencil, const PlacedGroup& group,
                             std::vector<LinkWeight>& links) {
  const std::size_t start = links.size();
  stencil.shift(group, links);
  const std::size_t crossed = stencil.crosses_from_gpus() ? start : links.size();
  stencil.cross(routes, group, links);
  for (const auto& [link, weight] : std::span(links).subspan(crossed)) sums_.add(link, weight);
  return std::min(stencil.shifted_rate(), sums_.take_rate_alone(routes.cluster().capacities()));
}

void GroupShapes::forget_unused() {
  for (Shapes* shapes : {&shapes_, &loners_}) {
    for (auto entry = shapes->begin(); entry != shapes->end();) {
      entry = std::exchange(entry->second.used, false) ? std::next(entry) : shapes->erase(entry);
    }
  }
}

}  // namespace clustersim
