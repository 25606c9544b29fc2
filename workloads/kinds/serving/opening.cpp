#include "workloads/kinds/serving/opening.h"

#include <algorithm>
#include <array>

namespace clustersim {

Opening opening_of(const ServingWorkload& service, const RandomStream& random) {
  const Requests& requests = service.requests;
  const ServingSoftware& software = service.software;
  if (!software.opening_tokens || !software.mixed_batches || service.batching.value.whole_batches || service.prefill ||
      requests.is_replay() || !generates_tokens(service.model)) {
    return {};
  }
  const std::int64_t clients = requests.load.arrival->most_in_flight().value_or(0);
  if (clients == 0 || (requests.load.count && *requests.load.count <= clients)) return {};  // none comes back

  const double each = static_cast<double>(clients) / service.replicas;
  const auto most_tokens = static_cast<double>(*software.opening_tokens * service.parallel.data);
  const double iterations = each * std::min(1.0, mean_input_tokens(requests) / most_tokens);
  // Answers whose lengths differ by more iterations than that spread the clients by themselves.
  RandomStream draws = random.branch("opening");
  std::array<std::int64_t, 32> lengths{};
  std::ranges::generate(lengths, [&] {
    if (!requests.log) return requests.output_tokens->draw_count(draws);
    return requests.log->requests[draws.between(0, std::ssize(requests.log->requests) - 1)].output_tokens;
  });
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  if (static_cast<double>(longest - shortest) >= iterations) return {};
  return {clients, most_tokens, each / mean_output_tokens(requests)};
}

}  // namespace clustersim
