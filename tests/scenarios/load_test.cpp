#include <filesystem>
#include <fstream>
#include <future>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"
#include "scenarios/language/catalog.h"
#include "scenarios/language/layers.h"
#include "scenarios/language/shape.h"
#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "tests/support/scratch_folder.h"

namespace clustersim {
namespace {

constexpr const char* four_nodes = R"(cluster:
  nodes:
    compute: {server: dgx-h100, count: 4}
jobs:
  hold: {kind: fixed, gpus: 8, duration: 1 h}
  mix:
    kind: stream
    count: 10
    arrival: {kind: poisson, rate: 3 /h}
    mix:
      small: {job: {kind: fixed, gpus: {choice: {1: 3, 4: 1}}, duration: {lognormal: {median: 1 min, sigma: 1}}}}
)";

Scenario four_nodes_with(const Sets& sets) { return load_yaml(four_nodes, sets).scenario; }
Server server_with(const Sets& sets) { return four_nodes_with(sets).cluster.nodes[0].value.server; }

template <class Kind>
Kind workload_of(const Job& job) {
  return dynamic_cast<const Kind&>(*job.workload);
}

TEST_CASE("--set merges maps, deletes with null and adds entries") {
  const Scenario scenario =
      four_nodes_with({"jobs.hold.gpus=2", "jobs.hold={priority: -3}", "jobs.mix=null",
                       "jobs.\"v1.5\"={kind: fixed, gpus: 1, duration: 1 s}", "jobs.'v1.5'.user=a=b", "seed=7"});
  REQUIRE(scenario.jobs.size() == 2);
  CHECK(workload_of<FixedWorkload>(scenario.jobs[0]).gpus == 2);
  CHECK(workload_of<FixedWorkload>(scenario.jobs[0]).duration.value == 3600);
  CHECK(scenario.jobs[0].priority == -3);
  CHECK(scenario.jobs[0].kind == "fixed");
  CHECK(scenario.jobs[1].name == "v1.5");
  CHECK(scenario.jobs[1].user == "a=b");
  CHECK(scenario.seed == 7);
  CHECK(ScenarioSource::from_text(four_nodes).load({{"seed=7"}, 9007199254740993}).scenario.seed == 9007199254740993);
}

TEST_CASE("a list, another kind and another alternative replace") {
  const auto load_with = [](const Sets& sets) {
    return workload_of<StreamWorkload>(four_nodes_with(sets).jobs[1]).load;
  };
  CHECK(load_with({"jobs.mix.arrival={kind: closed, concurrency: 2}"}).arrival->most_in_flight() == 2);
  CHECK(load_with({"jobs.mix.arrival.kind=closed", "jobs.mix.arrival.concurrency=2"}).arrival->most_in_flight() == 2);
  CHECK(!load_with({"jobs.mix.arrival=at-once"}).arrival->mean_rate());
  CHECK(!load_with({"jobs.mix.duration=1 h"}).count);
  CHECK(!load_with({"jobs.mix.duration=1 h", "jobs.mix.count=3"}).duration);
  CHECK(four_nodes_with({"jobs.hold.placement.node_ids=[0, 1]", "jobs.hold.placement.node_ids=[3]"})
            .jobs[0]
            .placement.node_ids == std::vector{3});

  const std::string thin = "cluster.fabric={kind: fat-tree, oversubscription: 3}";
  CHECK(four_nodes_with({thin, "cluster.fabric={kind: rail-optimized}"}).cluster.fabric.oversubscription == 1);
  CHECK(four_nodes_with({thin, "cluster.fabric.kind=rail-optimized"}).cluster.fabric.oversubscription == 3);
}

TEST_CASE("a distribution replaces, but a path may change one of its parameters") {
  const std::string job = "jobs.mix.mix.small.job.";
  CHECK_THAT(load_yaml(four_nodes, {job + "gpus={choice: {2: 1}}"}).resolved, says("gpus: {choice: {2: 1}}"));
  CHECK_THAT(load_yaml(four_nodes, {job + "duration.exponential=1 s"}).resolved, says("duration: {exponential: 1 s}"));
  CHECK_THAT(load_yaml(four_nodes, {job + "duration.lognormal.sigma=2"}).resolved, says("{median: 1 min, sigma: 2}"));
}

TEST_CASE("setting a key under a catalog name keeps the rest of the entry") {
  const std::string gpu = "cluster.nodes.compute.server.gpu";
  const Server stock = server_with({});
  const Server changed = server_with({gpu + ".memory=40 GB"});
  CHECK(changed.gpu.memory.value == 40e9);
  CHECK(changed.gpu.flops.bf16 == stock.gpu.flops.bf16);
  CHECK(changed.gpus == 8);
  CHECK(server_with({gpu + ".memory=40 GB", gpu + "=h100-sxm"}).gpu.memory == stock.gpu.memory);

  const Server rebased = server_with({gpu + ".memory=40 GB", gpu + ".base=a100-sxm-80gb"});
  CHECK(rebased.gpu.memory.value == 40e9);
  CHECK(rebased.gpu.flops.bf16.value == 312e12);
  // A key that was left to its default is a catalog name too.
  CHECK(four_nodes_with({"collectives.launch=1 s"}).collectives.per_peer == four_nodes_with({}).collectives.per_peer);
}

TEST_CASE("a wrong scenario is refused where it is wrong") {
  const auto [set, message] = GENERATE(table<std::string, std::string>({
      {"jobs.hold.gpu=2", "--set jobs.hold.gpu=2: unknown key 'gpu'. Did you mean 'gpus'?"},
      {"jobs.hold.gpu=null", "unknown key 'gpu'"},
      {"jobs.hodl.gpus=2", "there is no 'hodl' to change. Did you mean 'hold'?"},
      {"jobs.hodl=null", "there is no 'hodl' to delete"},
      {"jobs.hold.gpus", "expected PATH=VALUE"},
      {"jobs..gpus=1", "expected PATH=VALUE"},
      {"jobs.hold.gpus=", "has no value"},
      {"jobs.hold.gpus=null", "scenario.yaml:5:9: 'hold' needs 'gpus'"},
      {"jobs.hold.gpus=1%", "less than one GPU"},
      {"jobs.hold.gpus=101%", "at most 100%"},
      {"jobs.hold.kind=fixd", "Did you mean 'fixed'?"},
      {"jobs.new={gpus: 1}", "'new' needs a 'kind'"},
      {"jobs.hold.placement.node_ids.0=1", "takes a whole list"},
      {"jobs.mix={count: 1, duration: 1 h}", "give 'count' or 'duration', not both"},
      {"jobs.mix.count=null", "needs 'count' or 'duration'"},
      {"jobs.mix.mix.small.weight=0", "a weight above 0"},
      {"jobs.mix.mix.small.job.gpus={uniform: [0, 4]}", "'gpus' must be at least 1"},
      {"jobs.mix.mix.small.job={kind: stream, count: 1, mix: {a: {job: {kind: fixed}}}}", "cannot hold a stream"},
      {"cluster.nodes.compute.server=dgx-h10", "Did you mean 'dgx-h100'?"},
      {"cluster.nodes.compute.server=nowhere.yaml", "cannot read 'nowhere.yaml'"},
      {"cluster=null", "a scenario needs 'cluster'"},
      {"seed=9223372036854775808", "below 2^63"},
      {"simulation.calibration=off", "builtin, none or a file"},
      {"simulation.trace.window=[2 s, 1 s]", "FROM before TO"},
  }));
  CAPTURE(set);
  CHECK_THROWS_WITH(load_yaml(four_nodes, {set}), says(message));
}

TEST_CASE("an error that is found later gets the place of its path") {
  const LoadedScenario loaded = load_yaml(four_nodes, {"jobs.mix.count=5"});
  const auto located = [&](const KeyPath& path) { return std::string(loaded.locate(InputError("no", path)).what()); };
  CHECK_THAT(located({"jobs", "hold", "gpus"}), says("scenario.yaml:5:29: no\n"));
  CHECK_THAT(located({"jobs", "mix", "placement", "group"}), says("scenario.yaml:6:3: no\n"));
  CHECK_THAT(located({"cluster", "nodes", "compute", "server", "gpu", "memory"}), says("scenario.yaml:3:23: no\n"));
  CHECK(located({"jobs", "mix", "count"}) == "--set jobs.mix.count=5: no");
}

TEST_CASE("bases are laid in order, with paths relative to the file that names them") {
  const ScratchFolder folder;
  folder.write("parts/gpu \u00e9.yaml", "{base: h100-sxm, memory: 33 GB}");
  folder.write(
      "parts/hardware.yaml",
      "x-gpu: &gpu gpu \u00e9.yaml\nseed: 2\ncluster: {nodes: {a: {server: {base: dgx-h100, gpu: *gpu}, count: 1}}}");
  folder.write("parts/flows.csv", "bytes,dst,src,start_s\n5,1,0,2\n6,2,3,1\n");
  folder.write("parts/work.yaml", "seed: 3\njobs: {traffic: {kind: flows, file: flows.csv}, gone: {kind: fixed}}");
  const LoadedScenario loaded =
      load_scenario(folder.write("study.yaml", "base: [parts/hardware.yaml, parts/work.yaml]\njobs: {gone: null}"));
  const Scenario& scenario = loaded.scenario;
  CHECK(scenario.name == "study");
  CHECK(scenario.seed == 3);
  CHECK(scenario.cluster.nodes[0].value.server.gpu.memory.value == 33e9);
  REQUIRE(scenario.jobs.size() == 1);
  const Flow last = workload_of<FlowsWorkload>(scenario.jobs[0]).flows->back();
  CHECK(std::tuple(last.start.value, last.src, last.dst, last.bytes.value) == std::tuple(1.0, 3, 2, 6.0));
  CHECK(loaded.inputs.size() == 5);

  CHECK(load_yaml(loaded.resolved).resolved == loaded.resolved);
  CHECK(load_yaml(loaded.resolved).warnings.empty());
  folder.write("parts/flows.csv", "bytes,dst,src,start_s\n5,1,0,2\n");
  CHECK_THAT(load_yaml(loaded.resolved).warnings.at(0), says("flows.csv' has changed"));
  folder.write("parts/flows.csv", "bytes,dst,src,start_s\n5,8,0,2\n");
  CHECK_THROWS_WITH(load_yaml(loaded.resolved), says("flows.csv:2:3: there is no GPU 8"));

  folder.write("b.yaml", "base: ./a.yaml");
  CHECK_THROWS_WITH(load_scenario(folder.write("a.yaml", "base: b.yaml")), says("a cycle of bases"));
}

TEST_CASE("a calibration lies over the catalog and under the user") {
  const ScratchFolder folder;
  const std::string fitted = "simulation.calibration=" + folder.write("fit.yaml", "collectives: {nccl: {launch: 7 s}}");
  const CollectiveLibrary builtin = four_nodes_with({}).collectives;
  CHECK(builtin.launch.value > 0);
  CHECK(four_nodes_with({"simulation.calibration=none"}).collectives.launch.value == 0);
  CHECK(four_nodes_with({fitted}).collectives.launch.value == 7);
  CHECK(four_nodes_with({fitted}).collectives.per_peer == builtin.per_peer);
  CHECK(four_nodes_with({fitted, "collectives={base: nccl, pxn: false}"}).collectives.launch.value == 7);
  CHECK(four_nodes_with({fitted, "collectives.launch=1 s"}).collectives.launch.value == 1);

  const std::string stored = load_yaml(four_nodes, {fitted}).resolved;
  folder.write("fit.yaml", "links: {xgmi: {latencey: 1 us}}");
  CHECK_THROWS_WITH(four_nodes_with({fitted}), says("fit.yaml:1:16: unknown key 'latencey'"));
  folder.write("fit.yaml", "links: {xgmii: {}}");
  CHECK_THROWS_WITH(four_nodes_with({fitted}), says("Did you mean 'xgmi'?"));
  CHECK(load_yaml(stored).resolved == stored);
  CHECK(load_yaml(stored).scenario.collectives.launch.value == 7);
  CHECK_THROWS_WITH(load_yaml(stored, {"simulation.calibration=none"}), says("cannot change them"));
}

TEST_CASE("the resolved scenario loads to itself and runs to the same result") {
  const LoadedScenario loaded = load_yaml(four_nodes);
  CHECK(load_yaml(loaded.resolved).resolved == loaded.resolved);
  CHECK(load_yaml(to_json(*parse_yaml({.text = loaded.resolved}))).resolved == loaded.resolved);
  const Sets no_hold{"jobs.hold=null"};
  CHECK(run_yaml(loaded.resolved, no_hold).makespan == run_yaml(four_nodes, no_hold).makespan);
}

TEST_CASE("every catalog entry is described, and the built-in calibration names only what exists") {
  const Shape shape = scenario_shape({});
  for (const CatalogEntry& entry : catalog()) {
    CAPTURE(entry.kind, entry.name);
    if (entry.is_calibration()) {
      CHECK_NOTHROW(check_calibration(*entry.parse(), shape));
    } else {
      CHECK(entry_in_full(entry)->find("description"));
    }
  }
}

TEST_CASE("every server and GPU survives the resolved scenario") {
  for (const auto& [kind, path] : {std::pair{"servers", "server="}, std::pair{"gpus", "server.gpu="}}) {
    for (const std::string& name : catalog_names(kind)) {
      CAPTURE(name);
      const std::string stored = load_yaml(four_nodes, {"cluster.nodes.compute." + (path + name)}).resolved;
      CHECK(load_yaml(stored).resolved == stored);
    }
  }
}

TEST_CASE("the catalog's prices are left out of a scenario in another currency") {
  const LoadedScenario loaded = load_yaml(four_nodes, {"cluster.nodes.compute.server.price=5 EUR"});
  const Server& server = loaded.scenario.cluster.nodes[0].value.server;
  CHECK(loaded.currency == "EUR");
  CHECK(server.price.value == 5);
  CHECK(server.gpu.price.value == 0);
  CHECK_THAT(loaded.warnings.at(0), says("leaves them out"));
  CHECK(server_with({"cluster.nodes.compute.server.price=5 USD"}).gpu.price.value > 0);
}

TEST_CASE("a file of hardware alone loads when no jobs are needed") {
  const ScenarioSource source = ScenarioSource::from_text("cluster: {nodes: {a: {server: dgx-h100}}}");
  CHECK(source.load({.jobs_optional = true}).scenario.jobs.empty());
  CHECK_THROWS_WITH(source.load(), says("needs 'jobs'"));
}

TEST_CASE("a share of the cluster is rounded down") {
  CHECK(four_nodes_with({"jobs.hold.gpus=75%"}).jobs[0].workload->request().gpus == 24);
  CHECK(four_nodes_with({"jobs.hold.gpus=10%"}).jobs[0].workload->request().gpus == 3);
  CHECK(four_nodes_with({"jobs.hold.gpus=29%", "cluster.nodes.compute.count=25"}).jobs[0].workload->request().gpus ==
        58);
  CHECK_THROWS_WITH(four_nodes_with({"jobs.hold.gpus=75%", "cluster.nodes.compute.count=auto"}), says("known size"));
}

TEST_CASE("count: auto is enough for all the jobs at once") {
  const auto nodes_for = [](Sets sets) {
    sets.emplace_back("cluster.nodes.compute.count=auto");
    const LoadedScenario loaded = load_yaml(four_nodes, sets);
    CHECK(load_yaml(loaded.resolved).resolved == loaded.resolved);
    return loaded.scenario.cluster.nodes[0].value.count;
  };
  const std::string drawn_gpus = "jobs.mix.mix.small.job.gpus=";
  CHECK(nodes_for({}) == 2);
  CHECK(nodes_for({"jobs.hold.gpus=4"}) == 1);
  CHECK(nodes_for({"jobs.hold.gpus=65", "jobs.mix=null"}) == 9);
  CHECK(nodes_for({"jobs.hold.placement.gpus_per_node=2", "jobs.mix=null"}) == 4);
  CHECK(nodes_for({"jobs.hold.placement.node_ids=[6]"}) == 7);
  CHECK(nodes_for({drawn_gpus + "{choice: {1: 1e6, 32: 1}}"}) == 5);
  CHECK(nodes_for({"cluster.nodes.other={server: dgx-a100, count: auto}", "jobs.hold.placement.group=other"}) == 1);
  CHECK_THROWS_WITH(nodes_for({drawn_gpus + "{exponential: 4}"}), says("no upper limit"));

  const ScratchFolder folder;
  const std::string flows = folder.write("flows.csv", "start_s,src,dst,bytes\n0,0,40,1\n");
  CHECK(nodes_for({"jobs.traffic={kind: flows, file: " + flows + "}"}) == 6);
}

TEST_CASE("each number of a template is drawn from its own law and its own stream") {
  const auto template_with = [](const Sets& sets) {
    return workload_of<StreamWorkload>(four_nodes_with(sets).jobs[1]).mix[0];
  };
  const JobTemplate plain = template_with({});
  const JobTemplate other =
      template_with({"jobs.mix.mix.small.job.gpus=2", "jobs.mix.mix.small.job.priority={uniform: [-1, 1]}"});
  constexpr int draws = 1000;
  int large = 0;
  int below_median = 0;
  int lowest_priority = 0;
  for (std::uint64_t i = 0; i < draws; ++i) {
    const RandomStream random(i, "job");
    const auto job = workload_of<FixedWorkload>(plain.draw(random));
    const Job twin = other.draw(random);
    REQUIRE(workload_of<FixedWorkload>(twin).duration == job.duration);
    large += job.gpus == 4 ? 1 : 0;
    below_median += job.duration.value < 60 ? 1 : 0;
    lowest_priority += twin.priority == -1 ? 1 : 0;
  }
  // Four standard deviations of a binomial count.
  CHECK_THAT(large, WithinAbs(draws / 4.0, 55));
  CHECK_THAT(below_median, WithinAbs(draws / 2.0, 64));
  CHECK_THAT(lowest_priority, WithinAbs(draws / 3.0, 60));
}

TEST_CASE("a program can add its own rows to the registries") {
  const auto registries = std::make_shared<Registries>();
  registries->job_kinds.push_back({"nap", kind_of<FixedWorkload, Workload>("")});
  registries->scheduling_policies.push_back({"mine", {schedule_fifo}});
  const Scenario scenario = ScenarioSource::from_text(four_nodes, "a.yaml", registries)
                                .load({{"jobs.hold.kind=nap", "scheduler.policy=mine"}})
                                .scenario;
  CHECK(scenario.jobs[0].kind == "nap");
  CHECK(scenario.scheduler.policy.name == "mine");
}

TEST_CASE("one source loads on several threads") {
  const ScenarioSource source = ScenarioSource::from_text(four_nodes);
  std::vector<std::future<LoadedScenario>> loads(4);
  for (std::uint64_t seed = 0; seed < loads.size(); ++seed) {
    loads[seed] = std::async(std::launch::async, [&source, seed] { return source.load({.seed = seed}); });
  }
  for (std::uint64_t seed = 0; seed < loads.size(); ++seed) {
    CHECK(loads[seed].get().resolved == load_yaml(four_nodes, {"seed=" + std::to_string(seed)}).resolved);
  }
}

TEST_CASE("the reference and the schema follow from the declarations") {
  const Shape shape = scenario_shape({});
  CHECK_THAT(reference_page(shape), says("| `trace.level` | `summary`, `standard`, `full` | standard |"));
  const TreePtr schema = parse_yaml({.text = json_schema(shape)});
  CHECK(schema->find("properties")->find("seed")->find("description")->text.ends_with("Default: 1"));
}

}  // namespace
}  // namespace clustersim
