#pragma once

#include <functional>
#include <vector>

#include "sim/network/traffic.h"
#include "workloads/steps/waiters.h"

namespace clustersim {

// When each operation of one step ran. A time that has not come is `never`.
struct Timeline {
  struct Entry {
    Time start = Time::never();
    Time end = Time::never();
    Program::Id cause = -1;  // the operation whose end let it start
  };

  Time start, end;
  std::vector<Entry> ops;
  Program::Id last_op = -1;
};

// Runs one step of a Program at a time.
class Executor : NonCopyable {
 public:
  Executor(EventQueue& events, Sender& sender, const Program& program, std::function<void()> step_done);
  ~Executor() { halt(); }

  // `slowdowns` stretch the computing, by task. The first call declares the routes.
  void begin(std::vector<double> slowdowns);
  // Resumes in the middle of a step that began at `start`, as if it had so far followed `model` scaled to `step_time`.
  void enter(const Timeline& model, Time start, Time step_time);
  void halt();

  const Timeline& timeline() const { return timeline_; }
  const Waiters& waiters() const { return waiters_; }
  Sender::RouteId route_of(Program::Id task) const { return routes_[task]; }  // negative for computing

 private:
  void declare_routes();
  void reset(Time start);
  void run(Program::Id op, double share_left);
  void send(Program::Id op, Bytes bytes);
  void finish(Program::Id op);

  EventQueue& events_;
  Sender& sender_;
  const Program& program_;
  std::function<void()> step_done_;
  std::vector<Sender::RouteId> routes_;  // by task
  Waiters waiters_;
  std::vector<int> waits_left_;  // by operation
  std::vector<EventId> timers_;  // by stream
  std::vector<Bytes> unsent_;    // by stream, while its transfer waits out the latency
  std::vector<double> slowdowns_;
  Timeline timeline_;
  std::int64_t running_ = 0;
  std::int64_t unfinished_ = 0;
};

// One step with the network to itself and no jitter, outside any simulation.
Timeline timeline_alone(const Cluster& cluster, const Program& program);

// Where a finished step's time went, as the mean over GPUs. Each class's main stream either works, or waits for
// whatever held up its next operation.
Breakdown breakdown_of(const Program& program, const Timeline& timeline);

}  // namespace clustersim
