#include "tests/support/simulated.h"

namespace clustersim {
namespace {

// One line of `jobs`.
std::string sliced_service(const std::string& name, int replicas, const std::string& keys = "") {
  return fmt::format(
      "  {}: {{kind: serving, model: llama-3.1-8b, precision: {{weights: fp8}}, replicas: {}, requests: {{count: 150, "
      "arrival: {{kind: poisson, rate: 3 /s}}, input_tokens: {{uniform: [100, 2000]}}, "
      "output_tokens: {{uniform: [20, 200]}}}}, {}}}\n",
      name, replicas, keys);
}

std::string on_time_slices(int slices, const std::string& jobs) {
  return fmt::format(
      "cluster: {{nodes: {{all: {{server: {{gpu: h100-sxm, gpus: 1, interconnect: pcie}}, count: 1, "
      "time_slices: {}}}}}}}\njobs:\n{}",
      slices, jobs);
}

// Without fast-forward, every iteration goes through the network's solver.
void check_against_solver(const std::string& text, const Sets& sets = {}, const Sets& more_paths = {}) {
  const Simulated quick(text, sets);
  const Simulated solved(text, sets + Sets{"simulation.fast_forward=false"});
  for (const std::string& path :
       more_paths + Sets{"jobs.s.latency_s.mean", "jobs.s.latency_s.p90", "jobs.s.itl_s.mean", "jobs.s.itl_s.p50",
                         "jobs.s.mean_batch_size", "jobs.s.offered_load", "cluster.gpu_time.computing"}) {
    CAPTURE(path);
    CHECK_THAT(quick[path], WithinRel(solved[path], 0.01));
  }
}

TEST_CASE("time slices: replicas share a GPU as the network's solver has them do") {
  check_against_solver(on_time_slices(2, sliced_service("s", 2)));
  // With slow hosts, much depends on how the tenants' iterations happen to line up, so it takes many requests.
  check_against_solver(
      on_time_slices(3, sliced_service("s", 3, "software: {iteration_overhead: 8 ms, host_overlap: 0}")),
      {"jobs.s.requests={count: 2000, arrival: {rate: 20 /s}, input_tokens: {uniform: [20, 200]}}",
       "jobs.s.requests.output_tokens={uniform: [2, 20]}"});
  check_against_solver(on_time_slices(2, sliced_service("s", 2)), {"simulation.until=20 s"});
  check_against_solver(on_time_slices(2, sliced_service("s", 2)),
                       {"failures={restart: 1 s, events: [{gpu: 0, at: 20 s, repair: 3 s}]}"});
}

TEST_CASE("time slices: services share a GPU with each other, and with a training job that comes and goes") {
  const std::string services = sliced_service("s", 1) + sliced_service("other", 1, "submit: 5 s");
  check_against_solver(on_time_slices(2, services), {}, {"jobs.other.latency_s.mean"});
  const std::string training =
      "  train: {kind: training, model: {layers: 4, hidden: 2048, ffn: 8192, heads: 16, vocab: 1024}, gpus: 1, "
      "seq_len: 4096, global_batch: 4, steps: 100, submit: 15 s}\n";
  check_against_solver(on_time_slices(3, services + training), {}, {"jobs.train.step_time_s"});
}

// An image takes seconds, and is one iteration.
TEST_CASE("time slices: a job that comes or goes in the middle of an iteration shares the GPU at once") {
  const int replicas = GENERATE(1, 2);
  const std::string submit = GENERATE("0 s", "0.5 s", "2.5 s");
  CAPTURE(replicas, submit);
  const std::string text = on_time_slices(
      3,
      fmt::format("  s: {{kind: serving, model: sdxl, replicas: {}, requests: {{count: 2, arrival: {{kind: gamma, "
                  "cv: 0, rate: 0.5 /s}}}}}}\n  train: {{kind: training, model: {{layers: 4, hidden: 2048, heads: 16, "
                  "vocab: 8000}}, gpus: 1, seq_len: 2048, batch_per_replica: 4, steps: 60, submit: {}}}\n",
                  replicas, submit));
  const Simulated quick(text);
  const Simulated solved(text, {"simulation.fast_forward=false"});
  CHECK(quick["jobs.train.neighbour_slowdown"] > 1.1);
  CHECK_THAT(quick["jobs.train.step_time_s"], WithinRel(solved["jobs.train.step_time_s"], 1e-3));
  CHECK_THAT(quick["jobs.s.latency_s.mean"], WithinRel(solved["jobs.s.latency_s.mean"], 1e-3));
}

// Two tenants whose hosts take longer than their kernels, and who start half an iteration apart, never meet.
TEST_CASE("time slices: a tenant that waits for its host slows nobody") {
  const Sets lone{"jobs.s.software={iteration_overhead: 50 ms, host_overlap: 0}",
                  "jobs.s.requests={count: 1, arrival: {kind: at-once}, input_tokens: 10, output_tokens: 90}"};
  Sets both = lone;
  for (std::string set : lone) both.push_back(set.replace(0, 6, "jobs.other"));
  const Simulated alone(on_time_slices(2, sliced_service("s", 1)), lone);
  const Simulated apart(on_time_slices(2, sliced_service("s", 1) + sliced_service("other", 1, "submit: 25 ms")), both);
  CHECK_THAT(apart["jobs.s.latency_s.mean"], WithinRel(alone["jobs.s.latency_s.mean"], 1e-6));
}

}  // namespace
}  // namespace clustersim
