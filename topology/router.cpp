#include "topology/router.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "sim/random.h"

namespace clustersim {
namespace {

// Beyond these, tables are dropped, and made again as needed.
constexpr std::size_t most_table_entries = 12'000'000;
constexpr std::size_t most_pairs = 16'384;

// What a table costs for each arc of the graph, against 1 for each that the search for a pair looks at.
constexpr std::int64_t table_cost = 8;
constexpr std::int64_t usual_search_cost = 800;

// The classes that refinement starts from: one for each end, and one for all other switches.
std::vector<int> initial_classes(const std::vector<bool>& ends) {
  std::vector<int> classes(ends.size());
  for (int i = 0; i < std::ssize(ends); ++i) classes[i] = ends[i] ? i : -1;
  return classes;
}

}  // namespace

Router::Router(Graph switches, const std::vector<bool>& ends, Routing routing, LinkId first_trunk)
    : routing_(routing),
      first_trunk_(first_trunk),
      switches_(std::move(switches)),
      class_of_(switches_.refine(initial_classes(ends))),
      classes_(bundle_cables()),
      components_(classes_.components()),
      class_is_end_(classes_.vertex_count()),
      tables_(classes_.vertex_count()),
      searched_(classes_.vertex_count()),
      arriving_(classes_.vertex_count()) {
  for (std::size_t i = 0; i < ends.size(); ++i) class_is_end_[class_of_[i]] = ends[i];
  if (routing != Routing::ecmp) return;
  exits_.resize(ends.size());
  cables_.resize(widths_.size());
  for (int arc = 0; arc < switches_.arc_count(); ++arc) {
    exits_[switches_.tail(arc)].emplace_back(bundle_arc_[arc], arc);
    if (bundle_arc_[arc] % 2 == 0) cables_[bundle_arc_[arc] / 2].push_back(arc);
  }
  for (auto& exits : exits_) std::ranges::sort(exits);
}

Graph Router::bundle_cables() {
  std::map<std::tuple<int, int, double>, int> numbers;
  auto entry = numbers.end();
  std::vector<Graph::Edge> bundles;
  bundle_arc_.assign(switches_.arc_count(), -1);
  for (int arc = 0; arc < switches_.arc_count(); arc += 2) {
    const double capacity = switches_.capacity(arc);
    if (capacity <= 0) continue;
    const int a = class_of_[switches_.tail(arc)];
    const int b = class_of_[switches_.head(arc)];
    const std::tuple<int, int, double> kind{std::min(a, b), std::max(a, b), capacity};
    if (entry == numbers.end() || entry->first != kind) entry = numbers.try_emplace(kind, bundles.size()).first;
    const int bundle = entry->second;
    if (bundle == std::ssize(bundles)) {
      bundles.push_back({a, b, 0});
      widths_.push_back(0);
    }
    bundles[bundle].capacity += capacity;
    ++widths_[bundle];
    bundle_arc_[arc] = 2 * bundle + (bundles[bundle].a == a ? 0 : 1);
    bundle_arc_[arc + 1] = bundle_arc_[arc] ^ 1;
  }
  return {class_of_.empty() ? 0 : std::ranges::max(class_of_) + 1, std::move(bundles)};
}

int Router::trunk_count() const { return (routing_ == Routing::ecmp ? switches_ : classes_).arc_count(); }

LinkId Router::trunk_of(int cable) const {
  const int arc = 2 * cable;
  return routing_ == Routing::ecmp ? first_trunk_ + arc : (bundle_arc_[arc] < 0 ? -1 : first_trunk_ + bundle_arc_[arc]);
}

int Router::distance(int from, int to) const {
  if (from == to) return 0;
  const auto [table, start] = way_between(from, to);
  return table.paths.vertices[start].distance;
}

void Router::make_room() const {
  if (table_entries_ <= most_table_entries && pairs_.size() < most_pairs) return;
  for (const auto& [pair, table] : pairs_) table_entries_ -= table.paths.vertices.size() + table.shares.size();
  pairs_.clear();
  if (table_entries_ <= most_table_entries) return;
  for (Table& table : tables_) table = Table{};
  std::ranges::fill(searched_, 0);
  table_entries_ = 0;
}

const Router::Table& Router::table_to(int leaf) const {
  Table& table = tables_[class_of_[leaf]];
  if (!table.paths.vertices.empty()) return table;
  make_room();
  return table = table_of(classes_.paths_to(class_of_[leaf]));
}

Router::Way Router::way_between(int from, int to) const {
  const int source = class_of_[from];
  const int goal = class_of_[to];
  if (!tables_[goal].paths.vertices.empty() || searched_[goal] > table_cost * classes_.arc_count()) {
    return {table_to(to), source};
  }
  const std::int64_t pair = std::int64_t{source} * class_count() + goal;
  if (const auto known = pairs_.find(pair); known != pairs_.end()) return {known->second, 0};
  make_room();
  return {pairs_[pair] = table_of(classes_.paths_between(source, goal, searched_[goal])), 0};
}

// ECMP gives every cable the same chance. Adaptive routing goes by capacity, as far as the next class can pass it on: a
// leaf looks all the way to the destination, and a higher switch one hop. (If it looked further, the destination's few
// cables would make wide and narrow bundles look alike, and traffic between whole pods would block on the narrow ones.)
Router::Table Router::table_of(Graph::Paths paths) const {
  const double endless = std::numeric_limits<double>::infinity();
  std::vector<double> shares(paths.steps.size());
  std::vector<double> one_hop(paths.vertices.size(), endless);
  std::vector<double> all_the_way(paths.vertices.size(), endless);
  std::vector<double> toward(paths.vertices.size());
  for (int first = 0; first < std::ssize(paths.steps);) {
    const int from = paths.steps[first].from;
    const int last = paths.vertices[from].last;
    for (int i = first; i < last; ++i) toward[paths.steps[i].to] += classes_.capacity(paths.steps[i].arc);
    double total = one_hop[from] = all_the_way[from] = 0;
    for (int i = first; i < last; ++i) {
      const int arc = paths.steps[i].arc;
      const int next = paths.steps[i].to;
      const auto passed_on = [&](double limit) { return classes_.capacity(arc) * std::min(1.0, limit / toward[next]); };
      one_hop[from] += classes_.capacity(arc);
      all_the_way[from] += passed_on(all_the_way[next]);
      const double limit = class_is_end_[classes_.tail(arc)] ? all_the_way[next] : one_hop[next];
      total += shares[i] = routing_ == Routing::ecmp ? widths_[arc / 2] : passed_on(limit);
    }
    for (; first < last; ++first) {
      shares[first] /= total;
      toward[paths.steps[first].to] = 0;
    }
  }
  table_entries_ += paths.vertices.size() + shares.size();
  Table table{std::move(paths), std::move(shares)};
  if (routing_ == Routing::non_minimal) table.onward = std::move(all_the_way);
  return table;
}

// A non-minimal route first hops to any neighbour that need not send the data back: these arcs, and their shares,
// which go by what each can pass on.
std::vector<std::pair<int, double>> Router::first_hops(int from_class, const Table& table) const {
  std::vector<std::pair<int, double>> hops;
  double total = 0;
  for (const int arc : classes_.arcs_from(from_class)) {
    const auto& next = table.paths.vertices[classes_.head(arc)];
    const auto leads_back = [&](const Graph::Paths::Step& onward) { return onward.to == from_class; };
    const auto onwards = std::span(table.paths.steps).subspan(next.first, next.last - next.first);
    if (next.distance > 0 && std::ranges::all_of(onwards, leads_back)) continue;
    total += hops.emplace_back(arc, std::min(classes_.capacity(arc), table.onward[classes_.head(arc)])).second;
  }
  for (auto& [arc, share] : hops) share /= total;
  return hops;
}

void Router::route(int from, int to, double weight, std::uint64_t hash, std::vector<LinkWeight>& trunks) const {
  if (routing_ != Routing::non_minimal || from == to) return route_shortest(from, to, weight, hash, trunks);
  const Table& table = table_to(to);
  for (const auto& [arc, share] : first_hops(class_of_[from], table)) {
    trunks.push_back({first_trunk_ + arc, weight * share});
    spread_along({table, classes_.head(arc)}, weight * share, trunks);
  }
}

void Router::route_shortest(int from, int to, double weight, std::uint64_t hash,
                            std::vector<LinkWeight>& trunks) const {
  if (from == to) return;
  if (routing_ == Routing::ecmp) return hash_along(way_between(from, to), from, weight, hash, trunks);
  spread_along(way_between(from, to), weight, trunks);
}

void Router::spread_along(Way way, double weight, std::vector<LinkWeight>& trunks) const {
  const Table& table = way.table;
  reached_.assign(1, way.start);
  arriving_[way.start] = 1;
  for (std::size_t visited = 0; visited < reached_.size(); ++visited) {
    const double share = std::exchange(arriving_[reached_[visited]], 0);
    const Graph::Paths::Vertex& here = table.paths.vertices[reached_[visited]];
    for (int i = here.first; i < here.last; ++i) {
      const Graph::Paths::Step& step = table.paths.steps[i];
      if (arriving_[step.to] == 0) reached_.push_back(step.to);
      arriving_[step.to] += share * table.shares[i];
      trunks.push_back({first_trunk_ + step.arc, weight * share * table.shares[i]});
    }
  }
}

// Each hop hashes anew, so that the choices of successive tiers are independent.
void Router::hash_along(Way way, int from, double weight, std::uint64_t hash, std::vector<LinkWeight>& trunks) const {
  const Table& table = way.table;
  ++hashed_paths_;
  int at = from;
  for (Graph::Paths::Vertex here = table.paths.vertices[way.start]; here.distance > 0;) {
    const std::uint64_t choice = mix(hash, here.distance);
    double left = static_cast<double>(choice >> 32U) * 0x1p-32;
    int i = here.first;
    for (; i + 1 < here.last && left >= table.shares[i]; ++i) left -= table.shares[i];
    const Graph::Paths::Step& step = table.paths.steps[i];
    const auto exits = std::ranges::equal_range(exits_[at], step.arc, {}, &std::pair<int, int>::first);
    const int arc = exits[static_cast<std::uint32_t>(choice) % std::ssize(exits)].second;
    trunks.push_back({first_trunk_ + arc, weight});
    at = switches_.head(arc);
    here = table.paths.vertices[step.to];
  }
}

void Router::spread(std::span<const Source> sources, int to, LinkSums& load) const {
  if (std::ssize(sources) * usual_search_cost > table_cost * classes_.arc_count()) {
    for (const Source& source : sources) arriving_[class_of_[source.leaf]] += source.weight;
    return pass_on(table_to(to), load);
  }
  std::vector<LinkWeight> trunks;
  for (const Source& source : sources) {
    if (source.leaf != to && source.weight > 0) spread_along(way_between(source.leaf, to), source.weight, trunks);
  }
  for (const auto& [trunk, weight] : trunks) load.add(trunk - first_trunk_, weight);
}

void Router::spread_with_detours(std::span<const Source> sources, int to, LinkSums& load) const {
  const Table& table = table_to(to);
  for (const Source& source : sources) {
    if (source.leaf == to || source.weight <= 0) continue;
    for (const auto& [arc, share] : first_hops(class_of_[source.leaf], table)) {
      load.add(arc, source.weight * share);
      arriving_[classes_.head(arc)] += source.weight * share;
    }
  }
  pass_on(table, load);
}

double Router::fullest(const Demand& load) const {
  double most = 0;
  for (const auto& [arc, weight] : load) most = std::max(most, weight / classes_.capacity(arc));
  return most;
}

// Takes what is `arriving_` at each class along the shortest paths.
void Router::pass_on(const Table& table, LinkSums& load) const {
  for (auto i = std::ssize(table.shares) - 1; i >= 0; --i) {
    const auto [arc, from, to] = table.paths.steps[i];
    const double amount = arriving_[from] * table.shares[i];
    load.add(arc, amount);
    arriving_[to] += amount;
  }
  std::ranges::fill(arriving_, 0);
}

void Router::append(const Demand& load, std::vector<LinkWeight>& trunks) const {
  const auto first = std::ssize(trunks);
  for (const auto& [arc, weight] : load) {
    if (routing_ != Routing::ecmp) {
      trunks.push_back({first_trunk_ + arc, weight});
      continue;
    }
    for (const int cable : cables_[arc / 2]) {
      trunks.push_back({first_trunk_ + (cable ^ (arc % 2)), weight / widths_[arc / 2]});
    }
  }
  std::ranges::sort(trunks.begin() + first, trunks.end(), {}, &LinkWeight::link);
}

// The number of connections on a cable is then about normal, with a variance equal to its mean. Each bundle keeps its
// total.
void Router::append_hashed(const Demand& load, double each, RandomStream random,
                           std::vector<LinkWeight>& trunks) const {
  const auto place_in_load = [&](LinkId trunk) {
    return std::ranges::lower_bound(load, bundle_arc_[trunk - first_trunk_], {}, &LinkWeight::link) - load.begin();
  };
  std::vector<LinkWeight> drawn;
  append(load, drawn);
  std::vector<double> totals(load.size());
  for (auto& [trunk, weight] : drawn) {
    weight = std::max(0.0, weight + std::sqrt(weight * each) * random.normal());
    totals[place_in_load(trunk)] += weight;
  }
  for (const auto& [trunk, weight] : drawn) {
    const auto place = place_in_load(trunk);
    const auto [arc, whole] = load[place];
    trunks.push_back({trunk, totals[place] > 0 ? whole * weight / totals[place] : whole / widths_[arc / 2]});
  }
  hashed_paths_ += std::ssize(drawn);
}

}  // namespace clustersim
