#include <algorithm>

#include "workloads/steps/executor.h"

namespace clustersim {
namespace {

// Follows one class's main stream through a step.
class StreamAccount {
 public:
  StreamAccount(const Program& program, const Timeline& timeline, Program::Id rank_class)
      : program_(program), timeline_(timeline), rank_class_(rank_class), accounted_(timeline.start) {}

  void work(Program::Id op) {
    const Timeline::Entry& entry = timeline_.ops[op];
    const Program::Task& task = program_.tasks[program_.ops[op]];
    wait(entry.start, entry.cause, true);
    const Time took = entry.end - entry.start;
    // Computing beyond its planned time, from jitter or a shared GPU, counts as straggling. The nanosecond allows for
    // rounding.
    const Time due = task.part == Part::compute ? Time::ceil(task.duration) : took;
    const Time own = took > due + Time::from_ns(1) ? due : took;
    add(task.part, own);
    add(Part::straggler, took - own);
    accounted_ = entry.end;
  }

  // Attributes the idle time before `until` by following causes back from `op`. This class's own operations count as
  // their parts. Once the cause is another class's, the rest is bubble or straggling.
  void wait(Time until, Program::Id op, bool awaited) {
    for (; until > accounted_; op = timeline_.ops[op].cause) {
      const Program::Task& task = program_.tasks[program_.ops[op]];
      const auto is_own = [&](Program::Id stream) { return program_.streams[stream].rank_class == rank_class_; };
      if (std::ranges::none_of(task.streams, is_own) && !(awaited && task.part == Part::pipeline)) {
        const int stage = program_.classes[program_.streams[task.streams.front()].rank_class].stage;
        add(stage == program_.classes[rank_class_].stage ? Part::straggler : Part::bubble, until - accounted_);
        return;
      }
      const Time from = std::max(accounted_, timeline_.ops[op].start);
      add(task.part, until - from);
      until = from;
      awaited = awaited && task.part == Part::pipeline && !task.transfer.demand;  // a receive stands for its send
    }
  }

  const Breakdown& parts() const { return parts_; }

 private:
  void add(Part part, Time time) { parts_[static_cast<std::size_t>(part)] += time.seconds(); }

  const Program& program_;
  const Timeline& timeline_;
  Program::Id rank_class_;
  Time accounted_;
  Breakdown parts_{};
};

}  // namespace

Breakdown breakdown_of(const Program& program, const Timeline& timeline) {
  std::vector<StreamAccount> accounts;
  accounts.reserve(program.classes.size());
  double gpus = 0;
  for (Program::Id c = 0; c < std::ssize(program.classes); ++c) {
    accounts.emplace_back(program, timeline, c);
    gpus += static_cast<double>(program.classes[c].gpus.size());
  }
  for (Program::Id op = 0; op < std::ssize(program.ops); ++op) {
    for (const Program::Id stream : program.tasks[program.ops[op]].streams) {
      const Program::Id rank_class = program.streams[stream].rank_class;
      if (stream == program.classes[rank_class].main_stream) accounts[rank_class].work(op);
    }
  }
  // Only the time by which the input outlasts all other work is a stall.
  Program::Id last = timeline.last_op;
  const auto is_input = [&](Program::Id op) { return program.tasks[program.ops[op]].part == Part::input; };
  if (is_input(last)) {
    for (Program::Id op = 0; op < std::ssize(program.ops); ++op) {
      if (!is_input(op) && (is_input(last) || timeline.ops[op].end > timeline.ops[last].end)) last = op;
    }
  }
  const Time worked = timeline.ops[last].end;
  Breakdown mean{};
  mean[static_cast<std::size_t>(Part::input)] = (timeline.end - worked).seconds();
  for (std::size_t c = 0; c < accounts.size(); ++c) {
    accounts[c].wait(worked, last, false);
    const double share = static_cast<double>(program.classes[c].gpus.size()) / gpus;
    for (std::size_t part = 0; part < mean.size(); ++part) mean[part] += accounts[c].parts()[part] * share;
  }
  return mean;
}

}  // namespace clustersim
