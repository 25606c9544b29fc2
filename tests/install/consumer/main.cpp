// Usage: my_study SCENARIO PATH...
// Simulates a scenario that may name this program's extensions, and prints the jobs' figures at the paths.
// `my_study sweep ...` is the command, with those extensions.

#include <clustersim/clustersim.h>

#include <iostream>
#include <span>

using namespace clustersim;

std::shared_ptr<const Registries> my_registries();
int run_my_program(int argc, char** argv);

int main(int argc, char** argv) try {
  if (argc < 2) return 2;
  if (argv[1] == std::string("sweep")) return run_my_program(argc, argv);
  const LoadedScenario loaded = ScenarioSource::from_file(argv[1], my_registries()).load();
  const Scenario& scenario = loaded.scenario;
  Recorder no_trace;
  const Result result = simulate(scenario, no_trace);
  std::cout.precision(12);
  for (const char* path : std::span(argv + 2, argv + argc)) std::cout << number_at(result.jobs, path) << '\n';
} catch (const InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// The promised names that this program has no other use for.
static_assert(requires(const Scenario& scenario, const Result& result) {
  ScenarioSource::from_text("");
  scenario.jobs.front().name;
  figure_at(result.cluster, "gpus");
  Figures(result.site), Figures(result.cost), Figures(result.cloud);
});
