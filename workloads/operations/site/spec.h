#pragma once

#include <cstdint>
#include <optional>

#include "sim/registry.h"
#include "topology/hardware.h"
#include "workloads/job/charges.h"

namespace clustersim {

inline constexpr Seconds one_hour{3600};
inline constexpr Seconds one_year{365 * 86400.0};

struct Cooling {
  double pue = 1;
  Power rack_limit;        // the heat that it takes out of one rack
  double rated_inlet = 0;  // the warmest air or liquid, in Celsius, with which a GPU holds its power limit
};

Registry<Cooling> cooling_kinds();

struct RackSpec {
  int units = 42;
  std::optional<Power> power_limit, cooling_limit;
  std::optional<int> servers;
  MoneyRate rent;
};

struct Circuit {
  double volts = 415;
  int phases = 3;
  std::optional<double> amps;
};

enum class Redundancy : std::uint8_t { none, one_more, twice };

struct Supplies {
  Power rating{3000};
  double headroom = 0.25;
  Redundancy redundancy = Redundancy::one_more;
};

// The `site` key of a scenario.
struct SiteSpec {
  std::optional<Named<Cooling>> cooling;
  std::optional<double> pue;
  std::optional<double> inlet_celsius;
  std::optional<Power> power_limit;  // at the meter
  bool cap_to_limit = false;
  std::optional<int> racks;
  RackSpec rack;
  Circuit circuit;
  Supplies supplies;

  Seconds life = 5 * one_year;
  std::optional<double> utilization;
  std::optional<EnergyPrice> electricity;
  double maintenance = 0.05;  // a year, of the hardware's price
  MoneyRate staff;
  Money facility;
  double discount_rate = 0;  // a year
  double resale = 0;         // at the end of its life, of the price of the hardware that is bought
};

// The `cloud` key.
struct CloudSpec {
  std::optional<MoneyRate> price;  // of one GPU
  std::optional<Seconds> burst_after;
  Seconds startup{300};
  std::optional<int> max_gpus;

  // 0 when not known.
  MoneyRate price_of(const Gpu& gpu) const { return price.value_or(gpu.rental_price); }
};

}  // namespace clustersim
