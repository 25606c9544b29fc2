// What a sender does with the network to itself, so that a like one need not be simulated.

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "sim/network/traffic.h"
#include "sim/random.h"

namespace clustersim {

// The solver sees only the routes' rates alone and their tight links, and those links' numbers do not matter.
std::optional<std::uint64_t> Sender::signature_alone() {
  if (!traffic_.stale_.empty()) traffic_.refresh();
  if (exposed_ || shares_roomy_link_) return std::nullopt;
  std::uint64_t signature = tight_.size();
  const auto add = [&](double value) { signature = mix(signature, std::bit_cast<std::uint64_t>(value)); };
  std::unordered_map<LinkId, std::size_t> places;  // in `tight_`; only looked up
  for (const TightLinks& alike : tight_) {
    places.emplace(alike.representative, places.size());
    add(traffic_.capacities_[alike.representative].value);
  }
  for (const Route& route : routes_) {
    signature = mix(signature, route.folded_count);
    add(route.rate_alone.value);
    for (const auto& [link, weight] : folded(route)) {
      signature = mix(signature, places.at(link));
      add(weight);
    }
  }
  return signature;
}

void Sender::watch_peaks() {
  take_peaks();
  watching_peaks_ = true;
}

std::optional<std::vector<Bandwidth>> Sender::watched_peaks() {
  if (!std::exchange(watching_peaks_, false)) return std::nullopt;
  return take_peaks();
}

// From the solver into the links' totals.
std::vector<Bandwidth> Sender::take_peaks() {
  std::vector<Bandwidth> peaks;
  peaks.reserve(tight_.size());
  for (const TightLinks& alike : tight_) peaks.push_back(traffic_.network_.take_peak(alike.representative));
  reach_peaks(peaks);
  return peaks;
}

void Sender::reach_peaks(std::span<const Bandwidth> peaks) {
  for (std::size_t place = 0; place < tight_.size(); ++place) {
    for (const LinkId link : tight_[place].links) traffic_.peaks_[link] = std::max(traffic_.peaks_[link], peaks[place]);
  }
}

}  // namespace clustersim
