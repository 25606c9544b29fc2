// What a cluster and its jobs cost, in money and energy, against cases worked on paper.

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

Simulated on_paper(const Sets& sets = {}) { return Simulated(example("cost-on-paper"), sets); }

Simulated held_for_an_hour(const std::string& server, int nodes = 1) {
  return Simulated(on_servers(server, nodes, fixed_job("job", 8, 3600)));
}

TEST_CASE("cost on paper") {
  const Simulated run = on_paper();
  CHECK(run.text("cost.currency") == "USD");
  CHECK(run["cost.capital"] == 660000);
  CHECK_THAT(run.sum_of_parts("cost.capital_parts"), within(660000));
  run.check_parts("cost.running_parts", 1,
                  {{"electricity", 22338}, {"maintenance", 33000}, {"racks", 12000}, {"staff", 0}, {"cloud", 0}});
  CHECK_THAT(run["cost.running_per_year"], within(67338));
  CHECK_THAT(run["cost.total"], within(929352));
  CHECK_THAT(run["cost.rent_total"], within(1261440));
  CHECK_THAT(run["cost.per_gpu_hour"], within(929352 / 420480.0));
  CHECK_THAT(run["cost.break_even_s"], within(660000.0 / (315360 - 67338) * 365 * 86400));
  CHECK_THAT(run["cost.break_even_utilization"], within(216570 / 399456.0));
  const double idle_hour = 216570 / 8760.0;
  const double computing_hour = 8 * 1.5 * 0.10;  // of a server
  CHECK_THAT(run["jobs.long.cost"], within(10 * (idle_hour / 2 + computing_hour)));
  CHECK_THAT(run["cost.idle"], within(5 * idle_hour / 2));
  CHECK_THAT(run["cost.run"], within(929352 * 10 / (4 * 8760.0)));
}

TEST_CASE("a job pays for a GPU-hour at the site's utilization") {
  for (const double use : {0.25, 0.75, 1.0}) {
    CAPTURE(use);
    const Simulated run = on_paper({fmt::format("site.utilization={}", use)});
    CHECK_THAT(run["jobs.long.cost"], within(80 * run["cost.per_gpu_hour"]));
    // The run holds 75% of its GPU time.
    CHECK_THAT(run["cost.idle"], WithinAbs(160 * (use - 0.75) * run["cost.per_gpu_hour"], 1e-6));
  }
}

TEST_CASE("a token costs the same beside idle nodes and other jobs, but for its share of a network") {
  const std::string text = on_servers("dgx-h200", 1, llama_chat);
  const Simulated alone(text);
  const double cost = alone["jobs.chat.cost_per_million_tokens"];
  CHECK_THAT(Simulated(text + fixed_job("other", 7, 3600))["jobs.chat.cost_per_million_tokens"], within(cost));
  const Simulated four(text, {"cluster.nodes.all.count=4"});
  CHECK_THAT(four["jobs.chat.cost_per_million_tokens"], within(cost, 0.07));
  CHECK(four["cost.idle"] > 4 * alone["cost.idle"]);
}

TEST_CASE("a job that ends in the warm-up costs what it would without one") {
  const std::string text = dgx_h100s(2, llama_training + fixed_job("later", 1, 1800));
  CHECK_THAT(Simulated(text, {"simulation.warm_up=10 min"})["jobs.train.cost"],
             within(Simulated(text)["jobs.train.cost"]));
}

TEST_CASE("the time before the first job prices nothing") {
  const Simulated now(dgx_h100s(1, fixed_job("job", 8, 3600)));
  const Simulated later(dgx_h100s(1, fixed_job("job", 8, 3600, 86400)));
  for (const std::string path : {"jobs.job.cost", "cost.per_gpu_hour", "cost.utilization", "cost.total"}) {
    CAPTURE(path);
    CHECK_THAT(later[path], within(now[path]));
  }
  CHECK(now["cost.idle"] == 0);
  CHECK_THAT(later["cost.idle"], within(24 * now["cost.run"]));
}

TEST_CASE("owning equals renting at each break-even") {
  const Simulated run = on_paper();
  for (const std::string& set : {fmt::format("site.utilization={}", run["cost.break_even_utilization"]),
                                 fmt::format("site.life={} s", run["cost.break_even_s"])}) {
    const Simulated even = on_paper({set});
    CHECK_THAT(even["cost.total"], within(even["cost.rent_total"]));
  }
  CHECK(on_paper({"site.utilization=10%"}).is_null("cost.break_even_s"));
}

TEST_CASE("a facility is bought but not maintained") {
  const Simulated run = on_paper({"site.facility=40000 USD", "site.staff=1000 USD/year"});
  CHECK_THAT(run["cost.capital"], within(700000));
  CHECK_THAT(run["cost.running_per_year"], within(68338));
}

TEST_CASE("the warm-up is left out of the rates") {
  const Simulated run = on_paper({"simulation.warm_up=5 h"});
  CHECK_THAT(run["cost.utilization"], within(0.5));
  CHECK_THAT(run["cost.running_parts.electricity"], within(13 * 1.5 * 876));
}

TEST_CASE("jobs and idle time account for all energy") {
  const std::string small_jobs = llama_chat + R"(
  many: {kind: stream, count: 30, time_limit: 8 s, arrival: {kind: poisson, rate: 2 /s},
         mix: {small: {weight: 1, job: {kind: fixed, gpus: 4, duration: {exponential: 5 s}}}}}
)";
  const auto adds_up = [&](const Sets& sets, bool whole_gpus = true) {
    CAPTURE(sets);
    Tables trace;
    const Simulated run(dgx_h100s(3, small_jobs + (whole_gpus ? llama_training : "")), sets, trace);
    const double energy = run["cluster.energy_j"];
    const double used = sum(run.of_jobs("energy_j"));
    CHECK(used > 0);
    CHECK_THAT(used + run["cluster.idle_energy_j"], within(energy, 1e-9));
    CHECK_THAT(sum(trace["jobs/energy_j"]), within(used));
    CHECK_THAT(sum(trace["gpus/energy_j"]) + run["cluster.network_power_w"] * run.makespan.value, within(energy));
    const Numbers& watts = trace["series/power/power_w"];
    double integral = 0;
    for (std::size_t bin = 0; bin < watts.size(); ++bin) {
      integral += watts[bin] * (trace["series/power/end_s"][bin] - trace["series/power/start_s"][bin]);
      CHECK_THAT(trace["series/power/facility_power_w"][bin], within(1.5 * watts[bin]));
    }
    CHECK_THAT(integral, within(energy));
  };
  adds_up({});
  adds_up({"cluster.nodes.all.mig=[3g.40gb, 2g.20gb]"}, false);
  adds_up({"cluster.nodes.all.time_slices=2"}, false);
  adds_up({"simulation={until: 3 s, warm_up: 1 s}"});
  adds_up({"failures={restart: 1 s, events: [{at: 2 s, node: 0, repair: 5 s}]}"});
  adds_up({"cloud.burst_after=0 s"});
}

TEST_CASE("energy and cost are divided among the tokens") {
  for (const Sets& pauses : {Sets{}, Sets{"jobs.train.checkpoint={interval: 5 s, to: local}"}}) {
    const Simulated run(dgx_h100s(2, llama_training + llama_chat), pauses);
    const auto divided = [&](const std::string& job, double tokens) {
      CAPTURE(pauses, job);
      CHECK_THAT(run[job + ".energy_per_token_j"], within(run[job + ".energy_j"] / tokens));
      CHECK_THAT(run[job + ".cost_per_million_tokens"], within(run[job + ".cost"] / tokens * 1e6));
    };
    divided("jobs.train", 4096 * 8 * 50);
    divided("jobs.chat", 20 * 50);
  }
}

TEST_CASE("a job pays for its own servers") {
  const Simulated run =
      on_paper({"cluster.nodes.cheap={server: {base: dgx-h100, price: 100000 USD, idle_power: 2 kW, peak_power: 10 "
                "kW}, count: 1}",
                "jobs.short.placement.group=cheap"});
  CHECK_THAT(run["jobs.long.cost"] / 10 - run["jobs.short.cost"] / 5, within(200000 * (1 / 4.0 + 0.05) / 8760));
}

TEST_CASE("a part of a GPU pays that part") {
  const auto cost = [](const Sets& sets) {
    return Simulated(dgx_h100s(1, fixed_job("job", 1, 3600)), sets)["jobs.job.cost"];
  };
  CHECK_THAT(cost({"jobs.job.gpu_fraction=0.25"}), within(cost({}) / 4));
  CHECK_THAT(cost({"cluster.nodes.all.time_slices=2"}), within(cost({}) / 2));
  CHECK_THAT(cost({"cluster.nodes.all.mig=[3g.40gb]"}), within(cost({}) * 3 / 7));
}

TEST_CASE("a server's price follows its parts") {
  const auto capital = [](const std::string& keys) {
    return held_for_an_hour("{base: dgx-h100, " + keys + "}")["cost.capital"];
  };
  CHECK_THAT(capital(""), within(8 * 30000 + 32010));
  CHECK_THAT(capital("gpu: h200-sxm") - capital(""), within(8 * 2000));
  CHECK_THAT(capital("") - capital("nics: {count: 1}"), within(7 * 1363.5));
}

TEST_CASE("the network is priced from its parts, failed ones too") {
  const Sets fat_tree{"cluster.nodes.compute.count=32", "cluster.fabric={kind: fat-tree, switch: quantum-2}"};
  for (const Sets& more : {Sets{}, Sets{"cluster.degraded_links=[{from: leaf0, to: spine0}]"}}) {
    const Simulated run = on_paper(fat_tree + more);
    CHECK_THAT(run["cost.capital_parts.switches"], within((8 + 4) * 36000));
    CHECK_THAT(run["cost.capital_parts.cables"], within(2 * 256 * 1240));
  }
}

TEST_CASE("an energy or a cost that is not known is null") {
  const Simulated run = held_for_an_hour(
      "{gpu: {memory: 80 GB, memory_bandwidth: 1 TB/s, flops: {bf16: 100 TFLOP/s}}, gpus: 8, interconnect: pcie}");
  for (const std::string path : {"cluster.energy_j", "jobs.job.energy_j", "jobs.job.cost", "cost.capital", "cost.total",
                                 "cost.per_gpu_hour", "cost.break_even_s"}) {
    CAPTURE(path);
    CHECK(run.is_null(path));
  }
  CHECK(run.get<std::vector<std::string>>("cost.unpriced") ==
        std::vector<std::string>{"cluster.nodes.all.server.price"});
}

TEST_CASE("no dollars enter another currency") {
  const std::string server = "{base: dgx-h100, price: 250000 EUR}";
  const Simulated run = held_for_an_hour(server);
  CHECK(run.text("cost.currency") == "EUR");
  CHECK(run["cost.capital"] == 250000);
  CHECK(run.is_null("cost.total"));
  CHECK(run.is_null("cost.rent_total"));
  CHECK(run.get<std::vector<std::string>>("cost.unpriced") == std::vector<std::string>{"site.electricity"});
  CHECK(held_for_an_hour(server, 2).is_null("cost.capital"));
}

}  // namespace
}  // namespace clustersim
