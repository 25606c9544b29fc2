#include "analysis/trust/likeness.h"

#include <algorithm>
#include <cmath>

namespace clustersim {

double Neighbour::error() const { return std::log(measurement->slowdown); }

const MeasuredFeature* find_feature(const Measurement& measurement, std::string_view name) {
  const auto found = std::ranges::find(measurement.features, name, &MeasuredFeature::name);
  return found == measurement.features.end() ? nullptr : found->get();
}

std::vector<Neighbour> neighbours_of(const Features& job, std::span<const Measurement> measurements,
                                     std::string_view figure) {
  std::vector<Neighbour> neighbours;
  for (const Measurement& measurement : measurements) {
    if (measurement.figure == figure) neighbours.push_back({&measurement});
  }
  for (std::size_t i = 0; i < job.all.size(); ++i) {
    const Feature& own = job.all[i];
    const double doublings = std::log2(own.amount);
    std::size_t column = 0;  // the rows of a table have their features in one order
    for (Neighbour& neighbour : neighbours) {
      const auto& all = neighbour.measurement->features;
      if (column >= all.size() || all[column]->name != own.name) {
        column = std::ranges::find(all, own.name, &MeasuredFeature::name) - all.begin();
      }
      const MeasuredFeature* theirs = column < all.size() ? all[column].get() : nullptr;
      if (theirs != nullptr && own.amount > 0 && std::isfinite(theirs->doublings)) {
        const double apart = std::abs(doublings - theirs->doublings);
        neighbour.distance += own.weight * apart;
        if (apart < std::log2(1.15)) neighbour.alike |= std::uint64_t{1} << i;
      } else if (theirs != nullptr && theirs->word == own.word) {
        neighbour.alike |= std::uint64_t{1} << i;
      } else {
        neighbour.distance += own.weight;
      }
    }
  }
  std::ranges::stable_sort(neighbours, {}, &Neighbour::distance);
  return neighbours;
}

double weight_at(double further) { return 1 / ((1 + further / 2) * (1 + further / 2)); }

std::uint64_t words_from(const Features& job, Feature::Role least) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < job.all.size(); ++i) {
    if (job.all[i].role >= least && job.all[i].amount == 0) bits |= std::uint64_t{1} << i;
  }
  return bits;
}

std::uint64_t named(const Features& job, std::initializer_list<std::string_view> names) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < job.all.size(); ++i) {
    if (std::ranges::count(names, job.all[i].name) > 0) bits |= std::uint64_t{1} << i;
  }
  return bits;
}

}  // namespace clustersim
