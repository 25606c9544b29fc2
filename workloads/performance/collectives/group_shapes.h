#pragma once

#include <boost/container_hash/hash.hpp>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/network/link_sums.h"
#include "workloads/performance/collectives/communicator.h"
#include "workloads/performance/collectives/stencil.h"

namespace clustersim {

// What a group is asked to do.
struct GroupOp {
  enum class Kind : std::uint8_t {
    collective,
    send,  // from the first of two GPUs to the second
    to_host,
    from_host  // of one GPU
  };

  Kind kind;
  CollectiveOp op = CollectiveOp::send_recv;

  auto operator<=>(const GroupOp&) const = default;
};

// Plans one group of each shape, and shifts its plan to the others. Two groups have the same shape when their ranks
// have the same places in domains of the same kinds. Only their ways over the fabric are then their own. The results
// are those of a Communicator for each. The cluster and the library must outlive it.
class GroupShapes {
 public:
  struct Shape;
  // The ways to do one operation, for the groups of one shape that are equally far apart on the fabric. The candidates'
  // demands are those of the shape's first group, and only name a pattern.
  struct Options {
    Shape* shape;
    std::vector<Communicator::Candidate> candidates;
  };
  struct Shape {
    std::vector<GpuId> gpus;                     // of its first group
    std::unique_ptr<Communicator> communicator;  // of the same, for collectives
    std::map<GroupOp, Options> first;
    std::map<const Demand*, std::optional<Stencil>> stencils;  // by pattern; only looked up
    // For the other groups: the operation's stencils, or none if it cannot be shifted, and its options by the fabric.
    struct Shifted {
      std::vector<const Stencil*> stencils;
      std::map<std::vector<double>, Options> by_fabric;
    };
    std::map<GroupOp, Shifted> shifted;
    bool used = true;
  };

  GroupShapes(const Cluster& cluster, const CollectiveLibrary& library)
      : cluster_(cluster), library_(library), domains_(cluster), routes_(cluster), sound_routes_(cluster.sound()) {}

  const Cluster& cluster() const { return cluster_; }

  // Throws InputError when the GPUs cannot reach each other.
  const Options& options(std::span<const GpuId> gpus, GroupOp operation);
  // Appends the links of a group that has these options, for the pattern of one of them, and returns their rate alone.
  Bandwidth route(std::span<const GpuId> gpus, const Options& options, const Demand& pattern,
                  std::vector<LinkWeight>& links);

  // Drops the shapes that are not marked as `used`, and unmarks the rest.
  void forget_unused();
  // About the time that planning has taken, but the same on every machine.
  Seconds effort() const { return effort_; }

 private:
  using Shapes = std::unordered_map<std::vector<int>, Shape, boost::hash<std::vector<int>>>;  // only looked up

  PlacedGroup placed(std::span<const GpuId> gpus);
  bool find_key(const PlacedGroup& group);
  static Shape& shape_in(Shapes& shapes, const std::vector<int>& key, std::span<const GpuId> gpus);
  std::vector<Communicator::Candidate> candidates(Shape& shape, GroupOp operation);
  const Options& first_options(Shape& shape, GroupOp operation);
  Shape::Shifted& add_shifted(Shape& shape, GroupOp operation);
  void describe_fabric(const Shape::Shifted& shifted, const PlacedGroup& group);
  Bandwidth route(LeafRoutes& routes, const Stencil& stencil, const PlacedGroup& group, std::vector<LinkWeight>& links);

  const Cluster& cluster_;
  const CollectiveLibrary& library_;
  LikeDomains domains_;
  LeafRoutes routes_, sound_routes_;
  Shapes shapes_;
  Shapes loners_;  // groups whose plans fit no other, by their GPUs
  Seconds effort_;

  // Kept only to save allocations.
  std::vector<LikeDomains::Domain> placed_;
  std::vector<int> key_, island_of_;
  std::vector<double> fabric_;
  std::vector<LinkWeight> links_;
  LinkSums sums_;
};

}  // namespace clustersim
