// Failures and restarts, against cases worked on paper and Daly's model.

#include <algorithm>
#include <cmath>

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

constexpr const char* holding =
    "{kind: fixed, gpus: 16, duration: 1000 s, checkpoint: {interval: 100 s, overhead: 10 s}}";

// One job, named `a`.
Simulated failing(int nodes, const std::string& job, const std::string& failures, const Sets& sets = {}) {
  return Simulated(dgx_h100s(nodes, "  a: " + job) + "failures: " + failures, sets);
}

double gpu_seconds(const Simulated& run, const std::string& part) {
  return run["cluster.gpu_time." + part] * run["cluster.gpus"] * run.makespan.value;
}

TEST_CASE("a failure on paper") {
  // Saved at 220 s, hit at 325 s while saving again, repaired at 525 s, and at work from 555 s with 800 s left.
  for (const auto& [what, down] : {std::pair{"gpu: 3", 1}, {"node: 1", 8}, {"link: {from: node0/nic2}", 1}}) {
    const std::string part = what;
    CAPTURE(part);
    const Simulated run = failing(2, holding, "{restart: 30 s, events: [{at: 325 s, repair: 200 s, " + part + "}]}");
    CHECK(run["jobs.a.end_s"] == 555 + 800 + 70);
    CHECK(run.get<Figures>("jobs.a.interruptions").size() == 5);
    CHECK(run["jobs.a.interruptions.failures"] == 1);
    CHECK(run["jobs.a.interruptions.preemptions"] == 0);
    CHECK(run["jobs.a.interruptions.lost_s"] == 135);
    CHECK(run["jobs.a.interruptions.requeued_s"] == 200);
    CHECK(run.is_null("jobs.a.interruptions.mtbf_s"));
    CHECK_THAT(run["jobs.a.goodput"], within(1000 / 1425.0));
    run.check_parts("cluster.gpu_time", run["cluster.gpus"] * run.makespan.value,
                    {{"computing", 16000},
                     {"checkpoint", 16 * 90},
                     {"lost_to_failure", 16 * 135},
                     {"down", down * 200},
                     {"idle_with_jobs_waiting", (16 - down) * 200}});
  }
}

TEST_CASE("a spare saves the wait for a repair") {
  const Simulated run = failing(2, holding, "{restart: 30 s, spares: 1, events: [{at: 325 s, node: 0}]}",
                                {"cluster.nodes.all.count=auto"});
  CHECK(run["cluster.nodes"] == 3);
  CHECK(run["jobs.a.end_s"] == 355 + 870);
  CHECK_THAT(gpu_seconds(run, "spare"), within(8 * 325));
}

TEST_CASE("a job that ends as its GPU fails is complete") {
  CHECK(failing(2, holding, "{events: [{at: 1090 s, gpu: 0}]}").text("jobs.a.status") == "completed");
}

TEST_CASE("a job without working GPUs is reported") {
  const Simulated run = failing(2, holding, "{events: [{at: 250 s, gpu: 0}]}");
  CHECK(run.text("jobs.a.status") == "waiting");
  CHECK(run["jobs.a.progress"] == 0.2);
  CHECK(run.is_null("jobs.a.end_s"));
  CHECK_THAT(run.warnings.at(0), says("never repaired"));
}

TEST_CASE("a job that never gets anywhere is given up") {
  const Simulated run =
      failing(2, holding, "{node: {mtbf: 10 s, repair: 1 s}, give_up_after: 7}", {"jobs.a.checkpoint=null"});
  CHECK(run.text("jobs.a.status") == "failed");
  CHECK(run["jobs.a.interruptions.failures"] == 7);
}

TEST_CASE("the waste is Daly's") {
  const double mtbf = 36000, restart = 1800, overhead = 600, interval = 7200, work = interval * 40000;
  const double expected = mtbf * std::exp(restart / mtbf) * std::expm1((interval + overhead) / mtbf) * work / interval;
  const std::string job =
      fmt::format("{{kind: fixed, gpus: 16, duration: {} s, checkpoint: {{interval: {} s, overhead: {} s}}}}", work,
                  interval, overhead);
  for (const std::string laws : {"gpu: {mtbf: 160 h, repair: 0}", "node: {mtbf: 20 h, repair: 0}",
                                 "gpu: {mtbf: 320 h, repair: 0}, link: {mtbf: 320 h, repair: 0}"}) {
    CAPTURE(laws);
    const Simulated run = failing(2, job, fmt::format("{{restart: {} s, {}}}", restart, laws));
    CHECK_THAT(run["jobs.a.interruptions.mtbf_s"], within(mtbf));
    CHECK_THAT(run["jobs.a.interruptions.failures"], within(expected / mtbf, 0.035));  // three standard errors
    CHECK_THAT(1 - run["jobs.a.goodput"], within(1 - work / expected, 0.025));
  }
}

TEST_CASE("the best interval beats a third of it and three times it") {
  const auto with_interval = [](const std::string& interval) {
    return failing(2,
                   "{kind: fixed, gpus: 16, duration: 300 d, checkpoint: {overhead: 60 s, interval: " + interval + "}}",
                   "{node: {mtbf: 6.2 h, repair: 0}, restart: 0}");
  };
  const auto time_per_work = [](double interval) { return std::expm1((interval + 60) / 11160) / interval; };
  int optimum = 600;
  for (int seconds = 600; seconds < 2000; ++seconds) {
    if (time_per_work(seconds) < time_per_work(optimum)) optimum = seconds;
  }
  const Simulated best = with_interval("auto");
  const double interval = best["jobs.a.checkpoint.interval_s"];
  CHECK_THAT(interval, WithinAbs(optimum, 1));
  for (const double other : {interval / 3, interval * 3}) {
    CHECK(best["jobs.a.goodput"] > with_interval(fmt::format("{} s", other))["jobs.a.goodput"] + 0.03);
  }
}

TEST_CASE("idle hardware is down for its share of the time") {
  const Simulated run = failing(16, holding, "{node: {mtbf: 9 h, repair: {exponential: 1 h}}}",
                                {"jobs.a.submit=101 d", "simulation.until=100 d"});
  CHECK_THAT(run["cluster.gpu_time.down"], within(0.1, 0.07));
}

// 100 GB go from node 0 to node 1.
std::string sending_across(int nodes) {
  return dgx_h100s(nodes,
                   "  a: {kind: collective, op: send-recv, size: 1 GB, gpus: 2, repeat: 100, placement: {node_ids: [0, "
                   "1]}}") +
         "simulation: {calibration: none}";
}

constexpr const char* thin_uplinks = "cluster.fabric={nodes_per_leaf: 1, uplinks: {count: 4, rate: 1 GB/s}}";

// Node n is on the switch `leaves[n]`, and "ab4" is a cable of 4 GB/s between the switches a and b.
std::string wired(const std::string& leaves, const std::vector<std::string>& cables) {
  std::string links, switches;
  for (std::size_t node = 0; node < leaves.size(); ++node)
    links += fmt::format("{{from: node{}, to: {}}}, ", node, leaves[node]);
  for (const std::string& cable : cables)
    links += fmt::format("{{from: {}, to: {}, rate: {} GB/s}}, ", cable[0], cable[1], cable[2]);
  for (char name = 'a'; name <= 'z'; ++name) {
    if (links.find(fmt::format(": {},", name)) != std::string::npos) switches += fmt::format("{}, ", name);
  }
  return fmt::format("cluster.fabric={{kind: custom, switches: [{}], links: [{}]}}", switches, links);
}

std::string down_from_5_to_15_s(const std::string& link) {
  return "failures.events=[{at: 5 s, repair: 10 s, link: " + link + "}]";
}

TEST_CASE("a failed uplink slows traffic until it is repaired") {
  const Simulated run(sending_across(2), {thin_uplinks, down_from_5_to_15_s("{from: leaf0, to: spine0, cables: 1}")});
  CHECK_THAT(run["jobs.a.end_s"], within(25 + 10 / 4.0, 0.01));
  CHECK(run["jobs.a.interruptions.failures"] == 0);
}

TEST_CASE("a failed leaf takes its GPUs down") {
  const Simulated run(sending_across(2), {thin_uplinks, down_from_5_to_15_s("{from: leaf1}"), "failures.restart=0"});
  CHECK_THAT(run["jobs.a.end_s"], within(15 + 25));
  CHECK_THAT(gpu_seconds(run, "down"), within(80));
}

TEST_CASE("traffic takes a detour around a failed cable") {
  // 20 GB go straight by 5 s, 10 GB through c by 15 s, and the other 70 GB straight again.
  for (const std::string routing : {"adaptive", "ecmp"}) {
    CAPTURE(routing);
    Tables trace;
    const Simulated run(sending_across(3),
                        {wired("abc", {"ab4", "ac1", "cb1"}), "cluster.fabric.routing=" + routing,
                         down_from_5_to_15_s("{from: a, to: b}")},
                        trace);
    CHECK_THAT(run["jobs.a.end_s"], within(15 + 70 / 4.0));
    Numbers carried;
    for (std::size_t link = 0; link < trace["links/bytes"].size(); ++link) {
      if (trace["links/capacity_bytes_per_s"][link] <= 4e9) carried.push_back(trace["links/bytes"][link]);
    }
    std::ranges::sort(carried);
    REQUIRE(carried.size() == 6);
    // The message under way counts where it ends.
    for (int i = 0; i < 6; ++i) CHECK_THAT(carried[i], WithinAbs(i < 4 ? 10e9 : 90e9, 1e9));
  }
}

TEST_CASE("a detour is found again when it fails too") {
  // From 5 s through c and d at 2 GB/s, from 10 s through d alone, and from 15 s straight again.
  const Simulated run(sending_across(4), {wired("abcd", {"ab4", "ac1", "cb1", "ad1", "db1"}),
                                          "failures.events=[{at: 5 s, repair: 10 s, link: {from: a, to: b}}, "
                                          "{at: 10 s, repair: 50 s, link: {from: c, to: b}}]"});
  CHECK_THAT(run["jobs.a.end_s"], within(15 + (100 - 20 - 10 - 5) / 4.0));
}

TEST_CASE("the other spines take a failed spine's traffic") {
  const Simulated run(sending_across(2), {wired("ab", {"at1", "bt1", "as3", "bs3"}), down_from_5_to_15_s("{from: s}")});
  CHECK_THAT(run["jobs.a.end_s"], within(15 + 70 / 4.0));
}

TEST_CASE("the smaller part of a split fabric is down") {
  const Simulated run(sending_across(5),
                      {wired("abcde", {"ab4", "bc4", "cd4", "de4"}), down_from_5_to_15_s("{from: c, to: d}")});
  CHECK_THAT(run["jobs.a.end_s"], within(25));
  CHECK_THAT(gpu_seconds(run, "down"), within(2 * 8 * 10));
}

TEST_CASE("a dual-homed job goes on at half the rate without a port or a leaf, and stops without both ports") {
  // 10 s of sending at 50 GB/s.
  const std::string text = on_servers("{base: dgx-h100, nics: {ports: 2}}", 2,
                                      "  a: {kind: collective, op: send-recv, gpus: 2, size: 5 GB, repeat: 100, "
                                      "placement: {gpus_per_node: 1}}");
  const auto with_failed = [&](const std::string& link) {
    return Simulated(text, {"simulation.calibration=none", "cluster.fabric.dual_homed=true",
                            "failures.events=[{at: 1 s, repair: 4 s, link: " + link + "}]"});
  };
  for (const char* link : {"{from: node0/nic0, to: leaf0}", "{from: leaf0}", "{from: leaf1}"}) {
    INFO(link);
    const Simulated run = with_failed(link);
    CHECK(run["jobs.a.interruptions.failures"] == 0);
    CHECK_THAT(run["jobs.a.end_s"], within(10 + 4.0 / 2, 0.01));
  }
  CHECK(with_failed("{from: node0/nic0}")["jobs.a.interruptions.failures"] == 1);
}

TEST_CASE("the MTBF counts a NIC as lost only when all its ports are") {
  // With ports that fail at the rate f and are repaired at the rate r, a NIC of two is a Markov chain of three states.
  // It works for (2 f + r) / (2 f f) between its outages.
  const std::string text =
      on_servers("{gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {count: 1, rate: 400 Gb/s, ports: 2}}", 2,
                 "  a: {kind: fixed, gpus: 1, duration: 1000000 s}") +
      "failures: {link: {mtbf: 100 s, repair: {exponential: 10 s}}, restart: 0 s, give_up_after: 100000}";
  const Simulated run(text, {"simulation.until=300000 s", "jobs.a.placement.node_ids=[0]"});
  const double mtbf = run["jobs.a.interruptions.mtbf_s"];
  CHECK_THAT(mtbf, within((0.02 + 0.1) / (2 * 0.01 * 0.01)));
  const double held = 300000 - run["jobs.a.interruptions.requeued_s"];
  CHECK_THAT(run["jobs.a.interruptions.failures"], WithinAbs(held / mtbf, 3 * std::sqrt(held / mtbf)));
}

TEST_CASE("a failed spine costs ECMP its share of a pod's uplinks") {
  // A pod of 8-port switches has 16 uplinks on four spines, so no transfer can take more than 4/3 as long.
  const auto end = [](const std::string& failures) {
    return failing(8, "{kind: collective, op: all-to-all, size: 1 GB, gpus: 64}", failures,
                   {"cluster.fabric={switch_ports: 8, routing: ecmp}"})["jobs.a.end_s"];
  };
  const double whole = end("{events: []}");
  const double hit = end("{events: [{at: 0 s, repair: 100 s, link: {from: spine0}}]}");
  CHECK(whole < hit);
  CHECK(hit <= whole * 4 / 3);
}

TEST_CASE("a job that restarts elsewhere goes at the pace of its new GPUs") {
  const std::string job = R"({kind: training, model: llama-3.1-8b, gpus: 32, parallel: {tensor: 8, pipeline: 2},
                              seq_len: 4096, global_batch: 8, steps: 100})";
  const std::string fabric = "cluster.fabric={nodes_per_leaf: 2, uplinks: {count: 1, rate: 10 GB/s}}";
  const Simulated moved = failing(
      6, job, "{restart: 0, events: [{at: 5 s, node: 0, repair: 1 s}, {at: 10 s, node: 3}, {at: 15 s, node: 4}]}",
      {fabric});
  const Simulated there = failing(6, job, "{}", {fabric, "jobs.a.placement.node_ids=[0, 1, 2, 5]"});
  const Simulated first = failing(6, job, "{}", {fabric, "jobs.a.placement.node_ids=[0, 1, 2, 3]"});
  CHECK(moved["jobs.a.interruptions.failures"] == 3);
  for (const std::string path : {"jobs.a.step_time_s", "jobs.a.scaling_efficiency"}) {
    CHECK_THAT(moved[path], within(there[path], 1e-9));
    CHECK_THAT(moved[path], !within(first[path], 0.01));
  }
}

TEST_CASE("lost steps are not done") {
  const Simulated run =
      failing(1, "{kind: training, model: llama-3.1-8b, gpus: 8, seq_len: 2048, global_batch: 8, steps: 1000}",
              "{events: [{at: 10 s, gpu: 0}]}");
  CHECK(run["jobs.a.steps_done"] == 0);
  CHECK(run["jobs.a.progress"] == 0);
}

TEST_CASE("the time to train counts failures") {
  const std::string job =
      "{kind: training, model: llama-3.2-1b, gpus: 8, seq_len: 2048, global_batch: 64, steps: 1000}";
  const Simulated run = failing(1, job, "{restart: 30 s, events: [{at: 100 s, gpu: 0, repair: 200 s}]}");
  CHECK_THAT(run["jobs.a.time_to_train_s"], within(100 + 200 + 30 + failing(1, job, "{}")["jobs.a.time_to_train_s"]));
}

TEST_CASE("a service goes on without a failed GPU") {
  const std::string service = R"({kind: serving, model: llama-3.1-8b, replicas: 2,
    requests: {duration: 60 s, arrival: {kind: poisson, rate: 2 /s}, input_tokens: 100, output_tokens: 20}})";
  const Simulated run = failing(1, service, "{events: [{at: 10 s, gpu: 1, repair: 20 s}]}");
  CHECK(run.text("jobs.a.status") == "completed");
  CHECK(run["jobs.a.interruptions.failures"] == 0);
  CHECK(run["jobs.a.completed"] == failing(1, service, "{}")["jobs.a.completed"]);
  CHECK_THAT(gpu_seconds(run, "down"), within(20));
}

TEST_CASE("a service that loses every replica reports what it served") {
  const std::string service = R"({kind: serving, model: llama-3.1-8b,
    requests: {count: 60, arrival: {kind: gamma, rate: 1 /s, cv: 0}, input_tokens: 100, output_tokens: 20}})";
  const Simulated run = failing(1, service, "{events: [{at: 10.5 s, node: 0}]}");
  CHECK(run.text("jobs.a.status") == "running");
  CHECK(run["jobs.a.completed"] == 10);
  CHECK(std::ranges::any_of(run.warnings, [](const std::string& text) { return says("never repaired").match(text); }));
}

TEST_CASE("impossible failures are refused without a run") {
  const auto refused = [](const std::string& failures, const std::string& words) {
    const std::string text = dgx_h100s(2, fixed_job("hold", 8, 10)) + "failures: " + failures;
    CHECK_THROWS_AS(check(load_yaml(text).scenario), InputError);
    CHECK_THAT(refusal(text), says(words));
  };
  refused("{events: [{at: 1 s, gpu: 16}]}", "there is no GPU 16");
  refused("{events: [{at: 1 s, node: 2}]}", "there is no node 2");
  refused("{events: [{at: 1 s}]}", "gpu");
  refused("{events: [{at: 1 s, link: {from: leaf9}}]}", "there is no device 'leaf9'");
  refused("{events: [{at: 1 s, link: {from: node0/gpu0}}]}", "has no cable of the fabric");
  refused("{spares: 2}", "it has only 2");
}

}  // namespace
TEST_CASE("a collective that is cut short just after a restart gives a size with its own time") {
  const std::string job = "{kind: collective, op: all-reduce, gpus: 8, size: [1 GB, 80 GB], repeat: 100}";
  const Simulated whole = failing(1, job, "{}");
  const Simulated cut =
      failing(1, job, "{restart: 1 s, events: [{at: 10 s, repair: 1 s, gpu: 0}]}", {"simulation.until=12.001 s"});
  CHECK(cut["jobs.a.interruptions.failures"] == 1);
  CHECK(cut["jobs.a.size_bytes"] == 80e9);
  CHECK_THAT(cut["jobs.a.time_s"], WithinRel(whole["jobs.a.time_s"], 1e-6));
}

}  // namespace clustersim
