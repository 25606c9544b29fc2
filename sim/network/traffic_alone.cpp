// What a sender does with the network to itself, so that a like one need not be simulated.

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "sim/network/traffic.h"
#include "sim/random.h"

namespace clustersim {

// For each of `folded_`, its link's place in `representatives_`.
std::vector<std::int32_t> Sender::places_of_folded() const {
  std::unordered_map<LinkId, std::int32_t> place_of;  // only looked up
  place_of.reserve(representatives_.size());
  for (const LinkId link : representatives_) place_of.emplace(link, place_of.size());
  std::vector<std::int32_t> places(folded_.size());
  std::ranges::transform(folded_, places.begin(), [&](const LinkWeight& use) { return place_of.at(use.link); });
  return places;
}

// The solver sees only the routes' rates alone and their tight links, and those links' numbers do not matter.
std::optional<std::uint64_t> Sender::signature_alone() {
  if (!traffic_.stale_.empty()) traffic_.refresh();
  if (exposed_ || shares_roomy_link_) return std::nullopt;
  std::uint64_t signature = representatives_.size();
  const auto add = [&](double value) { signature = mix(signature, std::bit_cast<std::uint64_t>(value)); };
  for (const LinkId link : representatives_) add(traffic_.capacities_[link].value);
  for (const Route& route : routes_) {
    signature = mix(signature, route.folded_count);
    add(route.rate_alone.value);
  }
  for (const std::int32_t place : places_of_folded()) signature = mix(signature, place);
  for (const LinkWeight& use : folded_) add(use.weight);
  return signature;
}

// Max-min fairness gives a connection at least an equal share of each link.
std::vector<Bandwidth> Sender::rates_when_crowded() const {
  struct Crowd {
    double earlier = 0, last = 0;  // the most connections of the streams before the last together, and of the last
    int last_stream = no_stream;
  };
  const std::vector<std::int32_t> places = places_of_folded();
  std::vector<Crowd> crowds(representatives_.size());
  for (const RouteId id : routes_by_stream()) {
    const Route& route = routes_[id];
    for (std::size_t use = route.first_folded; use < route.first_folded + route.folded_count; ++use) {
      Crowd& crowd = crowds[places[use]];
      if (std::exchange(crowd.last_stream, route.stream) != route.stream) crowd.earlier += std::exchange(crowd.last, 0);
      crowd.last = std::max(crowd.last, folded_[use].weight);
    }
  }
  std::vector<Bandwidth> rates;
  for (const Route& route : routes_) {
    Bandwidth& rate = rates.emplace_back(route.rate_alone);
    for (const std::int32_t place : std::span(places).subspan(route.first_folded, route.folded_count))
      rate = std::min(rate, traffic_.capacities_[representatives_[place]] / (crowds[place].earlier + crowds[place].last));
  }
  return rates;
}

std::vector<Bandwidth> Sender::peaks_alone(std::span<const std::pair<RouteId, Bandwidth>> limits) const {
  std::vector<Bandwidth> rates(routes_.size());
  for (const auto& [id, limit] : limits) rates[id] = std::max(rates[id], std::min(limit, routes_[id].rate_alone));
  const std::vector<std::int32_t> places = places_of_folded();
  std::vector<Bandwidth> peaks(representatives_.size());
  for (std::size_t id = 0; id < routes_.size(); ++id) {
    const Route& route = routes_[id];
    for (std::size_t use = route.first_folded; use < route.first_folded + route.folded_count; ++use)
      peaks[places[use]] = std::max(peaks[places[use]], rates[id] * folded_[use].weight);
  }
  return peaks;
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
  peaks.reserve(representatives_.size());
  for (const LinkId link : representatives_) peaks.push_back(traffic_.network_.take_peak(link));
  reach_peaks(peaks);
  return peaks;
}

void Sender::reach_peaks(std::span<const Bandwidth> peaks) {
  for (const auto& [link, place] : tight_) traffic_.peaks_[link] = std::max(traffic_.peaks_[link], peaks[place]);
}

}  // namespace clustersim
