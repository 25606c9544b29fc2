// The examples of docs/architecture.md, which must stay the same as these.

#include <clustersim/extend.h>
#include <unistd.h>

#include <filesystem>

#include "analysis/results/json.h"
#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"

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

// It takes as long as a burn-in, but the CPUs set its pace.
struct Render : BurnIn {
  static constexpr double frames = 600;

  void report(Metrics& metrics, const Outcome& outcome) const override {
    metrics.add("frame_time_s", outcome.held.seconds() / (frames * outcome.progress), "The mean time of a frame.",
                Better::less, Compared{"Frame"}, Headline{1, "Time of a frame"});
  }

  Achievement achieved(const Job& job, const Outcome& outcome) const override {
    Achievement achievement = Workload::achieved(job, outcome);
    achievement.set_rate(outcome, frames * outcome.progress, "frames/s");
    return achievement;
  }

  WorkloadPtr on_faster_hosts(double time) const override {
    auto faster = std::make_shared<Render>(*this);
    faster->duration *= time;
    return faster;
  }
};

std::shared_ptr<const Registries> extended_registries() {
  const auto registries = std::make_shared<Registries>();
  registries->scheduling_policies.push_back({"first-fit", {schedule_first_fit}});
  registries->fabric_kinds.push_back({"line", {"Leaves in a line.", wire_line}});
  registries->job_kinds.push_back({"burn-in", kind_of<BurnIn, Workload>("Tests a server.")});
  registries->job_kinds.push_back({"render", kind_of<Render, Workload>("Renders 600 frames.")});
  return registries;
}

LoadedScenario load_extended(const std::string& text, const std::vector<std::string>& sets = {}) {
  return ScenarioSource::from_text(text, "extended.yaml", extended_registries()).load({sets});
}

Figures jobs_with_extensions(const std::string& text) { return simulate(load_extended(text).scenario).jobs; }

// On one server the second waits for the first. Owning a server costs 1 USD a second.
const std::string two_own_jobs = R"(
cluster: {nodes: {all: {server: {base: dgx-h100, price: 86400 USD}, count: 1}}}
site: {life: 1 d, maintenance: 0, electricity: 0 USD/kWh}
jobs:
  first: {kind: burn-in, duration: 10 s}
  second: {kind: render, duration: 30 s}
)";

void ignore_progress(double /*done*/) {}

double gain_from(const Figures& study, std::string_view resource) {
  for (const Figures& row : list_at(study, "upgrades")) {
    if (shown(row, "resource") == resource) return number_at(row, "gain");
  }
  return not_known;
}

// The jobs of a run, as the page of its report gets them.
Figures reported_jobs(const LoadedScenario& loaded, const Registry<JobKind>& kinds) {
  const auto path = std::filesystem::temp_directory_path() / ("extension-" + std::to_string(getpid()) + ".h5");
  StagedFile file(path);
  run_to_summary(loaded, &file, {});
  Report report("", 1, kinds);
  report.add_trace(StoredFile(path), "");
  std::filesystem::remove(path);
  const std::string html = report.html();
  const std::size_t start = html.find('{', html.find(R"(id="data")"));
  const Figures data = parse_figures(html.substr(start, html.find("</script>", start) - start)).value();
  return figures_under(list_at(data, "files").at(0), "summary.jobs");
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

TEST_CASE("a program hands its registries to the studies") {
  const ScratchFolder folder;
  const std::string path = folder.write("queue.yaml", R"(
cluster: {nodes: {all: {server: dgx-h100, count: 2}}}
jobs:
  first: {kind: burn-in, duration: 10 s}
  wide: {kind: fixed, gpus: 16, duration: 1 s}
  passing: {kind: burn-in, duration: 4 s}
sweep: {grid: {scheduler.policy: [fifo, first-fit]}}
)");
  const Figures sweep = run_study({"sweep", path}, extended_registries());
  CHECK(std::get<double>(find_figure(list_at(sweep, "points").at(0), "makespan_s")->value) == 15);
  CHECK(std::get<double>(find_figure(list_at(sweep, "points").at(1), "makespan_s")->value) == 11);
  CHECK_THROWS_AS(run_study({"sweep", path}), InputError);
}

TEST_CASE("a program's own policy is named when it answers wrongly or throws") {
  const auto registries = std::make_shared<Registries>();
  const auto one_gpu = [](std::vector<Vacancy> vacancies, const PlacementShape& /*shape*/, RandomStream /*random*/) {
    vacancies.front().take = 1;
    return vacancies;
  };
  const auto stop_and_throw = [](JobQueue& queue) {
    queue.try_start(0, "all");
    queue.suspend(queue.running().at(0).id, Seconds{1});
    throw InputError("no more");
  };
  registries->placement_policies.push_back({"one-gpu", {one_gpu}});
  registries->scheduling_policies.push_back({"throwing", {stop_and_throw}});
  const ScenarioSource source = ScenarioSource::from_text(
      "{cluster: {nodes: {all: {server: dgx-h100, count: 1}}}, jobs: {a: {kind: fixed, gpus: 8, duration: 1 s}}}",
      "one.yaml", registries);
  CHECK_THROWS_WITH(simulate(source.load({{"jobs.a.placement.policy=one-gpu"}}).scenario),
                    "The placement policy 'one-gpu' gave job 'a' 1 GPU, and it needs 8. Set each vacancy's `take`, or "
                    "return none to make it wait.");
  CHECK_THROWS_WITH(simulate(source.load({{"scheduler.policy=throwing"}}).scenario),
                    "The scheduling policy 'throwing' failed: no more.");
}

TEST_CASE("a program's own fabric is routed") {
  // Two GPUs each send 25 GB to each of the two on the other side, over the one cable of 50 GB/s.
  const Figures jobs = jobs_with_extensions(R"(
cluster:
  nodes: {all: {server: {gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {count: 1, rate: 400 Gb/s}}, count: 4}}
  fabric: {kind: line, nodes_per_leaf: 2}
simulation: {calibration: none, memory_check: warn}
jobs:
  exchange: {kind: collective, op: all-to-all, size: 100 GB, gpus: 4}
)");
  CHECK_THAT(number_at(jobs, "exchange.time_s"), WithinRel(2.0, 1e-6));
}

TEST_CASE("a program's own kinds are charged for their GPU time") {
  const Figures jobs = jobs_with_extensions(two_own_jobs);
  CHECK_THAT(number_at(jobs, "first.cost"), WithinRel(10.0, 1e-9));
  CHECK_THAT(number_at(jobs, "second.cost"), WithinRel(30.0, 1e-9));
  CHECK(is_true(jobs, "first.passed"));
  CHECK(shown(jobs, "second.frame_time_s") == "50 ms");
}

TEST_CASE("a program's own kinds are compared") {
  const Figures study = compare({{"one.yaml", load_extended(two_own_jobs)},
                                 {"two.yaml", load_extended(two_own_jobs, {"cluster.nodes.all.count=2"})}},
                                "second", 1, ignore_progress);
  const Figures& one = figures_under(list_at(study, "designs").at(0), "comparison.jobs");
  const Figures& two = figures_under(list_at(study, "designs").at(1), "comparison.jobs");
  CHECK(shown(one, "first.performance_unit") == "jobs/s");
  CHECK(number_at(one, "first.performance.mean") == 1.0 / 10);
  CHECK(shown(one, "second.performance_unit") == "frames/s");
  CHECK(number_at(one, "second.performance.mean") == 600.0 / 40);
  CHECK(number_at(two, "second.performance.mean") == 600.0 / 30);
  CHECK(number_at(two, "second.wait_s.difference") == -10);
  CHECK(number_at(two, "second.frame_time_s.mean") == 30.0 / 600);
}

TEST_CASE("a program's own kinds are reported") {
  const Figures jobs = reported_jobs(load_extended(two_own_jobs), extended_registries()->job_kinds);
  const Figures& frame = list_at(jobs, "second.headlines").at(0);
  CHECK(shown(frame, "title") == "Time of a frame");
  CHECK(shown(frame, "text") == "50 ms");
  CHECK(shown(frame, "help") == "The mean time of a frame.");
  CHECK(number_at(frame, "better") == -1);
  CHECK(shown(jobs, "first.verdict.lines.passed") == "yes");
  CHECK(shown(jobs, "first.words.cost") == "10 USD");
}

TEST_CASE("a program that does not know a kind still reports its figures") {
  const Figures jobs = reported_jobs(load_extended(two_own_jobs), builtin_job_kinds());
  CHECK(shown(jobs, "second.verdict.lines.passed") == "yes");
  CHECK(shown(jobs, "second.verdict.lines.frame time s") == "0.05");
  CHECK(shown(jobs, "second.words.cost") == "30 USD");
}

TEST_CASE("a program's own kinds are explained") {
  const Scenario scenario = load_extended(two_own_jobs).scenario;
  const Figures second = explain(scenario, "second", {}, ignore_progress);
  CHECK(shown(second, "bottleneck") == "cpu");
  CHECK_THAT(gain_from(second, "cpu"), WithinRel(40.0 / 25 - 1, 1e-9));
  CHECK_THAT(gain_from(second, "queue"), WithinRel(40.0 / 30 - 1, 1e-9));
  CHECK(gain_from(second, "gpu_compute") == 0);
  CHECK(gain_from(explain(scenario, "first", {}, ignore_progress), "cpu") == 0);
}

}  // namespace clustersim
