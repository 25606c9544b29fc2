#pragma once

#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "workloads/kinds/training/circles.h"
#include "workloads/steps/program.h"

namespace clustersim {

// Something that all of a stage's ranks do: a task for each class, or for each folded group.
struct Move {
  Program::Id first_task = 0;
  int tasks = 0;
  std::vector<int> task_of;  // by class, counted from the first; a receiver's is the one that sends to it
  std::vector<int> sent_by;  // the same for the receivers of a message between stages
  Seconds time;              // of its transfers, alone on the network
};

// A move's operations. No move means nothing to wait for.
struct Issued {
  const Move* move = nullptr;
  Program::Id first_op = 0;
};

// A share of a message's bytes and latency.
struct Portion {
  Message message;
  double share = 1;
};

// Writes a stage's part of a Program as its host would: work on the main stream, work beside it, and waits for that.
class StageLanes {
 public:
  StageLanes(Program& program, Circles& circles, int stage, const TrainingSoftware& software);

  // Both give null when there is nothing to do.
  const Move* timed(std::string_view activity, Part part, const std::function<Seconds(int rank_class)>& duration);
  // The portions are of one circle, and go one after the other.
  const Move* transfers(std::string_view activity, Part part, std::string_view stream,
                        std::span<const Portion> portions);
  Seconds time_of(const Message& message);
  bool crosses_network(Circle circle) const { return circles_.crosses_network(circle); }

  // On the main stream, after everything awaited.
  Issued run(const Move* move);
  // On another stream, from this point of the main one and after `earlier`, which it returns when there is no move.
  Issued start(const Move* move, Issued earlier = {});
  void await(Issued issued);
  // Awaits a message from another stage. `sent` may be filled in at any time before `connect`.
  void receive(const Issued& sent);
  void connect();

  // Makes `later`, which another stage issued, wait for this stage to get this far.
  void precede(Issued later);

 private:
  Seconds delay(const Circles::Plan& plan) const;  // beyond a benchmark's time
  Issued issue(const Move& move);
  void wait(Issued later, Issued earlier, bool received = false);
  void wait_for_awaited(Issued later);

  Program& program_;
  Circles& circles_;
  int stage_;
  const TrainingSoftware& software_;
  std::vector<int> classes_;
  std::deque<Move> moves_;
  Issued last_;
  std::vector<Issued> awaited_;
  const Issued* receiving_ = nullptr;
  std::vector<std::pair<Issued, const Issued*>> receipts_;
};

}  // namespace clustersim
