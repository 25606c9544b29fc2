// Simulates a scenario that may name a scheduling policy of this program's own.

#include <iostream>
#include <map>

#include "scenarios/keys/registries.h"
#include "scenarios/load.h"

using namespace clustersim;

namespace {

// The job with the most GPUs goes first, and none passes it.
void start_widest_first(JobQueue& queue) {
  std::multimap<int, std::size_t, std::greater<>> places;
  for (std::size_t place = 0; queue.at(place) != nullptr; ++place) {
    places.emplace(queue.at(place)->workload->request().gpus, place);
  }
  for (const auto& [gpus, place] : places) {
    if (!queue.try_start(place)) return;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const auto registries = std::make_shared<Registries>();
  registries->scheduling_policies.push_back({"widest-first", {start_widest_first}});
  const Scenario scenario = ScenarioSource::from_file(argv[1], registries).load().scenario;

  Recorder no_trace;
  const Result result = simulate(scenario, no_trace);
  for (const Job& job : scenario.jobs) {
    std::cout << job.name << " starts at " << number_at(result.jobs, job.name + ".start_s") << " s\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
