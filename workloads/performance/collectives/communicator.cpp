#include "workloads/performance/collectives/communicator.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.h"
#include "workloads/performance/collectives/algorithm.h"
#include "workloads/performance/collectives/timing.h"

namespace clustersim {
namespace {

struct TunerCandidate {
  const std::string* algorithm;
  Timing timing;
};

// The algorithms and protocols that can run one operation under one `algorithm` setting.
struct TunerTable {
  CollectiveOp op;
  std::string asked;
  std::vector<TunerCandidate> candidates;
};

std::optional<std::string> unmet_need(const CollectiveAlgorithm& algorithm, const CollectiveGroup& group) {
  return algorithm.needs != nullptr && group.size() > 1 ? algorithm.needs(group) : std::nullopt;
}

std::vector<Timing> timings_of(const CollectiveAlgorithm& algorithm, const CollectiveGroup& group, CollectiveOp op) {
  if (group.size() > 1) return timings(group, algorithm.pattern(group, op));
  return {{.protocol = "simple", .demand = std::make_shared<const Demand>()}};
}

TunerTable tuner_table(const CollectiveGroup& group, CollectiveOp op, const std::string& asked) {
  TunerTable table{op, asked};
  for (const auto* row : algorithms_for(op, asked)) {
    if (const auto need = unmet_need(row->value, group)) {
      if (asked == "auto") continue;
      std::string possible = "auto";
      for (const auto* other : algorithms_for(op, "auto")) {
        if (!unmet_need(other->value, group)) possible += ", " + other->name;
      }
      throw InputError(fmt::format("The '{}' algorithm needs {}. Use one of: {}.", asked, *need, possible),
                       {"algorithm"});
    }
    for (Timing& timing : timings_of(row->value, group, op))
      table.candidates.push_back({&row->name, std::move(timing)});
    if (!group.library.tuned) break;
  }
  return table;
}

}  // namespace

struct Communicator::State {
  CollectiveGroup group;
  std::vector<TunerTable> tables;
};

Communicator::Communicator(const Cluster& cluster, const CollectiveLibrary& library, std::vector<GpuId> ranks)
    : state_(std::make_unique<State>(State{CollectiveGroup(cluster, library, std::move(ranks))})) {}
Communicator::Communicator(Communicator&&) noexcept = default;
Communicator& Communicator::operator=(Communicator&&) noexcept = default;
Communicator::~Communicator() = default;

CollectivePlan Communicator::plan(CollectiveOp op, Bytes size, const std::string& algorithm) {
  auto& tables = state_->tables;
  auto table = std::ranges::find_if(tables, [&](const TunerTable& t) { return t.op == op && t.asked == algorithm; });
  if (table == tables.end()) table = tables.insert(table, tuner_table(state_->group, op, algorithm));

  const TunerCandidate* best = &table->candidates.front();
  Seconds least = best->timing.estimate(size);
  for (const TunerCandidate& candidate : std::span(table->candidates).subspan(1)) {
    if (const Seconds estimate = candidate.timing.estimate(size); estimate < least) {
      least = estimate;
      best = &candidate;
    }
  }
  return {*best->algorithm, best->timing.transfer(size), best->timing.protocol};
}

Transfer plan_send(const Cluster& cluster, const CollectiveLibrary& library, GpuId from, GpuId to, Bytes size) {
  if (from == to) return {.demand = std::make_shared<const Demand>()};
  const CollectiveGroup pair(cluster, library, {from, to});
  return timings(pair, send_pattern(pair)).front().transfer(size);
}

}  // namespace clustersim
