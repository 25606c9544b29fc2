#include "workloads/kinds/serving/sampling_policy.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace clustersim {
namespace {

constexpr double fewest_sampled_requests = 500'000;
constexpr Seconds shortest_sampled_span{3600};
constexpr double fewest_windows_of_service = 96;
constexpr double fewest_window_requests = 500;
// A queue's mean latency over n requests has a standard error of about sqrt(2 / n) / (1 - load) (Whitt, "Planning
// queueing simulations", 1989). This many in each of the fewest windows make that 2%.
constexpr double window_requests_when_idle = 50;
constexpr double error_of_capacity = 0.03;
// A backlog that the load does not explain then soon makes the windows as long as the cycles.
constexpr double waits_in_memory = 10;
// The error of one cycle's misses is to be this share of all that the SLO allows.
constexpr double error_of_misses = 1.0 / 30;
constexpr double denser_near_target = 4;  // which halves the error

double spare_capacity(const ServiceState& state) { return 1 - state.load - error_of_capacity; }

// Answers of one length start and end in clumps, which grow for hundreds of latencies. It is a prefill that gathers
// them, by holding up the answers on its replica, so separate pools have none.
bool grows_clumps(const ServingWorkload& service) {
  const std::optional<Distribution>& output = service.requests.output_tokens;
  return output && std::holds_alternative<double>(output->law) && service.replicas > 1 && !service.prefill &&
         service.routing.name != "round-robin";
}

}  // namespace

std::optional<SamplingPlan> sampling_plan(const ServingWorkload& service, Seconds longest) {
  const Requests& requests = service.requests;
  const bool is_trial = requests.warm_up > 0;  // a search has chosen its length for its precision
  if (requests.log || is_trial || grows_clumps(service)) return std::nullopt;
  const Load& load = requests.load;
  const std::optional<LocalRate> local = load.arrival->local_rate({});
  if (!local) return std::nullopt;
  const Frequency rate = load.arrival->mean_rate().value();
  Seconds span = std::min(longest, load.duration.value_or(longest));
  if (load.count) span = std::min(span, static_cast<double>(*load.count) / rate);
  if (span < shortest_sampled_span || rate * span < fewest_sampled_requests) return std::nullopt;
  const double prefixes = requests.shared_prefix ? static_cast<double>(requests.shared_prefix->groups) : 0;
  return SamplingPlan{std::min(span / fewest_windows_of_service, local->holds_for), span, rate * span,
                      fewest_cycles * prefixes * service.pools().front().replicas};
}

Seconds memory_of(const ServiceState& state) {
  const double spare = spare_capacity(state);
  if (spare <= 0) return Seconds{std::numeric_limits<double>::infinity()};
  return std::max(state.latency, state.queueing * waits_in_memory) / spare;
}

double share_to_simulate(const SamplingPlan& plan, const ServiceState& state) {
  const double spare = spare_capacity(state);
  if (spare <= 0) return 1;
  const double requests =
      std::max(fewest_window_requests, window_requests_when_idle * state.variance / (spare * spare));
  // Misses come in clusters about as long as the memory, so each such time is one independent sample of them.
  const double samples = std::max(1.0, std::pow(state.misses / (error_of_misses * state.misses_allowed), 2));
  const double density = state.allowance_used > 0.5 && state.allowance_used < 2 ? denser_near_target : 1;
  return std::max(density * requests / (plan.requests * (plan.cycle / plan.span)),
                  memory_of(state) * std::max(density, samples) / plan.cycle);
}

}  // namespace clustersim
