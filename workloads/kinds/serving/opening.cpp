#include "workloads/kinds/serving/opening.h"

#include <algorithm>
#include <array>

namespace clustersim {

Opening opening_of(const ServingWorkload& service, const RandomStream& random) {
  const Requests& requests = service.requests;
  const ServingSoftware& software = service.software;
  if (!software.opening_tokens || !software.mixed_batches || service.batching.value.whole_batches || service.prefill ||
      requests.log || !requests.input_tokens || !requests.output_tokens) {
    return {};
  }
  const std::int64_t clients = requests.load.arrival->most_in_flight().value_or(0);
  if (requests.load.count && *requests.load.count <= clients) return {};  // none comes back

  const double each = static_cast<double>(clients) / service.replicas;
  const auto most_tokens = static_cast<double>(*software.opening_tokens * service.parallel.data);
  const double iterations = each * std::min(1.0, requests.input_tokens->mean() / most_tokens);
  // Answers whose lengths differ by more iterations than that spread the clients by themselves.
  RandomStream draws = random.branch("opening");
  std::array<std::int64_t, 32> lengths{};
  std::ranges::generate(lengths, [&] { return requests.output_tokens->draw_count(draws); });
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  if (static_cast<double>(longest - shortest) >= iterations) return {};
  return {clients, most_tokens, each / requests.output_tokens->mean()};
}

}  // namespace clustersim
