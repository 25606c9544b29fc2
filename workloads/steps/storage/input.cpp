#include "workloads/steps/storage/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/error.h"
#include "workloads/steps/storage/store_access.h"

namespace clustersim {
namespace {

// The time that a GPU's workers take for each sample. A worker that waits for a file uses no core, so the cores and the
// workers each set a bound.
Seconds preparation_time(const Cluster& cluster, GpuId gpu, const InputSettings& input, Seconds opening) {
  const NodeId node = cluster.node_of(gpu);
  const Server& server = cluster.server(node);
  const double cores = static_cast<double>(server.cpu.cores) * server.socket_count() / cluster.nodes()[node].gpus;
  if (cores > 0) {
    return std::max(input.cpu_time / cores, (input.cpu_time + opening) / (input.workers ? *input.workers : cores));
  }
  if (!input.workers) {
    throw InputError(fmt::format("The cores of node{} are not known. Give its server a 'cpu' from the catalog or "
                                 "'cpu: {{cores: N}}', or set the input's 'workers'.",
                                 node),
                     {"input"});
  }
  return (input.cpu_time + opening) / *input.workers;
}

}  // namespace

InputPipeline::InputPipeline(const Cluster& cluster, const InputSettings& input, std::span<const GpuId> gpus,
                             double samples)
    : cluster_(&cluster), prefetch_(input.prefetch) {
  const StoreAccess source(cluster, input.from, gpus, {"input", "from"});
  const StoreAccess host(cluster, Store::memory, gpus, {});
  store_ = source.store();
  const double missed = store_ == Store::memory ? 0 : 1 - input.cached;
  const Bytes stored = input.sample_size.value_or(Bytes{}) * samples;
  // What needs no preparing goes to the GPUs as it is read, and so can use GPUDirect Storage.
  const bool straight = input.cpu_time == Seconds{} && !input.decoded_size;
  read_ = source.read(stored * missed, straight);
  read_.latency = {};
  const Bytes decoded = input.decoded_size ? *input.decoded_size * samples : stored;
  copy_ = host.read(straight ? stored * (1 - missed) : decoded, true);

  const Seconds opening = input.samples_per_file > 0 ? source.open_time() * missed / input.samples_per_file : Seconds{};
  if (input.cpu_time + opening == Seconds{}) return;
  for (const GpuId gpu : gpus) prepare_ = std::max(prepare_, preparation_time(cluster, gpu, input, opening));
  prepare_ = prepare_ * samples / static_cast<double>(gpus.size());
}

// Each step loads the next step's batch. With prefetching, reading, preparing and copying work on different batches, so
// they run at once.
void InputPipeline::add_to(Program& program) const {
  std::vector<Program::Id> awaited;
  if (!prefetch_) {
    for (const Program::Stream& stream : program.streams) awaited.push_back(stream.last_op);
  }
  const auto add = [&](const char* activity, Seconds duration, const Transfer& transfer) {
    if (duration == Seconds{} && transfer.bytes == Bytes{}) return;
    std::vector<Program::Id> streams;
    for (Program::Id c = 0; c < std::ssize(program.classes); ++c) {
      if (program.classes[c].stage == 0) streams.push_back(program.stream(c, prefetch_ ? activity : "input"));
    }
    const Program::Id op =
        program.add_op(program.add_task({activity, Part::input, std::move(streams), duration, transfer}));
    for (const Program::Id earlier : std::exchange(awaited, {})) program.wait(op, earlier);
  };
  add("input read", {}, read_);
  add("input preparation", prepare_, {});
  add("input copy", {}, copy_);
}

InputTimes InputPipeline::times() const {
  const auto alone = [this](const Transfer& transfer) {
    return transfer.bytes > Bytes{} ? time_alone(transfer, cluster_->capacities()) : Seconds{};
  };
  return {store_, alone(read_), prepare_, alone(copy_)};
}

}  // namespace clustersim
