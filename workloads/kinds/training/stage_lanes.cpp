#include "workloads/kinds/training/stage_lanes.h"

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
  whole.demand = std::make_shared<const Demand>(summed(std::move(weights)));
  return whole;
}

}  // namespace

StageLanes::StageLanes(Program& program, Circles& circles, int stage, const TrainingSoftware& software)
    : program_(program), circles_(circles), stage_(stage), software_(software) {
  for (int c = 0; c < std::ssize(program.classes); ++c) {
    if (program.classes[c].stage == stage) classes_.push_back(c);
  }
}

const Move* StageLanes::timed(std::string_view activity, Part part, const std::function<Seconds(int)>& duration) {
  if (std::ranges::none_of(classes_, [&](int c) { return duration(c) > Seconds{}; })) return nullptr;
  Move& move = moves_.emplace_back(Move{.first_task = static_cast<Program::Id>(program_.tasks.size())});
  move.task_of.resize(program_.classes.size());
  for (const int c : classes_) {
    program_.add_task({std::string(activity), part, {program_.classes[c].main_lane}, duration(c)});
    move.task_of[c] = move.tasks++;
  }
  return &move;
}

Seconds StageLanes::time_of(const Message& message) {
  if (message.size == Bytes{} || message.count == 0) return {};
  const Circles::Plan& plan = circles_.plan(stage_, message);
  return (plan.time + delay(plan)) * message.count;
}

Seconds StageLanes::delay(const Circles::Plan& plan) const {
  return plan.transfers.empty() ? Seconds{} : software_.collective_overhead + plan.time * software_.collective_slowdown;
}

const Move* StageLanes::transfers(std::string_view activity, Part part, std::string_view stream,
                                  std::span<const Portion> portions) {
  if (portions.empty()) return nullptr;
  const Circle circle = portions.front().message.circle;
  const std::vector<FoldedGroup>& groups = circles_.folded(circle, stage_);
  std::vector<std::vector<Transfer>> parts(groups.size());
  Seconds time;
  for (const auto& [message, share] : portions) {
    if (time_of(message) * share == Seconds{}) continue;
    time += time_of(message) * share;
    const Circles::Plan& plan = circles_.plan(stage_, message);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      Transfer& transfer = parts[g].emplace_back(plan.transfers[g]);
      transfer.bytes *= message.count * share;
      transfer.latency = (transfer.latency + delay(plan)) * message.count * share;
    }
  }
  if (time == Seconds{}) return nullptr;

  const bool sends = circle == Circle::next_stage || circle == Circle::previous_stage;
  Move& move = moves_.emplace_back(Move{.first_task = static_cast<Program::Id>(program_.tasks.size()), .time = time});
  move.task_of.resize(program_.classes.size());
  if (sends) move.sent_by.resize(program_.classes.size());
  for (; move.tasks < std::ssize(groups); ++move.tasks) {
    std::vector<Program::Id> lanes;
    for (const int c : groups[move.tasks].classes) {
      const bool receives = sends && !lanes.empty();
      (receives ? move.sent_by : move.task_of)[c] = move.tasks;
      if (!receives) lanes.push_back(program_.lane(c, stream));
    }
    program_.add_task({std::string(activity), part, std::move(lanes), {}, in_series(parts[move.tasks])});
  }
  return &move;
}

Issued StageLanes::issue(const Move& move) {
  const Issued issued{&move, static_cast<Program::Id>(program_.ops.size())};
  for (int task = 0; task < move.tasks; ++task) program_.add_op(move.first_task + task);
  return issued;
}

void StageLanes::wait(Issued later, Issued earlier, bool received) {
  if (later.move == nullptr || earlier.move == nullptr) return;
  const std::vector<int>& earlier_task = received ? earlier.move->sent_by : earlier.move->task_of;
  for (const int c : classes_) {
    program_.wait(later.first_op + later.move->task_of[c], earlier.first_op + earlier_task[c]);
  }
}

void StageLanes::wait_for_awaited(Issued later) {
  for (const Issued& earlier : awaited_) wait(later, earlier);
  if (receiving_ != nullptr) receipts_.emplace_back(later, receiving_);
}

Issued StageLanes::run(const Move* move) {
  if (move == nullptr) return last_;
  last_ = issue(*move);
  wait_for_awaited(last_);
  awaited_.clear();
  receiving_ = nullptr;
  return last_;
}

Issued StageLanes::start(const Move* move, Issued earlier) {
  if (move == nullptr) return earlier;
  const Issued issued = issue(*move);
  precede(issued);
  wait(issued, earlier);
  return issued;
}

void StageLanes::precede(Issued later) {
  wait(later, last_);
  wait_for_awaited(later);
}

void StageLanes::await(Issued issued) {
  if (issued.move != nullptr) awaited_.push_back(issued);
}

void StageLanes::receive(const Issued& sent) { receiving_ = &sent; }

void StageLanes::connect() {
  for (const auto& [later, sent] : receipts_) wait(later, *sent, true);
}

}  // namespace clustersim
