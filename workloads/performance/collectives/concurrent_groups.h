#pragma once

#include <map>
#include <memory>
#include <vector>

#include "sim/non_copyable.h"
#include "workloads/performance/collectives/equal_groups.h"
#include "workloads/performance/collectives/group_shapes.h"

namespace clustersim {

// Groups of GPUs that all do the same operation at the same time. Their links are summed as they are routed, so nothing
// but a number is kept for each group. Sums are shared between sizes.
class ConcurrentGroups {
 public:
  // Borrowed within calls, so that its memory is reused.
  struct Workspace {
    LinkSums sums;
    std::vector<LinkWeight> links;
  };

  // All three must outlive it.
  ConcurrentGroups(GroupShapes& shapes, Workspace& work, const EqualGroups& gpus)
      : shapes_(shapes), sums_(work.sums), links_(work.links), gpus_(gpus) {}

  // One transfer that takes what theirs would together.
  Transfer together(GroupOp operation, Bytes size);
  // About how long each takes beside the others: as long as its busiest link needs for all that they put on it.
  const std::vector<Seconds>& times(GroupOp operation, Bytes size);
  // The transfer of the group that is fastest alone.
  Transfer fastest(GroupOp operation, Bytes size);

  void mark_shapes_as_used() const;

 private:
  // The groups, sorted by their options for one operation.
  struct Sorting {
    std::vector<const GroupShapes::Options*> options;  // each once
    std::shared_ptr<const std::vector<int>> of_group;  // in `options`; shared by the operations that sort alike
  };
  // A pattern, and what each of its connections counts as: a part of fewer bytes is fewer connections of the most.
  struct Part {
    const Demand* pattern;
    double connections;

    bool operator==(const Part&) const = default;
  };
  // What is chosen for one size, by options.
  struct Choice {
    const Sorting* sorting;
    std::vector<const Timing*> timings;
    std::vector<Part> parts;
    Bytes bytes;

    Transfer transfer(int options, Bandwidth rate_alone, Bytes size) const;
  };
  struct Sum {
    std::shared_ptr<const std::vector<int>> of_group;
    std::vector<Part> parts;
    std::shared_ptr<const Demand> demand;
    std::map<std::pair<int, Bandwidth>, int> unlike;  // by options and rate alone: the first such group
  };
  struct Routed {
    std::size_t end;  // of its links
    Bandwidth rate_alone;
  };

  const Sorting& sorting(GroupOp operation);
  Choice choose(GroupOp operation, Bytes size);
  Bandwidth route(const Choice& choice, int group);
  Sum add_up(const Choice& choice, std::vector<Routed>* routed);
  const Sum* kept(const Choice& choice) const;
  const Sum& sum(const Choice& choice);

  GroupShapes& shapes_;
  LinkSums& sums_;
  std::vector<LinkWeight>& links_;
  const EqualGroups& gpus_;
  std::map<GroupOp, Sorting> sortings_;
  std::vector<Sum> kept_;
  std::map<std::pair<GroupOp, Bytes>, std::vector<Seconds>> times_;
};

// Keeps the plans of concurrent groups, since a search meets the same ones in many layouts, and a job again when it
// restarts. The cluster and the library must outlive it.
class GroupPlanner : NonCopyable {
 public:
  GroupPlanner(const Cluster& cluster, const CollectiveLibrary& library) : shapes_(cluster, library) {}

  ConcurrentGroups& of(EqualGroups gpus);
  // Drops what was not asked for since the last call.
  void forget_unused();
  Seconds effort() const { return shapes_.effort(); }

 private:
  struct Entry {
    std::optional<ConcurrentGroups> groups;
    bool used = true;
  };

  GroupShapes shapes_;
  ConcurrentGroups::Workspace work_;
  std::map<EqualGroups, Entry> entries_;
};

}  // namespace clustersim
