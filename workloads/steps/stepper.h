#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "workloads/job/job.h"
#include "workloads/steps/burst_delays.h"
#include "workloads/steps/executor.h"
#include "workloads/steps/jitter.h"
#include "workloads/steps/jump_policy.h"
#include "workloads/steps/known_steps.h"
#include "workloads/steps/program.h"
#include "workloads/steps/step_log.h"

namespace clustersim {

// Means over a job's finished steps. All zero when there are none.
struct StepTotals {
  std::int64_t steps = 0;
  Seconds step_time;
  Breakdown breakdown{};  // the mean over GPUs; adds up to `step_time`
};

// Runs a Program step after step on the shared network. It skips steps when it may, and records the steps, spans, rank
// classes, link bytes and GPU use.
class Stepper : NonCopyable {
 public:
  // Starts only at `run_to`. Earlier Runs made the steps before `first_step`.
  Stepper(const Allocation& allocation, Program program, std::int64_t first_step = 0);
  ~Stepper();

  // Goes on until `step` steps are done. It may be called again once `done` has returned.
  void run_to(std::int64_t step, std::function<void()> done);
  // Says that later calls of `run_to` will lead up to this step.
  void expect(std::int64_t last_step) { last_step_ = last_step - first_step_; }
  StepTotals stop();  // once; it also adds to the allocation's ledger
  double progress() const;
  std::int64_t steps_done() const { return first_step_ + total_.steps + skippable_steps(); }
  Seconds mean_step_time() const;

  // For FastForward, which measures a window of whole steps, pauses the job, and resumes it where that pace would have
  // brought it.
  const Sender& sender() const { return sender_; }
  std::int64_t ops_in_step() const { return std::ssize(program_.ops); }
  bool has_jitter() const { return program_.jitter > 0; }
  bool is_running() const { return running_; }
  // Fills an empty window with a known step, if there is one like the step under way.
  bool recall();
  // `with_current_step` counts the step under way, so that rivals are measured over the same steps and their relative
  // drift is right.
  void begin_window(bool with_current_step);
  std::int64_t window_steps() const { return window_.steps; }
  Time step_time() const;
  double step_time_deviation() const;  // the standard one, as a share of the mean
  Seconds step_time_alone() const;
  JobPace pace() const;
  Time transfers_in_flight_at(Time time) const;  // their whole durations, summed
  void pause();                                  // through any breaks, until `resume`
  void resume();
  const BurstDelays& burst_delays() const { return burst_delays_; }
  void meet(const BurstDelays::Meeting& burst);  // as it begins
  void delay(const Delay& delay);                // while paused

 private:
  struct Sums {
    void add(std::int64_t count, Time elapsed, const Breakdown& parts, double times);

    std::int64_t steps = 0;
    Time time;
    double squares = 0;  // of the steps' seconds; only in a window
    Breakdown breakdown{};
  };

  void begin_step();
  PlannedStep planned_step() const { return {program_, executor_, sender_}; }
  bool may_go_on_as(const Timeline& known) const;
  void meet_bursts();
  void end_step();
  void add_to_window(const Timeline& timeline, const Breakdown& parts);
  void end_stretch();
  void note_rivals();
  std::int64_t skippable_steps() const;
  Time time_after(std::int64_t steps) const;
  void skip_to_end();
  void catch_up();
  void enter_step();
  void add_to_ledger();

  World& world_;
  Ledger& ledger_;
  Program program_;
  std::int64_t first_step_;
  std::int64_t steps_ = 0, last_step_ = 0;  // to make by the next break, and in all, from the first
  std::int64_t stretch_steps_ = 0;          // between the last break and the next
  std::function<void()> done_;
  std::optional<Jitter> jitter_;
  Sender sender_;
  Executor executor_;
  StepLog log_;
  Sums total_, window_;
  Timeline model_;                          // the last step of the window
  bool measured_ = true;                    // the current step has been simulated from its start, within the window
  Time step_start_;                         // of the first step that is not in the total
  Time entered_ = Time::never();            // when it last landed within a step that had gone as the model did
  EventId stretch_end_;                     // while paused
  std::optional<StepSignature> signature_;  // of the current step, while like jobs could recall it
  bool recalled_ = false;                   // the current step is logged as the model, if it is skipped
  BurstDelays burst_delays_;
  Delay owed_;  // to bursts, by the steps that are being skipped
  mutable std::optional<Seconds> step_time_alone_;
  bool had_rivals_ = false;
  bool paused_ = false;
  bool running_ = false;
};

// One step with the network to itself and no jitter, outside any simulation: for searches over layouts.
StepTotals step_alone(const Cluster& cluster, const Program& program);

}  // namespace clustersim
