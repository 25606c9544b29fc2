// Costs and trace tables against the summary, over seeded scenarios that mix features.

#include <algorithm>
#include <cmath>

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

// The job `own` has the group `apart` to itself. The others share the group `all`.
class MixedScenario {
 public:
  explicit MixedScenario(std::uint64_t seed) : random_(seed, "mixed scenario") {
    const std::string sharing = pick({"", "", "mig: [3g.40gb, 2g.20gb]", "time_slices: 2"});
    const std::string cap = pick({"", "", ", gpu: {power_cap: 400 W}"});
    alone = fmt::format(
        "seed: {}\ncluster:\n  nodes:\n    all: {{server: {{base: dgx-h100{}}}, count: 2, {}}}\n"
        "    apart: {{server: dgx-a100, count: 1}}\n  fabric: {{kind: single-switch}}\n",
        seed, cap, sharing);
    alone += "site: " + pick({"{}", "{utilization: 30%}", "{staff: 90000 USD/year, rack: {rent: 9000 USD/year}}"});
    alone += fmt::format("\njobs:\n  own: {{{}, priority: 9, placement: {{group: apart}}}}\n", job(true));
    crowded = alone + "  last: {kind: fixed, gpus: 1, duration: 40 s, placement: {group: all}}\n";
    for (int other = 0; other < 4; ++other) {
      crowded +=
          fmt::format("  j{}: {{{}, placement: {{group: all}}, ", other, other == 0 ? stream : job(sharing.empty()));
      crowded += pick({"", "submit: 1 s, priority: 1", "submit: 2 s", "time_limit: 1.5 s"}) + "}\n";
    }
    crowded += pick({"", "scheduler: {preemption: true, policy: easy-backfill}\n"});
    crowded += pick({"", "cloud: {burst_after: 1 s, startup: 0.5 s}\n"});
    crowded += pick({"", "failures: {restart: 1 s, events: [{at: 1.2 s, node: 0, repair: 4 s}]}\n"});
    until = {pick({"simulation.until=null", "simulation.until=3 s"})};
    warm_up = {pick({"simulation.warm_up=0 s", "simulation.warm_up=0.9 s"})};
  }

  std::string alone, crowded;
  Sets until, warm_up;

 private:
  static constexpr const char* stream =
      "kind: stream, count: 12, arrival: {kind: poisson, rate: 5 /s}, "
      "mix: {one: {job: {kind: fixed, gpus: {choice: {1: 1, 8: 1, 16: 1}}, duration: {exponential: 2 s}}}}";

  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_.between(0, std::ssize(choices) - 1)];
  }

  std::string job(bool on_whole_gpus) {
    const std::string model = "model: {layers: 4, hidden: 1024, heads: 8, vocab: 8000}";
    return pick({"kind: fixed, gpus: 1, gpu_fraction: 0.3, duration: 4 s",
                 "kind: fixed, gpus: 8, duration: 5 s, checkpoint: {interval: 1 s, overhead: 0.1 s}",
                 "kind: serving, " + model +
                     ", replicas: 2, requests: {count: 10, arrival: {kind: poisson, rate: 3 /s}, "
                     "input_tokens: 200, output_tokens: 8}",
                 "kind: training, " + model +
                     ", seq_len: 1024, global_batch: 32, micro_batch: 4, steps: 120, "
                     "checkpoint: {interval: 0.5 s, size: 0, overhead: 0.1 s}, gpus: " +
                     (on_whole_gpus ? "4" : "1")});
  }

  RandomStream random_;
};

// Within rounding of a sum whose parts may be 0.
auto the_same_as(double expected) { return WithinAbs(expected, 1e-6 * std::abs(expected) + 1e-9); }

double integral_of(const Tables& trace, const std::string& table, const std::string& column) {
  double total = 0;
  for (std::size_t row = 0; row < trace[table + "/start_s"].size(); ++row) {
    const double width = trace[table + "/end_s"][row] - trace[table + "/start_s"][row];
    total += width * trace[fmt::format("{}/{}", table, column)][row];
  }
  return total;
}

void check_named_job(const Simulated& run, const Tables& trace, std::size_t row) {
  const std::string job = "jobs." + trace.name("job", trace["jobs/name"][row]) + ".";
  CAPTURE(job);
  for (const std::string column : {"submit_s", "start_s", "end_s", "wait_s", "progress", "goodput", "energy_j", "cost",
                                   "interruptions.lost_s", "interruptions.requeued_s", "interruptions.failures"}) {
    CAPTURE(column);
    if (!known(run.jobs, job.substr(5) + column)) continue;
    CHECK_THAT(trace["jobs/" + column.substr(column.find('.') + 1)][row], the_same_as(run[job + column]));
  }
}

void check_jobs_table(const Simulated& run, const Tables& trace, double warm_up) {
  Numbers waits, stream_waits;
  for (std::size_t row = 0; row < trace["jobs/job"].size(); ++row) {
    if (trace["jobs/gpus"][row] == 0) continue;
    const bool named = trace["jobs/parent"][row] < 0;
    if (named) check_named_job(run, trace, row);
    if (!(trace["jobs/submit_s"][row] >= warm_up)) continue;
    waits.push_back(trace["jobs/wait_s"][row]);
    if (!named) stream_waits.push_back(waits.back());
  }
  CHECK_THAT(sum(waits), the_same_as(number_or_zero(run.cluster, "queue.wait_s.mean") * run["cluster.queue.jobs"]));
  CHECK_THAT(sum(stream_waits),
             the_same_as(number_or_zero(run.jobs, "j0.job_wait_s.mean") * static_cast<double>(stream_waits.size())));
  CHECK_THAT(sum(trace["jobs/cost"]), the_same_as(sum(run.of_jobs("cost"))));
  CHECK_THAT(sum(trace["jobs/cloud_bill"]), the_same_as(number_or_zero(run.cloud, "bill")));
  CHECK_THAT(sum(trace["jobs/energy_j"]) + run["cluster.idle_energy_j"], the_same_as(run["cluster.energy_j"]));
}

void check_interruptions_table(const Simulated& run, const Tables& trace) {
  const Numbers& starts = trace["interruptions/start_s"];
  double requeued = 0;
  for (std::size_t row = 0; row < starts.size(); ++row) {
    requeued += std::fmin(trace["interruptions/end_s"][row], run.makespan.value) - starts[row];
  }
  CHECK_THAT(requeued, the_same_as(sum(trace["jobs/requeued_s"])));
  CHECK(static_cast<double>(starts.size()) == sum(trace["jobs/failures"]) + sum(trace["jobs/preemptions"]));
}

// The summary's shares leave out a warm-up, and the tables do not.
void check_shares(const Simulated& run, const Tables& trace) {
  const double time = run.makespan.value;
  CHECK_THAT(sum(trace["jobs/gpu_time_s"]), the_same_as(run["cluster.allocation"] * run["cluster.gpus"] * time));
  CHECK_THAT(integral_of(trace, "series/utilization", "allocation"), the_same_as(run["cluster.allocation"] * time));
  CHECK_THAT(integral_of(trace, "series/queue", "jobs"), the_same_as(run["cluster.queue.mean_length"] * time));
  for (const Figure& part : run.get<Figures>("cluster.gpu_time")) {
    CHECK_THAT(integral_of(trace, "series/gpu_time", part.key),
               the_same_as(run["cluster.gpu_time." + part.key] * time));
  }
}

}  // namespace

TEST_CASE("jobs' costs and the idle cost add up to the run's, and tables to the summary") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const MixedScenario mixed(seed);
    CAPTURE(mixed.crowded, mixed.until, mixed.warm_up);
    Tables trace;
    const Simulated run(mixed.crowded, mixed.until + mixed.warm_up, trace);
    const double time = run.makespan.value;
    const double warm_up = load_yaml(mixed.crowded, mixed.warm_up).scenario.simulation.warm_up.value;
    CHECK_THAT(sum(run.of_jobs("cost")) + run["cost.idle"], the_same_as(run["cost.run"]));
    CHECK_THAT(run["cost.run"], the_same_as(run["cost.total"] * time / run["cost.life_s"]));
    CHECK_THAT(sum(trace["gpus/energy_j"]) + run["cluster.network_power_w"] * time,
               the_same_as(run["cluster.energy_j"]));
    CHECK_THAT(integral_of(trace, "series/power", "power_w"), the_same_as(run["cluster.energy_j"]));
    check_jobs_table(run, trace, warm_up);
    check_interruptions_table(run, trace);
    if (warm_up == 0) check_shares(run, trace);
  }
}

TEST_CASE("the idle cost is that of the GPU time that no job held") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const MixedScenario mixed(seed);
    CAPTURE(mixed.crowded, mixed.until);
    // With like servers, every GPU costs the same to own.
    const Simulated run(mixed.crowded,
                        mixed.until + Sets{"cluster.nodes.apart.server=dgx-h100", "site.utilization=null"});
    const double electricity = run["cluster.idle_power_w"] * run["site.pue"] * 8.76 * 0.10;
    const double idle_year = run["cost.capital"] / 5 + electricity + run["cost.running_parts.maintenance"] +
                             run["cost.running_parts.racks"] + run["cost.running_parts.staff"];
    CHECK_THAT(run["cost.idle"], the_same_as(idle_year * (run.makespan / one_year) * (1 - run["cluster.allocation"])));
  }
}

TEST_CASE("a job's cost does not move with other jobs, a warm-up or idle nodes") {
  // What the nodes share is divided among more of them, so here it is all but free.
  const Sets nothing_shared{"site.staff=0 USD/year", "site.rack.rent=0 USD/year",
                            "cluster.fabric.switch={price: 0.001 USD, power: 0.0001 W}",
                            "cluster.fabric.cable={price: 0.0001 USD, power: 0 W}"};
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const MixedScenario mixed(seed);
    CAPTURE(mixed.crowded);
    const double cost = Simulated(mixed.alone)["jobs.own.cost"];
    CHECK_THAT(Simulated(mixed.crowded)["jobs.own.cost"], within(cost));
    CHECK_THAT(Simulated(mixed.crowded, {"simulation.warm_up=20 s"})["jobs.own.cost"], within(cost));
    const Sets more_nodes{"cluster.nodes.all.count=4", "cluster.nodes.apart.count=3"};
    CHECK_THAT(Simulated(mixed.alone, nothing_shared + more_nodes)["jobs.own.cost"],
               within(Simulated(mixed.alone, nothing_shared)["jobs.own.cost"]));
  }
}

}  // namespace clustersim
