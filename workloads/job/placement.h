#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/random.h"
#include "sim/registry.h"

namespace clustersim {

class LinkLoads;
struct Job;

// The free GPUs of one type on one node.
struct Vacancy {
  int id;
  int free;
  int most;  // that the job may take here when all are free: a multiple of its block
  // The node's NVLink domain, its leaf switch, and the set of leaves that one spine joins.
  int domain, leaf, pod;
  int take = 0;
  int node = 0;
};

struct PlacementShape {
  int gpus;
  int block;         // GPUs are taken from a node in multiples of this, but for a remainder
  bool independent;  // blocks need not share nodes
  bool one_domain = false;
  // Only for a policy that a program added.
  const Job* job = nullptr;
  const LinkLoads* links = nullptr;
};

struct PlacementPolicy {
  // What a job waits for: enough GPUs anywhere, the fewest nodes, or those within one NVLink domain if it fits in one.
  enum class Needs : std::uint8_t { gpus, nodes, domain };

  // Chooses among the vacancies, which come in order of preference. It returns those that it takes from, in rank order
  // and with `take` set, or none when the job has to wait. More free GPUs must never make a job wait.
  std::function<std::vector<Vacancy>(std::vector<Vacancy>, const PlacementShape&, RandomStream)> choose;
  Needs needs = Needs::gpus;
  bool built_in = false;  // its answers need no check, and are the same for all jobs of one shape
};

std::vector<Vacancy> place_packed(std::vector<Vacancy> vacancies, const PlacementShape& shape, RandomStream random);
std::vector<Vacancy> place_by_topology(std::vector<Vacancy> vacancies, const PlacementShape& shape,
                                       RandomStream random);

Registry<PlacementPolicy> builtin_placement_policies();
// The built-in policy that places a job as soon as it has what it `needs`.
const PlacementPolicy& builtin_placement_for(PlacementPolicy::Needs needs);

// Asks a policy that a program added, for `shape.job`. Throws PolicyError unless its answer is a placement of the job.
std::vector<Vacancy> checked_placement(const Named<PlacementPolicy>& policy, std::vector<Vacancy> vacancies,
                                       const PlacementShape& shape, const RandomStream& random);

// The `placement` key of a job.
struct Placement {
  std::optional<std::string> group;
  std::optional<std::string> mig;  // empty for GPUs that are not cut up
  std::vector<int> node_ids;
  std::optional<int> gpus_per_node;
  Named<PlacementPolicy> policy{"pack", {place_packed, PlacementPolicy::Needs::nodes, true}};
  // These are no keys, but what a log says of a job. They yield to the keys, and to what the cluster has.
  std::vector<std::string> gpu_types;
  int node_count = 0;

  // Takes from a stream's placement whatever this one, of a job that it submits, leaves open.
  void inherit(const Placement& stream);
};

}  // namespace clustersim
