#include "workloads/kinds/collective.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "workloads/job/slowdown.h"
#include "workloads/job/world.h"
#include "workloads/performance/collectives/communicator.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

struct TimedSize {
  Bytes size;
  CollectivePlan plan;
  StepTotals totals;

  std::optional<Bandwidth> bandwidth(double factor) const {
    return when(totals.step_time > Seconds{}, size * factor / totals.step_time);
  }
};

struct CollectiveResults {
  std::vector<TimedSize> sizes;
  TimedSize last;  // of those that ran
  HeldHardware hardware;
  bool fits = true;
};

// The least that a GPU needs. Most operations can work in place, but an exchange cannot receive into what it sends.
Bytes buffers_of(const CollectiveWorkload& job) {
  const bool exchanges = job.op == CollectiveOp::all_to_all || job.op == CollectiveOp::send_recv;
  return std::ranges::max(job.sizes) * (exchanges ? 2 : 1);
}

// A collective is one kernel on each rank, and all keep to the slowest.
Transfer held_back(Transfer transfer, const Allocation& allocation, std::span<const SlowGpu> slow_gpus) {
  double slowdown = 1;
  for (const SlowGpu& slow : slow_gpus) {
    if (std::ranges::count(allocation.gpus, slow.gpu) > 0) slowdown = std::max(slowdown, slow.slowdown);
  }
  if (slowdown == 1) return transfer;
  const Bandwidth alone = std::min(transfer.limit, rate_alone(*transfer.demand, allocation.world.cluster.capacities()));
  return {transfer.demand, transfer.bytes, transfer.latency * slowdown, alone / slowdown};
}

class CollectiveRun : public Run {
 public:
  CollectiveRun(const Allocation& allocation, const CollectiveWorkload& workload)
      : allocation_(allocation), workload_(workload) {
    Communicator communicator(allocation.world.cluster, allocation.world.collectives, allocation.gpus);
    check_slow_gpus(allocation, workload.slow_gpus);
    for (const Bytes size : workload.sizes)
      sizes_.push_back({size, communicator.plan(workload.op, size, workload.algorithm)});
    warn_of_poor_choice(communicator);
    begin_size();
  }
  ~CollectiveRun() override { allocation_.world.events.cancel(next_size_); }

  Figures stop() override {
    sizes_[current_].totals = stepper_->stop();
    // The size at which a job was cut short may have no result yet.
    const std::size_t last = current_ > 0 && sizes_[current_].totals.steps == 0 ? current_ - 1 : current_;
    auto& results = allocation_.results<CollectiveResults>();
    // An earlier Run's results are kept until this one has any.
    if (sizes_[last].totals.steps > 0 || results.last.totals.steps == 0) {
      results = {sizes_, sizes_[last], held_hardware(allocation_.world.cluster, allocation_.gpus)};
    }
    const World& world = allocation_.world;
    results.fits = std::ranges::all_of(allocation_.gpus, [&, buffers = buffers_of(workload_)](GpuId gpu) {
      return buffers <= world.settings.usable(world.cluster.gpu(gpu).memory);
    });
    return {};
  }

  double progress() const override {
    return (static_cast<double>(current_) + stepper_->progress()) / static_cast<double>(sizes_.size());
  }

 private:
  // Of the size that loses most by the library's choice.
  void warn_of_poor_choice(Communicator& communicator) const {
    if (!allocation_.world.collectives.tuned || workload_.algorithm != "auto") return;
    const auto capacities = allocation_.world.cluster.capacities();
    double worst = 1.1;
    std::string warning;
    for (const auto& [size, chosen, totals] : sizes_) {
      const CollectivePlan best = communicator.fastest(workload_.op, size);
      const Seconds taken = time_alone(chosen.transfer, capacities);
      const Seconds least = time_alone(best.transfer, capacities);
      if (best.algorithm == chosen.algorithm || taken <= least * worst) continue;
      worst = taken / least;
      warning = fmt::format(
          "NCCL chooses by the servers' nominal links alone, and so picks {} for {}, which takes {} here. "
          "With 'algorithm: {}' (NCCL_ALGO) it would take {}.",
          chosen.algorithm, human(size), human(taken), best.algorithm, human(least));
    }
    if (!warning.empty()) allocation_.world.warn(allocation_.job, std::move(warning), Severity::note);
  }

  void begin_size() {
    Program program;
    const Program::Id stream = program.stream(program.add_class(allocation_.gpus, 0), "compute");
    program.add_op(
        program.add_task({.activity = name_of(workload_.op),
                          .part = Part::collective,
                          .streams = {stream},
                          .transfer = held_back(sizes_[current_].plan.transfer, allocation_, workload_.slow_gpus)}));
    stepper_.emplace(allocation_, std::move(program)).run_to(workload_.repeat, [this] { end_size(); });
  }

  // The stepper that calls this can be replaced only from a later event.
  void end_size() {
    if (current_ + 1 == sizes_.size()) {
      allocation_.finish();
      return;
    }
    next_size_ = allocation_.world.events.after({}, [this] {
      sizes_[current_++].totals = stepper_->stop();
      begin_size();
    });
  }

  const Allocation& allocation_;
  const CollectiveWorkload& workload_;
  std::vector<TimedSize> sizes_;
  std::size_t current_ = 0;
  std::optional<Stepper> stepper_;
  EventId next_size_;
};

// In nccl-tests' own units and columns, so that the two can be laid side by side.
std::vector<JobBlock::Line> table_of_sizes(const std::vector<Figures>& sizes) {
  const auto row = [](const std::string& size, const std::string& time, const std::string& algbw,
                      const std::string& busbw, const std::string& algorithm) {
    return JobBlock::Line{fmt::format("{:>12}", size),
                          fmt::format("{:>12}{:>14}{:>14}  {}", time, algbw, busbw, algorithm)};
  };
  std::vector<JobBlock::Line> lines{row("size (B)", "time (us)", "algbw (GB/s)", "busbw (GB/s)", "algorithm")};
  for (const Figures& size : sizes) {
    const auto in = [&](std::string_view key, double unit) {
      return known(size, key) ? fmt::format("{:.2f}", number_at(size, key) / unit) : "-";
    };
    lines.push_back(row(fmt::format("{:.0f}", number_at(size, "size_bytes")), in("time_s", 1e-6),
                        in("algorithm_bandwidth_bytes_per_s", 1e9), in("bus_bandwidth_bytes_per_s", 1e9),
                        filled(size, "{algorithm} ({protocol})")));
  }
  return lines;
}

}  // namespace

std::optional<MemoryShortfall> CollectiveWorkload::memory_shortfall(const Gpu& /*gpu*/, Bytes usable,
                                                                    int /*pool*/) const {
  const Bytes buffers = buffers_of(*this);
  if (buffers <= usable) return std::nullopt;
  return MemoryShortfall{
      fmt::format("The {} does not fit: its buffers take {} on each GPU, which is {} more than the {} it can use. "
                  "Lower 'size', and move the rest with 'repeat'.",
                  name_of(op), human(buffers), human(buffers - usable), human(usable))};
}

std::unique_ptr<Run> CollectiveWorkload::start(const Allocation& allocation) const {
  return std::make_unique<CollectiveRun>(allocation, *this);
}

void CollectiveWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  const auto report_size = [&](const TimedSize& timed) {
    metrics.add("size_bytes", timed.size, "As nccl-tests defines it.");
    metrics.add("completed", timed.totals.steps, "How many operations ended.");
    metrics.add("time_s", when(timed.totals.steps > 0, timed.totals.step_time), "The mean time of one.", Better::less,
                Compared{"Operation"}, Headline{1, "Time of one operation"}, SweepRank{4});
    metrics.add("algorithm_bandwidth_bytes_per_s", timed.bandwidth(1), "`size_bytes` over `time_s`.", Better::more);
    metrics.add("bus_bandwidth_bytes_per_s", timed.bandwidth(bus_factor(op, gpus)),
                "That times [the operation's factor](models/network.md#traffic), as in nccl-tests. Trees, NVLS and "
                "SHARP can exceed the wire's rate.",
                Better::more, Headline{2, "Bus bandwidth"}, SweepRank{10});
    metrics.add("algorithm", timed.plan.algorithm, "What ran.");
    metrics.add("protocol", timed.plan.protocol, "`ll`, `ll128` or `simple`.");
  };
  const auto& results = outcome.results<CollectiveResults>();
  metrics.add("op", name_of(op), "The operation.");
  report_size(results.last);
  metrics.add("fits", results.fits, "Whether its buffers fit in GPU memory.",
              Fault{false, "does not fit in GPU memory", "does not fit"});
  if (metrics.gives(sizes.size() > 1)) {
    metrics.rows("sizes", "Each of several sizes. The job's own figures are those of the last that ran.", results.sizes,
                 report_size);
  }
}

JobBlock CollectiveWorkload::describe(const Figures& job) const {
  JobBlock block{.gist = filled(job, "{time_s} each, bus {bus_bandwidth_bytes_per_s}"),
                 .uncertain = {{known(job, "sizes") ? "time of the last size" : "time", "time_s"}},
                 .action = filled(job, "runs {op}"),
                 .time_heading = "Operation",
                 .time_path = "time_s"};
  const JobBlock::Line memory{"Memory", shown(job, "fits") == "no" ? "DOES NOT FIT" : ""};
  if (const std::vector<Figures>& sizes = list_at(job, "sizes"); !sizes.empty()) {
    block.lines = table_of_sizes(sizes);
    block.lines.insert(block.lines.begin(), {{"Operation", shown(job, "op")}, memory});
    return block;
  }
  const auto completed = static_cast<std::int64_t>(number_at(job, "completed"));
  block.lines = {
      {"Operation", filled(job, "{op} of {size_bytes}")},
      memory,
      {"Algorithm", filled(job, "{algorithm} ({protocol})")},
      {"Time", shown(job, "time_s") + (completed > 1 ? ", the mean of " + whole(completed) : "")},
      {"Bandwidth", filled(job, "bus {bus_bandwidth_bytes_per_s}, algorithm {algorithm_bandwidth_bytes_per_s}")}};
  return block;
}

std::optional<Features> CollectiveWorkload::features(const Outcome& outcome) const {
  using Role = Feature::Role;
  const auto& [all_sizes, last, hardware, fits] = outcome.results<CollectiveResults>();
  if (last.totals.steps == 0 || last.totals.step_time == Seconds{}) return std::nullopt;
  Features features{.verb = "runs", .figures = {last.size < Bytes{64 << 20} ? "small" : "large"}};
  features.word("op", name_of(op), 0.5, Role::major, std::string(name_of(op)));
  features.word("algorithm", last.plan.algorithm, 0.3, Role::major, "by " + last.plan.algorithm);
  add_maker_feature(features, hardware);
  features.word("architecture", hardware.architecture, 0.3);
  features.word("gpu", hardware.gpu, 0);  // only the user's own measurements must share it
  add_link_features(features, hardware, 1);
  features.amount("bytes", last.size.value, 0.1);
  return features;
}

void CollectiveWorkload::report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                                          const Slowdown& slowdown) const {
  const double times = slowdown.times.front();
  TimedSize timed = outcome.results<CollectiveResults>().last;
  timed.totals.step_time *= times;
  metrics.add("time_s", timed.totals.step_time, "");
  metrics.add("algorithm_bandwidth_bytes_per_s", timed.bandwidth(1), "");
  metrics.add("bus_bandwidth_bytes_per_s", timed.bandwidth(bus_factor(op, gpus)), "");
  report_stretched(metrics, outcome, bill, times);
}

JobTraits CollectiveWorkload::traits() const {
  return {.work = fmt::format("{} {} {}", static_cast<int>(op), std::reduce(sizes.begin(), sizes.end()).value, repeat)};
}

Achievement CollectiveWorkload::achieved(const Job& job, const Outcome& outcome) const {
  Achievement achievement = Workload::achieved(job, outcome);
  const TimedSize& last = outcome.results<CollectiveResults>().last;
  if (const std::optional<Bandwidth> bus = last.bandwidth(bus_factor(op, gpus))) {
    achievement.rate = bus->value;
    achievement.unit = "B/s";
  }
  return achievement;
}

}  // namespace clustersim
