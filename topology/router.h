#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/network/link_sums.h"
#include "sim/network/transfer.h"
#include "sim/random.h"
#include "topology/fabric.h"
#include "topology/graph.h"

namespace clustersim {

// Shortest-path routing between the leaves of any fabric.
//
// Switches that no leaf can tell apart form a class, such as all the spines of a pod, and like cables between two
// classes form a bundle. Paths are found on this quotient graph, which is small. Adaptive routing loads a bundle's
// cables equally, so each direction of a bundle is one trunk. Under ECMP each direction of a cable is one.
//
// A table of the paths to a leaf is as large as that graph, and in a large job a leaf hears from only a few others. So
// paths are found pair by pair, until the searches for one destination have cost as much as its table would.
class Router {
 public:
  // `switches` has an edge for each cable, and `ends` are those where routes may begin and end. Trunks are numbered
  // from `first_trunk`, which is even, so that a trunk's opposite is its number ^ 1.
  Router(Graph switches, const std::vector<bool>& ends, Routing routing, LinkId first_trunk);

  int trunk_count() const;
  LinkId trunk_of(int cable) const;  // from a to b; may be -1 for a failed cable
  int class_count() const { return classes_.vertex_count(); }
  int class_of(int number) const { return class_of_[number]; }  // of a switch
  int component(int leaf) const { return components_[class_of_[leaf]]; }
  int distance(int from, int to) const;  // in cables; -1 when there is no way

  // These two append trunks, and need a way to exist. Under ECMP `hash` picks the path.
  void route(int from, int to, double weight, std::uint64_t hash, std::vector<LinkWeight>& trunks) const;
  void route_shortest(int from, int to, double weight, std::uint64_t hash, std::vector<LinkWeight>& trunks) const;

  // For many routes at once: `spread` adds what each of some leaves sends to `to` to a load by bundle, and `append`
  // turns that into trunks. Under ECMP this is the mean over all hashes. `spread_with_detours` is non-minimal.
  struct Source {
    int leaf;
    double weight;
  };
  void spread(std::span<const Source> sources, int to, LinkSums& load) const;
  void spread_with_detours(std::span<const Source> sources, int to, LinkSums& load) const;
  double fullest(const Demand& load) const;  // the highest load for its capacity
  void append(const Demand& load, std::vector<LinkWeight>& trunks) const;
  // Under ECMP, one hashing of a load that is made of very many connections of weight `each`.
  void append_hashed(const Demand& load, double each, RandomStream random, std::vector<LinkWeight>& trunks) const;

  std::int64_t hashed_paths() const { return hashed_paths_; }

 private:
  // How classes forward to one destination: all of them, or those on the way from one.
  struct Table {
    Graph::Paths paths;
    std::vector<double> shares;  // by position in paths.steps
    std::vector<double> onward;  // by class: the capacity of its shortest paths. Kept only for non-minimal routing.
  };
  // The shortest paths from one class. Asking for another may invalidate it.
  struct Way {
    const Table& table;
    int start;  // in the table's vertices
  };

  Graph bundle_cables();
  const Table& table_to(int leaf) const;
  Way way_between(int from, int to) const;
  Table table_of(Graph::Paths paths) const;
  void make_room() const;
  std::vector<std::pair<int, double>> first_hops(int from_class, const Table& table) const;
  void pass_on(const Table& table, LinkSums& load) const;
  void spread_along(Way way, double weight, std::vector<LinkWeight>& trunks) const;
  void hash_along(Way way, int from, double weight, std::uint64_t hash, std::vector<LinkWeight>& trunks) const;

  Routing routing_;
  LinkId first_trunk_;
  Graph switches_;
  std::vector<int> class_of_;
  std::vector<int> bundle_arc_;  // of each arc of `switches_`
  std::vector<int> widths_;      // cables in each bundle
  Graph classes_;
  std::vector<int> components_;
  std::vector<bool> class_is_end_;
  std::vector<std::vector<std::pair<int, int>>> exits_;  // for ECMP: each switch's (bundle arc, arc), sorted
  std::vector<std::vector<int>> cables_;  // for ECMP: the arcs of `switches_` along each bundle's first arc

  mutable std::vector<Table> tables_;                      // by the destination's class, made when worth it
  mutable std::vector<std::int64_t> searched_;             // by the destination's class: the arcs of pairs' searches
  mutable std::unordered_map<std::int64_t, Table> pairs_;  // only looked up
  mutable std::size_t table_entries_ = 0;
  mutable std::vector<double> arriving_;  // by class; all 0 between calls
  mutable std::vector<int> reached_;
  mutable std::int64_t hashed_paths_ = 0;
};

}  // namespace clustersim
