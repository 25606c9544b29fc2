#include "workloads/kinds/serving/search/traffic_sample.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace clustersim {
namespace {

double sorted_quantile(const std::vector<double>& sorted, double quantile) {
  return sorted[static_cast<std::size_t>(quantile * static_cast<double>(sorted.size() - 1))];
}

// An iteration gives the proposals up to the first that is refused, and one token more.
double accepted_tokens(const std::optional<Speculation>& speculation) {
  double tokens = 1;
  for (int proposal = 1; speculation && proposal <= speculation->tokens; ++proposal) {
    tokens += std::pow(speculation->acceptance, proposal);
  }
  return tokens;
}

}  // namespace

TrafficSample::TrafficSample(const ServingWorkload& service, const RandomStream& random)
    : covered(service.slo.attainment), tokens_per_step(accepted_tokens(service.speculative)) {
  constexpr std::int64_t draws = 4000;
  const Requests& requests = service.requests;
  const std::int64_t count = requests.log ? std::ssize(requests.log->requests) : draws;
  RequestSource source(requests, random);
  std::unordered_set<std::int64_t> seen;
  std::vector<double> answers;
  std::vector<double> lengths;
  for (std::int64_t id = 0; id < count; ++id) {
    Request request{.id = id};
    source.describe(request);
    std::int64_t cached = 0;
    for (const std::int64_t block : request.prefix_blocks) {
      if (service.software.prefix_caching && !seen.insert(block).second) cached += prefix_block_tokens(requests);
    }
    const auto input = static_cast<double>(request.input_tokens);
    const double output = generates_tokens(service.model) ? static_cast<double>(request.output_tokens) : 1;
    const double fresh = prompts.emplace_back(std::max(1.0, input - static_cast<double>(cached)));
    const double own_steps = answers.emplace_back((output - 1) / tokens_per_step);
    lengths.push_back(input + output);
    prompt += fresh;
    prompt_variation += fresh * fresh;
    pairs += fresh * (input - fresh / 2);
    steps += own_steps;
    context += own_steps * (input + output / 2);
    own_context += own_steps * (fresh + output / 2);
  }
  for (double* sum : {&context, &own_context}) *sum /= std::max(1.0, steps);
  for (double* sum : {&prompt, &prompt_variation, &pairs, &steps}) *sum /= static_cast<double>(count);
  prompt_variation = std::max(0.0, prompt_variation / (prompt * prompt) - 1);
  for (std::vector<double>* values : {&prompts, &answers, &lengths}) std::ranges::sort(*values);
  long_steps = sorted_quantile(answers, covered);
  long_request = sorted_quantile(lengths, covered);
}

double TrafficSample::prompt_at(double quantile) const { return sorted_quantile(prompts, quantile); }

}  // namespace clustersim
