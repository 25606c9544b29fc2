#include "workloads/steps/known_steps.h"

#include <bit>

#include "sim/random.h"

namespace clustersim {

std::uint64_t step_signature(const Program& program, const Executor& executor, std::uint64_t sender) {
  std::uint64_t signature = sender;
  const auto add = [&](auto... values) {
    ((signature = mix(signature, std::bit_cast<std::uint64_t>(static_cast<double>(values)))), ...);
  };
  add(program.classes.size(), program.streams.size(), program.tasks.size(), program.ops.size());
  for (const Program::RankClass& one : program.classes) add(one.gpus.size(), one.stage, one.main_stream);
  for (const Program::Stream& stream : program.streams) add(stream.rank_class);
  for (Program::Id id = 0; id < std::ssize(program.tasks); ++id) {
    const Program::Task& task = program.tasks[id];
    const auto& [demand, bytes, latency, limit] = task.transfer;
    add(static_cast<int>(task.part), task.duration.value, executor.route_of(id), bytes.value, latency.value,
        limit.value, task.streams.size());
    for (const Program::Id stream : task.streams) add(stream);
  }
  // These are most of the program. A sum is quicker to take than a chain, and their places keep their order.
  std::uint64_t place = 0;
  for (const Program::Id task : program.ops) signature += mix(++place, task);
  for (const auto& [earlier, later] : program.waits)
    signature += mix(++place, static_cast<std::uint64_t>(earlier) << 32U | static_cast<std::uint64_t>(later));
  return signature;
}

const KnownStep* KnownSteps::find(std::uint64_t signature) const {
  const auto step = steps_.find(signature);
  return step == steps_.end() ? nullptr : &step->second;
}

// Starting afresh is cheap, since the steps that are wanted often are soon back.
void KnownSteps::add(std::uint64_t signature, const Timeline& timeline, const Breakdown& breakdown,
                     std::vector<Bandwidth> peaks) {
  constexpr std::size_t most = 500'000;
  constexpr std::size_t of_any_step = 16;
  const std::size_t size = of_any_step + timeline.ops.size() + peaks.size();
  if (size > most) return;
  if (size_ + size > most) {
    steps_.clear();
    size_ = 0;
  }
  size_ += size;
  steps_[signature] = {timeline, breakdown, std::move(peaks)};
}

}  // namespace clustersim
