#include "workloads/kinds/execution_trace/execution_trace.h"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/job/slowdown.h"
#include "workloads/kinds/execution_trace/traced_program.h"
#include "workloads/performance/kernels/roofline.h"
#include "workloads/steps/step_parts.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

struct TracedResults {
  StepTotals totals;  // of its last Run that finished a step
  std::int64_t steps_done = 0;
  int classes = 0;
  HeldHardware hardware;
};

bool any_kernel(const ExecutionTrace& trace, const auto& holds) {
  return std::ranges::any_of(trace.graphs, [&](const TracedGraph& graph) {
    return std::ranges::any_of(
        graph, [&](const TracedNode& node) { return node.stream == TracedStream::compute && holds(node); });
  });
}

bool has_recorded_kernels(const ExecutionTrace& trace) {
  return any_kernel(trace, [](const TracedNode& node) { return node.recorded > Seconds{}; });
}

bool has_modelled_kernels(const ExecutionTrace& trace) {
  return any_kernel(trace, [](const TracedNode& node) { return node.recorded == Seconds{} && node.has_counts(); });
}

std::string source_of_times(const ExecutionTraceWorkload& job) {
  const std::string recorded = job.speed.recorded_on ? "scaled from " + job.speed.recorded_on->name : "as recorded";
  const std::string sources = listed({has_recorded_kernels(*job.trace) ? recorded : "",
                                      has_modelled_kernels(*job.trace) ? "from operations and bytes" : ""});
  return sources.empty() ? "none" : sources;
}

class TracedRun : public Run {
 public:
  TracedRun(const Allocation& allocation, const ExecutionTraceWorkload& job, Program program)
      : allocation_(allocation),
        classes_(static_cast<int>(program.classes.size())),
        stepper_(allocation, std::move(program)) {
    warn_of_gaps(job);
    stepper_.run_to(job.steps, allocation.finish);
  }

  Figures stop() override {
    World& world = allocation_.world;
    const StepTotals totals = stepper_.stop();
    auto& results = allocation_.results<TracedResults>();
    allocation_.ledger.finished_steps = totals.step_time * static_cast<double>(totals.steps);
    results.steps_done = totals.steps;
    results.classes = classes_;
    if (totals.steps == 0) return {};
    results.totals = totals;
    results.hardware = held_hardware(world.cluster, allocation_.gpus);
    trace_step_parts(world.trace, allocation_.id, totals.steps, totals.breakdown);
    return {};
  }

  double progress() const override { return stepper_.progress(); }

 private:
  void warn_of_gaps(const ExecutionTraceWorkload& job) const {
    World& world = allocation_.world;
    if (job.trace->hides_traffic) {
      world.warn(allocation_.job,
                 "no kernel of its trace waits for a collective or a message, as PyTorch's converter drops the waits "
                 "between streams. Traffic can hide behind all later computing, so a real step may take longer.",
                 Severity::serious);
    }
    if (has_recorded_kernels(*job.trace)) {
      if (job.speed.recorded_on) return;
      world.warn(allocation_.job,
                 "its kernels take their recorded times on any GPU. To scale them, name the GPU of the recording in "
                 "'recorded_on'.",
                 Severity::note);
    } else if (!has_modelled_kernels(*job.trace) && any_kernel(*job.trace, [](const TracedNode&) { return true; })) {
      world.warn(allocation_.job, "none of its kernels has a duration, operations or bytes, so they take no time.",
                 Severity::serious);
    }
  }

  const Allocation& allocation_;
  int classes_;
  Stepper stepper_;
};

}  // namespace

// The smallest communicator of neighbouring ranks is usually the tensor-parallel one, which has the most traffic.
GpuRequest ExecutionTraceWorkload::request() const {
  const int ranks = trace->ranks();
  int together = ranks;
  for (const TracedGroup& group : trace->groups) {
    const auto size = static_cast<int>(group.members.size());
    const bool leads = group.members.front().rank == 0 && group.members.back().rank == size - 1;
    if (!group.is_message() && leads && size > 1 && ranks % size == 0) together = std::min(together, size);
  }
  return {.gpus = ranks, .together = together < ranks ? together : 1, .communicates = !trace->groups.empty()};
}

// A trace does not say what its tensors take together, so only the precision can rule a GPU out.
std::optional<MemoryShortfall> ExecutionTraceWorkload::memory_shortfall(const Gpu& gpu, Bytes /*usable*/,
                                                                        int /*pool*/) const {
  if (speed.recorded_on || has_modelled_kernels(*trace)) {
    run_under({"precision"}, [&] { return peak_rate(gpu, speed.precision); });
  }
  return std::nullopt;
}

std::unique_ptr<Run> ExecutionTraceWorkload::start(const Allocation& allocation) const {
  return std::make_unique<TracedRun>(allocation, *this,
                                     traced_program(*trace, speed, allocation.world, allocation.gpus));
}

JobTraits ExecutionTraceWorkload::traits() const {
  JobTraits traits{.work = fmt::format("{} {}", digest, steps)};
  if (!speed.recorded_on && has_recorded_kernels(*trace)) {
    traits.blind_spot =
        "takes its kernels' times as recorded, so a faster GPU cannot help it. With 'recorded_on' it can";
  }
  return traits;
}

void ExecutionTraceWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  const auto& results = outcome.results<TracedResults>();
  const bool stepped = results.totals.steps > 0;
  std::int64_t nodes = 0;
  for (const int graph : trace->graph_of) nodes += std::ssize(trace->graphs[graph]);
  metrics.add("nodes", nodes, "The trace's operations, over all ranks.");
  metrics.add("rank_classes", results.classes, "How many sets of ranks in lockstep were simulated.");
  metrics.add("kernel_times", source_of_times(*this), "[Where they come from](models/execution-traces.md#computing).");
  metrics.add("steps", steps, "The steps asked for.");
  metrics.add("steps_done", results.steps_done, "Those finished since it last started.", Better::more);
  metrics.add("step_time_s", when(stepped, results.totals.step_time),
              "Until the last rank ends: the mean over finished steps.", Better::less, Compared{"Step"},
              Headline{1, "Step time"}, SweepRank{1});
  report_breakdown(metrics, when(stepped, results.totals.breakdown));
}

JobBlock ExecutionTraceWorkload::describe(const Figures& job) const {
  if (!known(job, "nodes")) return {};  // it never ran
  const bool stepped = known(job, "step_time_s");
  const std::string gist = stepped ? filled(job, "{step_time_s} a step") : "no step finished";
  return {.gist = gist,
          .lines = {{"Trace", filled(job, "{nodes:operation}; {steps_done} of {steps:step} done")},
                    {"Kernel times", shown(job, "kernel_times")},
                    {"Step time", stepped ? filled(job, "{step_time_s}: ") + shown_parts(job, "breakdown_s") : gist}},
          .uncertain = {{"step time", "step_time_s"}},
          .action = "runs its execution trace",
          .time_heading = "Step",
          .time_path = "step_time_s"};
}

// It is taken to err as training does where no measurement is near.
std::optional<Features> ExecutionTraceWorkload::features(const Outcome& outcome) const {
  const auto& results = outcome.results<TracedResults>();
  if (results.totals.step_time == Seconds{}) return std::nullopt;
  const auto share = [&](Part part) {
    return results.totals.breakdown[static_cast<std::size_t>(part)] / results.totals.step_time;
  };
  Features features{.verb = "runs", .figures = {"step_time"}};
  features.word("software", "execution trace", 4, Feature::Role::decisive, "an execution trace");
  add_gpu_features(features, results.hardware, speed.precision);
  add_link_features(features, results.hardware, share(Part::collective) + share(Part::pipeline));
  const bool scaled = speed.recorded_on && speed.recorded_on->name != results.hardware.gpu;
  features.unchecked(scaled && has_recorded_kernels(*trace), "scaling recorded times to another GPU",
                     share(Part::compute) / 2);
  return features;
}

void ExecutionTraceWorkload::report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                                              const Slowdown& slowdown) const {
  metrics.add("step_time_s", outcome.results<TracedResults>().totals.step_time * slowdown.times.front(), "");
  report_stretched(metrics, outcome, bill, slowdown.times.front());
}

Achievement ExecutionTraceWorkload::achieved(const Job& job, const Outcome& outcome) const {
  Achievement achievement = Workload::achieved(job, outcome);
  achievement.set_rate(outcome, static_cast<double>(steps) * outcome.progress, "steps/s");
  return achievement;
}

WorkloadPtr ExecutionTraceWorkload::on_faster_hosts(double time) const {
  auto faster = std::make_shared<ExecutionTraceWorkload>(*this);
  faster->speed.host_time *= time;
  return faster;
}

}  // namespace clustersim
