#include "sim/network/link_sums.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace clustersim {

void LinkSums::open(std::size_t number) {
  if (number >= places_.size()) places_.resize(number + 1, -1);
  if (open_.size() == pages_.size()) pages_.emplace_back();
  places_[number] = static_cast<std::int32_t>(open_.size());
  open_.push_back(number);
}

void LinkSums::drain(const auto& visit) {
  for (const std::size_t number : open_) {
    Page& page = pages_[std::exchange(places_[number], -1)];
    for (; page.used != 0; page.used &= page.used - 1) {
      const int at = std::countr_zero(page.used);
      visit(static_cast<LinkId>(number * page_size + at), std::exchange(page.sums[at], 0));
    }
  }
  open_.clear();
}

Demand LinkSums::take() {
  std::size_t links = 0;
  for (const Page& page : std::span(pages_).first(open_.size())) links += std::popcount(page.used);
  Demand demand(links);
  std::ranges::sort(open_);
  auto next = demand.begin();
  drain([&](LinkId link, double weight) { *next++ = {link, weight}; });
  return demand;
}

Bandwidth LinkSums::take_rate_alone(std::span<const Bandwidth> capacities) {
  Bandwidth rate = unlimited;
  drain([&](LinkId link, double weight) { rate = std::min(rate, capacities[link] / weight); });
  return rate;
}

}  // namespace clustersim
