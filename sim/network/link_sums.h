#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/network/transfer.h"

namespace clustersim {

// Adds up weights by link without sorting them. It has a page of sums for each run of links that is in use, so its cost
// follows the links that it is given, and not the size of the cluster. Reuse one, and it allocates nothing.
class LinkSums {
 public:
  void add(LinkId link, double weight) {
    if (weight <= 0) return;
    const auto number = static_cast<std::size_t>(link) / page_size;
    if (number >= places_.size() || places_[number] < 0) open(number);
    Page& page = pages_[places_[number]];
    page.sums[static_cast<std::size_t>(link) % page_size] += weight;
    page.used |= 1U << (static_cast<std::size_t>(link) % page_size);
  }
  // Of a link that has been added.
  double operator[](LinkId link) const {
    return pages_[places_[static_cast<std::size_t>(link) / page_size]].sums[static_cast<std::size_t>(link) % page_size];
  }

  // These two leave it empty.
  Demand take();
  Bandwidth take_rate_alone(std::span<const Bandwidth> capacities);

 private:
  static constexpr std::size_t page_size = 32;
  struct Page {
    std::array<double, page_size> sums{};
    std::uint32_t used = 0;  // a bit for each
  };

  void open(std::size_t number);
  void drain(const auto& visit);

  std::vector<std::int32_t> places_;  // in `pages_`, by page number; -1 for a page that is not open
  std::vector<std::size_t> open_;     // page numbers
  std::vector<Page> pages_;
};

}  // namespace clustersim
