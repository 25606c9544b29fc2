#include "workloads/steps/known_steps.h"

#include <algorithm>
#include <bit>

#include "sim/random.h"
#include "workloads/steps/jump_policy.h"

namespace clustersim {
namespace {

// Those of a retimed step, which no solver has seen: what each transfer draws alone.
std::vector<Bandwidth> least_peaks(const PlannedStep& step) {
  std::vector<std::pair<Sender::RouteId, Bandwidth>> limits;
  for (Program::Id id = 0; id < std::ssize(step.program.tasks); ++id) {
    const Sender::RouteId route = step.executor.route_of(id);
    if (route >= 0) limits.emplace_back(route, step.program.tasks[id].transfer.limit);
  }
  return step.sender.peaks_alone(limits);
}

}  // namespace

StepSignature::StepSignature(const PlannedStep& step, std::uint64_t sender) : whole(sender) {
  const Program& program = step.program;
  const auto add = [](std::uint64_t& hash, auto... values) {
    ((hash = mix(hash, std::bit_cast<std::uint64_t>(static_cast<double>(values)))), ...);
  };
  add(shape, program.classes.size(), program.streams.size(), program.tasks.size(), program.ops.size());
  for (const Program::RankClass& one : program.classes) add(shape, one.gpus.size(), one.stage, one.main_stream);
  for (const Program::Stream& stream : program.streams) add(shape, stream.rank_class);
  for (Program::Id id = 0; id < std::ssize(program.tasks); ++id) {
    const Program::Task& task = program.tasks[id];
    const auto& [demand, bytes, latency, limit] = task.transfer;
    add(shape, static_cast<int>(task.part), task.streams.size());
    for (const Program::Id stream : task.streams) add(shape, stream);
    add(whole, task.duration.value, step.executor.route_of(id), bytes.value, latency.value, limit.value);
  }
  // These are most of the program. A sum is quicker to take than a chain, and their places keep their order.
  std::uint64_t place = 0;
  for (const Program::Id task : program.ops) shape += mix(++place, task);
  for (const auto& [earlier, later] : program.waits)
    shape += mix(++place, static_cast<std::uint64_t>(earlier) << 32U | static_cast<std::uint64_t>(later));
  whole = mix(whole, shape);
}

std::optional<KnownStep> KnownSteps::find(const StepSignature& signature, const PlannedStep& step) const {
  if (const auto same = steps_.find(signature.whole); same != steps_.end()) return same->second;
  const auto like = shapes_.find(signature.shape);
  if (like == shapes_.end()) return std::nullopt;
  const auto& [whole, retiming] = like->second;
  std::optional<Timeline> timeline = retiming.retimed(steps_.at(whole).timeline, step.program, step.executor.waiters(),
                                                      task_times(step.program, step.executor, step.sender));
  if (!timeline) return std::nullopt;
  const Breakdown breakdown = breakdown_of(step.program, *timeline);
  return KnownStep{std::move(*timeline), breakdown, least_peaks(step)};
}

// Starting afresh is cheap, since the steps that are wanted often are soon back.
void KnownSteps::add(const StepSignature& signature, const PlannedStep& step, KnownStep simulated) {
  constexpr std::size_t most = 500'000;
  constexpr std::size_t of_any_step = 16;
  const std::size_t size = of_any_step + simulated.timeline.ops.size() + simulated.peaks.size();
  if (size > most) return;
  if (size_ + size > most) *this = {};
  size_ += size;
  const Timeline& timeline = (steps_[signature.whole] = std::move(simulated)).timeline;
  if (!is_dear(std::ssize(step.program.ops))) return;
  std::optional<Retiming> retiming = Retiming::of(timeline, step.program, step.executor.waiters(),
                                                  task_times(step.program, step.executor, step.sender));
  shapes_.erase(signature.shape);
  if (retiming) shapes_.emplace(signature.shape, LastOfShape{signature.whole, std::move(*retiming)});
}

}  // namespace clustersim
