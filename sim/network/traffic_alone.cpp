// What a sender does with the network to itself, so that a like one need not be simulated.

#include <algorithm>
#include <bit>
#include <boost/container/flat_map.hpp>
#include <ranges>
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

// Max-min fairness gives a connection at least an equal share of each link. What the streams cost is added up wherever
// they meet the route, so that a new rival shows even beside a worse one.
std::vector<Bandwidth> Sender::rates_when_crowded() const {
  const std::vector<std::int32_t> places = places_of_folded();
  const auto uses_of = [](const Route& route) {
    return std::views::iota(route.first_folded, route.first_folded + route.folded_count);
  };
  // The most connections of each stream.
  std::vector<boost::container::flat_map<int, double>> widest(representatives_.size());
  for (const Route& route : routes_) {
    for (const std::size_t use : uses_of(route)) {
      double& connections = widest[places[use]][route.stream];
      connections = std::max(connections, folded_[use].weight);
    }
  }
  std::vector<Bandwidth> rates;
  rates.reserve(routes_.size());
  boost::container::flat_map<int, Bandwidth> beside;  // each other stream that slows the route
  for (const Route& route : routes_) {
    beside.clear();
    for (const std::size_t use : uses_of(route)) {
      for (const auto& [stream, connections] : widest[places[use]]) {
        const Bandwidth share = traffic_.capacities_[folded_[use].link] / (folded_[use].weight + connections);
        if (stream == route.stream || share >= route.rate_alone) continue;
        Bandwidth& least = beside.try_emplace(stream, share).first->second;
        least = std::min(least, share);
      }
    }
    double slowdown = 1;
    for (const auto& [stream, rate] : beside) slowdown += route.rate_alone / rate - 1;
    rates.push_back(route.rate_alone / slowdown);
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
