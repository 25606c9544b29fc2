#include "workloads/kinds/serving/requests.h"

#include <algorithm>

#include "workloads/job/arrival_patterns.h"

namespace clustersim {

Load load_of(const Requests& requests) {
  return requests.log ? logged_load(requests.log->requests, &LoggedRequest::arrival) : requests.load;
}

bool is_offline(const Requests& requests) {
  return !requests.log && dynamic_cast<const AtOnceArrival*>(requests.load.arrival.get()) != nullptr;
}

std::optional<Frequency> held_peak(const Requests& requests) {
  constexpr double most_requests = 1e6;
  if (requests.log || fewest_cycles * requests.load.arrival->correlated_arrivals() <= most_requests)
    return std::nullopt;
  return requests.load.arrival->peak_rate();
}

std::int64_t prefix_block_tokens(const Requests& requests) {
  if (requests.log) return requests.log->block_tokens;
  return requests.shared_prefix ? requests.shared_prefix->tokens : 0;
}

double mean_tokens(const Requests& requests) {
  const auto mean_length = [](const std::optional<Distribution>& tokens) { return tokens ? tokens->mean() : 1; };
  if (!requests.log) return mean_length(requests.input_tokens) + mean_length(requests.output_tokens);
  double sum = 0;
  for (const LoggedRequest& logged : requests.log->requests) {
    sum += static_cast<double>(logged.input_tokens + logged.output_tokens);
  }
  return sum / std::max(1.0, static_cast<double>(requests.log->requests.size()));
}

RequestSource::RequestSource(const Requests& requests, const RandomStream& random)
    : requests_(requests),
      inputs_(random.branch("input_tokens")),
      outputs_(random.branch("output_tokens")),
      prefixes_(random.branch("shared_prefix")) {}

void RequestSource::describe(Request& request) {
  if (requests_.log) {
    const LoggedRequest& logged = requests_.log->requests[request.id];
    request.input_tokens = std::max<std::int64_t>(1, logged.input_tokens);
    request.output_tokens = std::max<std::int64_t>(1, logged.output_tokens);
    request.prefix_blocks = logged.prefix_blocks;
  } else {
    if (requests_.input_tokens) request.input_tokens = requests_.input_tokens->draw_count(inputs_);
    if (requests_.output_tokens) request.output_tokens = requests_.output_tokens->draw_count(outputs_);
    if (const auto& prefix = requests_.shared_prefix) request.prefix_blocks = {prefixes_.between(1, prefix->groups)};
  }
  if (request.prefix_blocks.empty()) return;
  const std::int64_t whole_blocks = request.input_tokens / prefix_block_tokens(requests_);
  request.prefix_blocks.resize(std::min(std::ssize(request.prefix_blocks), whole_blocks));
}

}  // namespace clustersim
