#include "workloads/kinds/collective.h"

#include "workloads/job/world.h"
#include "workloads/performance/collectives/communicator.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

class CollectiveRun : public Run {
 public:
  CollectiveRun(const Allocation& allocation, const CollectiveWorkload& workload)
      : allocation_(allocation), workload_(workload), totals_(workload.sizes.size()) {
    Communicator communicator(allocation.world.cluster, allocation.world.collectives, allocation.gpus);
    for (const Bytes size : workload.sizes) plans_.push_back(communicator.plan(workload.op, size, workload.algorithm));
    begin_size();
  }
  ~CollectiveRun() override { allocation_.world.events.cancel(next_size_); }

  Figures stop() override {
    totals_[current_] = stepper_->stop();
    // The size at which a job was cut short may have no result yet.
    const std::size_t last = current_ > 0 && totals_[current_].steps == 0 ? current_ - 1 : current_;
    Figures figures = figures_of_size(last);
    figures.insert(figures.begin(), {"op", name_of(workload_.op)});
    if (plans_.size() == 1) return figures;
    std::vector<Figures> sizes;
    sizes.reserve(plans_.size());
    for (std::size_t i = 0; i < plans_.size(); ++i) sizes.push_back(figures_of_size(i));
    figures.push_back({"sizes", std::move(sizes)});
    return figures;
  }

  double progress() const override {
    return (static_cast<double>(current_) + stepper_->progress()) / static_cast<double>(plans_.size());
  }

 private:
  void begin_size() {
    Program program;
    const Program::Id stream = program.stream(program.add_class(allocation_.gpus, 0), "compute");
    program.add_op(program.add_task({.activity = name_of(workload_.op),
                                     .part = Part::collective,
                                     .streams = {stream},
                                     .transfer = plans_[current_].transfer}));
    stepper_.reset();  // a job has one at a time
    stepper_ = std::make_unique<Stepper>(allocation_, std::move(program), workload_.repeat, [this] { end_size(); });
  }

  // The stepper that calls this can be replaced only from a later event.
  void end_size() {
    if (current_ + 1 == plans_.size()) {
      allocation_.finish();
      return;
    }
    next_size_ = allocation_.world.events.after({}, [this] {
      totals_[current_++] = stepper_->stop();
      begin_size();
    });
  }

  Figures figures_of_size(std::size_t i) const {
    const Bytes size = workload_.sizes[i];
    const Seconds time = totals_[i].step_time;
    const auto bandwidth = [&](double factor) {
      return time.value > 0 ? Figure::Value{(size * factor / time).value} : Figure::Value{};
    };
    return {
        {"size_bytes", size.value},
        {"completed", totals_[i].steps},
        {"time_s", totals_[i].steps > 0 ? Figure::Value{time.value} : Figure::Value{}},
        {"algorithm_bandwidth_bytes_per_s", bandwidth(1)},
        {"bus_bandwidth_bytes_per_s", bandwidth(bus_factor(workload_.op, static_cast<int>(allocation_.gpus.size())))},
        {"algorithm", plans_[i].algorithm},
        {"protocol", std::string(plans_[i].protocol)}};
  }

  const Allocation& allocation_;
  const CollectiveWorkload& workload_;
  std::vector<CollectivePlan> plans_;  // by size
  std::vector<StepTotals> totals_;     // by size
  std::size_t current_ = 0;
  std::unique_ptr<Stepper> stepper_;
  EventId next_size_;
};

}  // namespace

std::unique_ptr<Run> CollectiveWorkload::start(const Allocation& allocation) const {
  return std::make_unique<CollectiveRun>(allocation, *this);
}

}  // namespace clustersim
