#include "workloads/kinds/training/stage_streams.h"

#include <algorithm>

namespace clustersim {
namespace {

// One transfer that loads each link as the parts do one after the other.
Transfer in_series(std::span<const Transfer> parts) {
  Transfer whole{.demand = parts.front().demand};
  Seconds at_limit;
  bool alike = true;
  for (const Transfer& part : parts) {
    whole.bytes += part.bytes;
    whole.latency += part.latency;
    at_limit += part.bytes / part.limit;
    alike = alike && part.demand == whole.demand;
  }
  if (at_limit > Seconds{}) whole.limit = whole.bytes / at_limit;
  if (alike || whole.bytes == Bytes{}) return whole;
  std::vector<LinkWeight> weights;
  for (const Transfer& part : parts) {
    for (const auto& [link, weight] : *part.demand) weights.push_back({link, weight * (part.bytes / whole.bytes)});
  }
  whole.demand = shared_demand(std::move(weights));
  return whole;
}

}  // namespace

StageStreams::StageStreams(Program& program, StageGroups& groups, int stage, const TrainingSoftware& software)
    : program_(program), groups_(groups), stage_(stage), software_(software) {
  for (int c = 0; c < std::ssize(program.classes); ++c) {
    if (program.classes[c].stage == stage) classes_.push_back(c);
  }
}

const StageTask* StageStreams::timed(std::string_view activity, Part part,
                                     const std::function<Seconds(int)>& duration) {
  if (std::ranges::none_of(classes_, [&](int c) { return duration(c) > Seconds{}; })) return nullptr;
  StageTask& task = tasks_.emplace_back(StageTask{.first_task = static_cast<Program::Id>(program_.tasks.size())});
  task.task_of.resize(program_.classes.size());
  for (const int c : classes_) {
    program_.add_task({std::string(activity), part, {program_.classes[c].main_stream}, duration(c)});
    task.task_of[c] = task.count++;
  }
  return &task;
}

Seconds StageStreams::time_of(const Message& message) {
  if (message.size == Bytes{} || message.count == 0) return {};
  const StageGroups::Plan& plan = groups_.plan(stage_, message);
  return (plan.time + delay_of(plan, software_)) * message.count;
}

Seconds delay_of(const StageGroups::Plan& plan, const TrainingSoftware& software) {
  if (plan.transfers.empty()) return {};
  return software.collective_overhead + plan.time * software.collective_slowdown +
         plan.transfers.front().latency * software.latency_slowdown;
}

const StageTask* StageStreams::transfers(std::string_view activity, Part part, std::string_view stream,
                                         std::span<const MessageShare> shares) {
  if (shares.empty()) return nullptr;
  const GroupKind kind = shares.front().message.group;
  const std::vector<FoldedGroup>& groups = groups_.folded(kind, stage_);
  std::vector<std::vector<Transfer>> parts(groups.size());
  Seconds time;
  for (const auto& [message, share] : shares) {
    if (time_of(message) * share == Seconds{}) continue;
    time += time_of(message) * share;
    const StageGroups::Plan& plan = groups_.plan(stage_, message);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      Transfer& transfer = parts[g].emplace_back(plan.transfers[g]);
      transfer.bytes *= message.count * share;
      transfer.latency = (transfer.latency + delay_of(plan, software_)) * message.count * share;
    }
  }
  if (time == Seconds{}) return nullptr;

  const bool sends = joins_stages(kind);
  StageTask& task =
      tasks_.emplace_back(StageTask{.first_task = static_cast<Program::Id>(program_.tasks.size()), .time = time});
  task.task_of.resize(program_.classes.size());
  if (sends) task.sent_by.resize(program_.classes.size());
  for (; task.count < std::ssize(groups); ++task.count) {
    std::vector<Program::Id> streams;
    for (const int c : groups[task.count].classes) {
      const bool receives = sends && !streams.empty();
      (receives ? task.sent_by : task.task_of)[c] = task.count;
      if (!receives) streams.push_back(program_.stream(c, stream));
    }
    program_.add_task({std::string(activity), part, std::move(streams), {}, in_series(parts[task.count])});
  }
  return &task;
}

StageOp StageStreams::issue(const StageTask& task) {
  const StageOp op{&task, static_cast<Program::Id>(program_.ops.size())};
  for (int i = 0; i < task.count; ++i) program_.add_op(task.first_task + i);
  return op;
}

void StageStreams::wait(StageOp later, StageOp earlier, bool received) {
  if (later.task == nullptr || earlier.task == nullptr) return;
  const std::vector<int>& earlier_task = received ? earlier.task->sent_by : earlier.task->task_of;
  for (const int c : classes_) {
    program_.wait(later.first_op + later.task->task_of[c], earlier.first_op + earlier_task[c]);
  }
}

void StageStreams::wait_for_awaited(StageOp later) {
  for (const StageOp& earlier : awaited_) wait(later, earlier);
  for (const StageOp* sent : receiving_) receipts_.emplace_back(later, sent);
}

StageOp StageStreams::run(const StageTask* task) {
  if (task == nullptr) return last_;
  last_ = issue(*task);
  wait_for_awaited(last_);
  awaited_.clear();
  receiving_.clear();
  return last_;
}

StageOp StageStreams::start(const StageTask* task, StageOp earlier) {
  if (task == nullptr) return earlier;
  const StageOp op = issue(*task);
  precede(op);
  wait(op, earlier);
  return op;
}

void StageStreams::precede(StageOp later) {
  wait(later, last_);
  wait_for_awaited(later);
}

void StageStreams::await(StageOp op) {
  if (op.task != nullptr) awaited_.push_back(op);
}

void StageStreams::receive(const StageOp& sent) { receiving_.push_back(&sent); }

void StageStreams::connect() {
  for (const auto& [later, sent] : receipts_) wait(later, *sent, true);
}

}  // namespace clustersim
