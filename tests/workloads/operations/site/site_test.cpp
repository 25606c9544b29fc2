// Power, racks and cooling, against cases worked on paper and published measurements.

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/support/simulated.h"

namespace clustersim {
namespace {

// The clock of an A40 under a cap, as a share of its highest.
double a40_clock(double cap_watts) {
  constexpr std::array<double, 7> watts{100, 125, 150, 175, 200, 250, 300};
  constexpr std::array<double, 7> clock{0.26, 0.37, 0.55, 0.77, 0.89, 0.97, 1};
  std::size_t i = 1;
  while (watts.at(i) < cap_watts) ++i;
  return std::lerp(clock[i - 1], clock[i], (cap_watts - watts[i - 1]) / (watts[i] - watts[i - 1]));
}

// The mean draw of a GPU that chats with `batch` users, in a server whose other parts draw nothing.
double gpu_watts(const std::string& model, int batch, int gpus = 1, const std::string& gpu = "h100-sxm",
                 int limit = 700) {
  const std::string server = fmt::format("{{gpu: {}, gpus: {}, interconnect: {}, idle_power: {} W, peak_power: {} W}}",
                                         gpu, gpus, gpus > 1 ? "nvswitch" : "pcie", 0.15 * limit * gpus, limit * gpus);
  const std::string job = fmt::format(R"(
    chat: {{kind: serving, model: {}, parallel: {{tensor: {}}},
           requests: {{count: {}, arrival: {{kind: closed, concurrency: {}}},
                      input_tokens: 500, output_tokens: {{uniform: [200, 600]}}}}}})",
                                      model, gpus, 30 * batch, batch);
  return Simulated(on_servers(server, 1, job))["cluster.mean_power_w"] / gpus;
}

TEST_CASE("energy on paper") {
  const double kwh = 3.6e6;
  const Simulated run(example("cost-on-paper"));
  const auto is_energy_or_power = [](const Figure& one) { return one.key.ends_with("_j") || one.key.ends_with("_w"); };
  CHECK(std::ranges::count_if(run.cluster, is_energy_or_power) == 6);
  CHECK_THAT(run["cluster.energy_j"], within(170 * kwh));
  CHECK_THAT(run["cluster.idle_energy_j"], within(20 * kwh));
  CHECK_THAT(run["cluster.mean_power_w"], within(17e3));
  CHECK_THAT(run["cluster.idle_power_w"], within(5e3));
  CHECK_THAT(run["cluster.peak_power_w"], within(21e3));
  CHECK_THAT(run["cluster.network_power_w"], within(1e3));
  CHECK_THAT(run["jobs.long.energy_j"], within(100 * kwh));
  CHECK_THAT(run["jobs.short.energy_j"], within(50 * kwh));
  CHECK_THAT(run["site.energy_j"], within(255 * kwh));
  CHECK_THAT(run["site.peak_power_w"], within(31.5e3));
  CHECK(run["site.racks"] == 1);
  CHECK(run["site.groups.compute.supplies"] == 6);
  CHECK_THAT(run["site.groups.compute.rack_amps"], WithinAbs(27.82, 0.01));
  CHECK_THAT(run["site.groups.compute.breaker_amps"], WithinAbs(34.78, 0.01));
  CHECK(run.warnings.empty());
}

TEST_CASE("a server's estimates are as near to their checks as the manual says") {
  const Simulated a100(on_servers("dgx-a100", 1, fixed_job("job", 8, 3600)));
  CHECK_THAT(a100["site.groups.all.server_idle_power_w"], within(1510, 0.06));
  CHECK_THAT(a100["site.groups.all.server_peak_power_w"], within(5420, 0.06));
  const Simulated h100(dgx_h100s(1, fixed_job("job", 8, 3600)));
  CHECK_THAT(h100["site.groups.all.server_peak_power_w"], within(8400, 0.06));
  CHECK_THAT(h100["site.groups.all.server_price"], within(310000, 0.13));
}

TEST_CASE("serving draws as near to ML.ENERGY's measurements as the manual says") {
  const std::string qwen3_14b = "{layers: 40, hidden: 5120, ffn: 17408, heads: 40, kv_heads: 8, vocab: 151936}";
  CHECK_THAT(gpu_watts(qwen3_14b, 8), within(443, 0.09));
  CHECK_THAT(gpu_watts(qwen3_14b, 128), within(572, 0.11));
  CHECK_THAT(gpu_watts("llama-3.1-8b", 16), within(513, 0.09));
  CHECK_THAT(gpu_watts("llama-3.1-8b", 128), within(669, 0.11));
  CHECK_THAT(gpu_watts("llama-3.1-70b", 16, 4), within(451, 0.09));
  CHECK_THAT(gpu_watts("llama-3.1-70b", 128, 4), within(546, 0.11));
  CHECK_THAT(gpu_watts("llama-3.1-8b", 8, 1, "b200", 1000), within(639, 0.09));
  CHECK_THAT(gpu_watts("llama-3.1-8b", 128, 1, "b200", 1000), within(449, 0.75));
}

TEST_CASE("a cap saves nothing until decoding reaches it") {
  const auto watts = [](const std::string& cap) {
    const std::string server = "{gpu: {base: h100-sxm, power_cap: " + cap +
                               "}, gpus: 1, interconnect: pcie, idle_power: 105 W, peak_power: 700 W}";
    return Simulated(on_servers(server, 1, llama_chat), {"jobs.chat.requests={count: 1, input_tokens: 1}",
                                                         "simulation.calibration=none"})["cluster.mean_power_w"];
  };
  CHECK_THAT(watts("700 W"), within(443, 0.01));
  CHECK_THAT(watts("600 W"), within(443, 0.01));
  CHECK_THAT(watts("400 W"), within(400, 0.01));
}

TEST_CASE("servers fill racks up to each limit, and what cannot fit gets a warning") {
  const auto needs = [](int racks, const Sets& sets, const std::string& warning = "") {
    CAPTURE(sets);
    const Simulated run(example("cost-on-paper"),
                        Sets{"cluster.nodes.compute.count=10", "cluster.fabric.switch_ports=128"} + sets);
    CHECK(run["site.racks"] == racks);
    CHECK(run.warnings.size() == (warning.empty() ? 0U : 1U));
    for (const std::string& text : run.warnings) CHECK_THAT(text, says(warning));
  };
  needs(3, {});                                        // 4 to a rack by heat, and the switch beside the last 2
  needs(2, {"site.cooling=direct-liquid"});            // 5 by height
  needs(6, {"site.rack.power_limit=20 kW"});           // no room for the switch
  needs(10, {"site.circuit={volts: 208, amps: 60}"});  // 17.3 kW
  needs(11, {"site.rack.power_limit=8 kW"}, "its feed gives 8 kW");
  needs(3, {"site.racks=2"}, "needs 3 racks");
  needs(3, {"site.power_limit=150 kW"}, "up to 153 kW");
  needs(2, {"site.cooling=immersion", "site.rack.servers=10"}, "takes 80 rack units");
  needs(3, {"cluster.nodes.compute.server.cpu.cores=4"}, "CPU cores");
  needs(3, {"cluster.nodes.compute.server.memory=64 GB"}, "host memory");
  needs(3, {"cluster.nodes.compute.server.storage.capacity=500 GB"}, "storage");
}

TEST_CASE("power supplies follow their redundancy") {
  const auto supplies = [](const std::string& redundancy) {
    const Sets sets{"site.supplies={rating: 3 kW, headroom: 20%, redundancy: " + redundancy + "}"};
    return Simulated(example("cost-on-paper"), sets)["site.groups.compute.supplies"];
  };
  CHECK(supplies("none") == 4);
  CHECK(supplies("n+1") == 5);
  CHECK(supplies("2n") == 8);
}

TEST_CASE("caps and heat slow the kernels") {
  // With memory this fast, all of the time is arithmetic.
  const std::string server =
      "{base: dgx-h100, idle_power: 2 kW, peak_power: 10 kW, gpu: {idle_power: 100 W, memory_bandwidth: 1e9 TB/s}}";
  const std::string text = on_servers(server, 1, llama_training) + "simulation: {calibration: none}";
  const Simulated unheld(text);
  const auto leaves = [&](double share, const std::string& set, std::size_t warnings) {
    CAPTURE(set);
    const Simulated held(text, {set});
    // The cap that leaves the same share on an A40, which idles at 45 W of 300.
    const double clock = a40_clock(45 + 255 * share);
    CHECK_THAT(held["jobs.train.breakdown_s.compute"], within(unheld["jobs.train.breakdown_s.compute"] / clock, 1e-4));
    CHECK_THAT(held["jobs.train.mfu"] * held["jobs.train.step_time_s"],
               within(unheld["jobs.train.mfu"] * unheld["jobs.train.step_time_s"]));
    CHECK_THAT(held["cluster.peak_power_w"], within(2000 + 8000 * share));
    CHECK(held.warnings.size() == warnings);
  };
  leaves(2 / 3.0, "cluster.nodes.all.server.gpu.power_cap=500 W", 0);
  leaves(1 / 4.0, "cluster.nodes.all.server.gpu.power_cap=250 W", 0);
  leaves(1, "cluster.nodes.all.server.gpu.power_cap=900 W", 0);
  leaves(5 / 6.0, fmt::format("site.inlet_celsius={}", 30 + 57 / 7.0), 1);
  leaves(1, "site={inlet_celsius: 40, cooling: direct-liquid}", 0);
  leaves(3 / 4.0, "site.rack={servers: 1, cooling_limit: 8 kW}", 1);
  leaves(1 / 2.0, "site={power_limit: 9 kW, cap_to_limit: true}", 1);
}

TEST_CASE("an impossible site is refused") {
  const std::string text = example("cost-on-paper");
  CHECK_THAT(refusal(text, {"site.electricity=0.1"}), says("USD/kWh"));
  CHECK_THAT(refusal(text, {"site.pue=0.9"}), says("pue"));
  CHECK_THAT(refusal(text, {"site.cooling=water"}), says("direct-liquid"));
  CHECK_THAT(refusal(text, {"site.circuit.phases=2"}), says("1 phase or 3"));
  CHECK_THAT(refusal(text, {"site.cap_to_limit=true"}), says("power_limit"));
  CHECK_THAT(refusal(text, {"cluster.nodes.compute.server.gpu.power_cap=50 W"}), says("idle power"));
  CHECK_THAT(refusal(text, {"cluster.nodes.compute.server.idle_power=11 kW"}), says("peak_power"));
}

}  // namespace
}  // namespace clustersim
