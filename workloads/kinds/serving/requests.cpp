#include "workloads/kinds/serving/requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "workloads/job/arrival_patterns.h"

namespace clustersim {
namespace {

double mean_logged_length(const RequestLog& log, std::int64_t LoggedRequest::* tokens) {
  double sum = 0;
  for (const LoggedRequest& logged : log.requests) sum += static_cast<double>(logged.*tokens);
  return sum / std::max(1.0, static_cast<double>(log.requests.size()));
}

}  // namespace

std::int64_t RequestLog::skipped_rows() const { return std::reduce(skipped.begin(), skipped.end()); }

std::string RequestLog::skipped_in_words() const {
  std::string words;
  for (std::size_t i = 0; i < lacks.size(); ++i) {
    if (skipped[i] > 0) words += fmt::format("{}{} {}", words.empty() ? "" : ", ", skipped[i], lacks[i].words);
  }
  return words;
}

Load load_of(const Requests& requests) {
  return requests.is_replay() ? logged_load(requests.log->requests, &LoggedRequest::arrival) : requests.load;
}

bool is_offline(const Requests& requests) {
  return !requests.is_replay() && dynamic_cast<const AtOnceArrival*>(requests.load.arrival.get()) != nullptr;
}

std::optional<Frequency> held_peak(const Requests& requests) {
  constexpr double most_requests = 1e6;
  if (requests.is_replay() || fewest_cycles * requests.load.arrival->correlated_arrivals() <= most_requests)
    return std::nullopt;
  return requests.load.arrival->peak_rate();
}

std::int64_t prefix_block_tokens(const Requests& requests) {
  if (requests.shared_prefix) return requests.shared_prefix->tokens;
  return requests.log ? requests.log->block_tokens : 0;
}

double mean_input_tokens(const Requests& requests) {
  if (requests.log) return mean_logged_length(*requests.log, &LoggedRequest::input_tokens);
  return requests.input_tokens ? requests.input_tokens->mean() : 1;
}

double mean_output_tokens(const Requests& requests) {
  if (requests.log) return mean_logged_length(*requests.log, &LoggedRequest::output_tokens);
  return requests.output_tokens ? requests.output_tokens->mean() : 1;
}

std::vector<std::string> warnings(const Requests& requests) {
  std::vector<std::string> texts;
  if (requests.log) texts = requests.log->warnings;
  if (const RequestLog* log = requests.log.get(); log != nullptr && log->skipped_rows() > 0) {
    texts.push_back(fmt::format("{} of its log's {} rows are skipped: {}", log->skipped_rows(), log->rows,
                                log->skipped_in_words()));
  }
  if (requests.arrival_assumed) {
    texts.emplace_back(
        "its log has no column of arrival times, so all its requests come at once. Give 'requests.arrival', or name "
        "the column: columns: {arrival: NAME}");
  }
  return texts;
}

RequestSource::RequestSource(const Requests& requests, const RandomStream& random)
    : requests_(requests),
      inputs_(random.branch("input_tokens")),
      outputs_(random.branch("output_tokens")),
      prefixes_(random.branch("shared_prefix")) {}

void RequestSource::describe(Request& request) {
  if (requests_.log) {
    const std::int64_t rows = std::ssize(requests_.log->requests);
    const LoggedRequest& logged = requests_.log->requests[request.id % rows];
    request.input_tokens = std::max<std::int64_t>(1, logged.input_tokens);
    request.output_tokens = std::max<std::int64_t>(1, logged.output_tokens);
    request.prefix_blocks = logged.prefix_blocks;
    // Each pass over the log has prompts of its own, so it hits the cache no more often than the first.
    if (const std::int64_t pass = request.id / rows; pass > 0) {
      for (std::int64_t& block : request.prefix_blocks) block = static_cast<std::int64_t>(mix(block, pass));
    }
  } else {
    if (requests_.input_tokens) request.input_tokens = requests_.input_tokens->draw_count(inputs_);
    if (requests_.output_tokens) request.output_tokens = requests_.output_tokens->draw_count(outputs_);
  }
  if (const auto& prefix = requests_.shared_prefix) request.prefix_blocks = {prefixes_.between(1, prefix->groups)};
  if (request.prefix_blocks.empty()) return;
  const std::int64_t whole_blocks = request.input_tokens / prefix_block_tokens(requests_);
  request.prefix_blocks.resize(std::min(std::ssize(request.prefix_blocks), whole_blocks));
}

}  // namespace clustersim
