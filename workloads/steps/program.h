#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/network/transfer.h"
#include "topology/cluster.h"

namespace clustersim {

// Where a step's time goes. Communication counts only while computing waits for it.
enum class Part : std::uint8_t {
  compute,
  tensor,
  data,
  pipeline,
  context,
  expert,
  collective,
  offload,
  host,
  input,
  bubble,
  straggler
};
inline constexpr std::array<std::string_view, 12> part_names = {
    "compute",    "tensor_comm", "data_comm", "pipeline_comm", "context_comm", "expert_comm",
    "collective", "offload",     "host",      "input",         "bubble",       "straggler"};
using Breakdown = std::array<Seconds, part_names.size()>;

// One step of a job, as CUDA would run it: operations in order on streams, and waits between streams. A step ends when
// all its operations have, and only then does the next begin.
struct Program {
  using Id = std::int32_t;

  // Ranks in lockstep, which share one timeline.
  struct RankClass {
    std::vector<GpuId> gpus;
    int stage;       // waiting for another stage is bubble; waiting for another class of this stage is straggling
    Id main_stream;  // the stream named "compute", whose timeline gives the breakdown
    std::vector<Id> streams;
    std::vector<int> replicas;  // by GPU, as `Folding::replica_of` numbers them; empty when all are in one
  };
  // One stream of one class.
  struct Stream {
    Id rank_class;
    std::string name;
    Id last_op = -1;
  };
  // What operations do: computing for `duration`, or `transfer` when that has a demand. Many operations share one.
  struct Task {
    std::string activity;  // "forward", "gradient all-reduce"
    Part part;
    std::vector<Id> streams;  // a collective occupies a stream of each class in it
    Seconds duration;
    Transfer transfer;
    // Below 1 where folded groups do not really send at once: `transfer` then has only this share of their bytes.
    double timed_share = 1;

    Bytes bytes_moved() const { return transfer.bytes / timed_share; }
  };

  Id add_class(std::vector<GpuId> gpus, int stage, std::vector<int> replicas = {});
  Id stream(Id rank_class, std::string_view name);
  Id add_task(Task task);
  // Appends an operation to its task's streams.
  Id add_op(Id task);
  // Makes `op` wait for `earlier`, which may have been added after it. A negative `earlier` is ignored.
  void wait(Id op, Id earlier);

  std::vector<RankClass> classes;
  std::vector<Stream> streams;
  std::vector<Task> tasks;
  std::vector<Id> ops;                   // each operation's task
  std::vector<std::pair<Id, Id>> waits;  // (earlier, later)
  // The standard deviation of each rank's computing time, as a share of it, drawn anew each step.
  double jitter = 0;
};

}  // namespace clustersim
