// The examples of docs/architecture.md, which must stay the same as these.

#include "scenarios/keys/registries.h"
#include "scenarios/load.h"
#include "tests/support/catch.h"
#include "topology/wiring.h"
#include "workloads/job/world.h"

namespace clustersim {
namespace {

// Every job that fits starts, whoever is ahead of it.
void schedule_first_fit(JobQueue& queue) {
  for (std::size_t place = 0; queue.at(place) != nullptr; ++place) queue.try_start(place);
}

// Leaves in a line, with one cable from each to the next.
Wiring wire_line(const Fabric& fabric, std::span<const NodePorts> nodes) {
  Wiring wiring;
  const Leaves leaves = fill_leaves_by_node(wiring, fabric, nodes);
  for (std::size_t i = 1; i < leaves.switches.size(); ++i) {
    wiring.connect(leaves.switches[i - 1], leaves.switches[i], leaves.ports.up_rate);
  }
  return wiring;
}

struct BurnIn : Workload {
  Seconds duration;

  GpuRequest request() const override { return {.gpus = 8, .together = 8}; }
  std::unique_ptr<Run> start(const Allocation& allocation) const override;
};

void declare(Keys& keys, BurnIn& job) { keys.required("duration", job.duration, "How long it tests.").positive(); }

class BurnInRun : public Run {
 public:
  BurnInRun(const Allocation& allocation, Time length)
      : events_(allocation.world.events),
        end_(events_.now() + length),
        length_(length),
        event_(events_.at(end_, allocation.finish)) {}
  ~BurnInRun() override { events_.cancel(event_); }

  double progress() const override { return 1 - (end_ - events_.now()).seconds() / length_.seconds(); }
  Figures stop() override { return {{"passed", events_.now() == end_}}; }

 private:
  EventQueue& events_;
  Time end_, length_;
  EventId event_;
};

std::unique_ptr<Run> BurnIn::start(const Allocation& allocation) const {
  return std::make_unique<BurnInRun>(allocation, Time::nearest(duration));
}

Figures jobs_with_extensions(const std::string& text) {
  const auto registries = std::make_shared<Registries>();
  registries->scheduling_policies.push_back({"first-fit", {schedule_first_fit}});
  registries->fabric_kinds.push_back({"line", {"Leaves in a line.", wire_line}});
  registries->job_kinds.push_back({"burn-in", kind_of<BurnIn, Workload>("Tests a server.")});
  Recorder no_trace;
  return simulate(ScenarioSource::from_text(text, "extended.yaml", registries).load().scenario, no_trace).jobs;
}

}  // namespace

TEST_CASE("a program's own policy schedules its own kind of job") {
  const Figures jobs = jobs_with_extensions(R"(
cluster: {nodes: {all: {server: dgx-h100, count: 2}}}
scheduler: {policy: first-fit}
jobs:
  first: {kind: burn-in, duration: 10 s}
  wide: {kind: fixed, gpus: 16, duration: 1 s}
  passing: {kind: burn-in, duration: 40 s, time_limit: 30 s}
)");
  CHECK(number_at(jobs, "first.end_s") == 10);
  CHECK(number_at(jobs, "passing.start_s") == 0);
  CHECK(number_at(jobs, "passing.progress") == 0.75);
  CHECK(number_at(jobs, "wide.start_s") == 30);
}

TEST_CASE("a program's own fabric is routed") {
  // Two GPUs each send 25 GB to each of the two on the other side, over the one cable of 50 GB/s.
  const Figures jobs = jobs_with_extensions(R"(
cluster:
  nodes: {all: {server: {gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {count: 1, rate: 400 Gb/s}}, count: 4}}
  fabric: {kind: line, nodes_per_leaf: 2}
simulation: {calibration: none}
jobs:
  exchange: {kind: collective, op: all-to-all, size: 100 GB, gpus: 4}
)");
  CHECK_THAT(number_at(jobs, "exchange.time_s"), WithinRel(2.0, 1e-6));
}

}  // namespace clustersim
