#pragma once

#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "workloads/kinds/training/process_groups.h"
#include "workloads/steps/program.h"

namespace clustersim {

// Something that all of a stage's ranks do: a task for each class, or for each folded group.
struct StageTask {
  Program::Id first_task = 0;
  int count = 0;
  std::vector<int> task_of;  // by class, counted from `first_task`
  std::vector<int> sent_by;  // by receiving class, the task that sends to it from another stage
  Seconds time;              // of its transfers, alone on the network
};

// One execution of a StageTask, as operations of the Program. With a null `task` there is nothing to wait for.
struct StageOp {
  const StageTask* task = nullptr;
  Program::Id first_op = 0;
};

// A share of a message's bytes and latency.
struct MessageShare {
  Message message;
  double share = 1;
};

// What a collective takes in a training step, beyond a benchmark's time.
Seconds delay_of(const StageGroups::Plan& plan, const TrainingSoftware& software);

// Writes a stage's part of a Program as its host would: work on the main stream, work beside it, and waits for that.
class StageStreams {
 public:
  StageStreams(Program& program, StageGroups& groups, int stage, const TrainingSoftware& software);

  // Both give null when there is nothing to do.
  const StageTask* timed(std::string_view activity, Part part, const std::function<Seconds(int rank_class)>& duration);
  // The messages use one kind of group, and are sent one after the other.
  const StageTask* transfers(std::string_view activity, Part part, std::string_view stream,
                             std::span<const MessageShare> shares);
  Seconds time_of(const Message& message);
  int domains(GroupKind kind) const { return groups_.domains(kind); }

  // On the main stream, after everything awaited.
  StageOp run(const StageTask* task);
  // On another stream, from this point of the main one and after `earlier`, which it returns when there is no task.
  StageOp start(const StageTask* task, StageOp earlier = {});
  void await(StageOp op);
  // Awaits a message from another stage. `sent` may be filled in at any time before `connect`.
  void receive(const StageOp& sent);
  void connect();

  // Makes `later`, which another stage issued, wait for this stage to get this far.
  void precede(StageOp later);

 private:
  StageOp issue(const StageTask& task);
  void wait(StageOp later, StageOp earlier, bool received = false);
  void wait_for_awaited(StageOp later);

  Program& program_;
  StageGroups& groups_;
  int stage_;
  const TrainingSoftware& software_;
  std::vector<int> classes_;
  std::deque<StageTask> tasks_;
  StageOp last_;
  std::vector<StageOp> awaited_;
  std::vector<const StageOp*> receiving_;
  std::vector<std::pair<StageOp, const StageOp*>> receipts_;
};

}  // namespace clustersim
