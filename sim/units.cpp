#include "sim/units.h"

#include <fmt/core.h>

#include <cmath>

namespace clustersim {
namespace {

std::string three_digits(double number) {
  const double size = std::abs(number);
  return size >= 99.95 && size < 1e15 ? whole(std::llrint(number)) : fmt::format("{:.3g}", number);
}

// Each unit starts where the one before would round up to it.
DisplayScale rounding_up(DisplayScale scale) {
  for (DisplayUnit& unit : scale) unit.from *= 0.9995;
  return scale;
}

DisplayScale prefixed(const std::string& name) {
  DisplayScale scale{{0, 1, ' ' + name}};
  for (const std::string prefix : {" k", " M", " G", " T", " P"}) {
    const double size = 1000 * scale.back().size;
    scale.push_back({size, size, prefix + name});
  }
  return rounding_up(scale);
}

const DisplayUnit& unit_for(double amount, std::string_view scale) {
  const DisplayScale& units = display_scales().at(scale);
  const DisplayUnit* chosen = units.data();
  for (const DisplayUnit& unit : units) {
    if (amount >= unit.from) chosen = &unit;
  }
  return *chosen;
}

}  // namespace

const std::map<std::string_view, DisplayScale>& display_scales() {
  static const std::map<std::string_view, DisplayScale> scales{
      {"1", rounding_up({{0, 1, ""}, {1e6, 1e6, " M"}, {1e9, 1e9, " B"}, {1e12, 1e12, " T"}})},
      {"B", prefixed("B")},
      {"B/s", prefixed("B/s")},
      {"FLOP/s", prefixed("FLOP/s")},
      {"W", prefixed("W")},
      {"J", rounding_up({{0, 1e-3, " mJ"},
                         {1, 1, " J"},
                         {3.6e3, 3.6e3, " Wh"},
                         {3.6e6, 3.6e6, " kWh"},
                         {3.6e9, 3.6e9, " MWh"},
                         {3.6e12, 3.6e12, " GWh"}})},
      {"s", rounding_up({{0, 1e-9, " ns"},
                         {1e-6, 1e-6, " us"},
                         {1e-3, 1e-3, " ms"},
                         {1, 1, " s"},
                         {120, 60, " min"},
                         {7200, 3600, " h"},
                         {172800, 86400, " d"}})},
      {"months", {{0, 365 * 86400.0 / 12, " months"}}},
      // Rounding must not turn some into none, or most into all.
      {"%", {{0, 0.01, "%"}, {1e-9, 0, "<0.1%"}, {0.0005, 0.01, "%"}, {0.9995, 0, ">99.9%"}, {1 - 1e-6, 0.01, "%"}}}};
  return scales;
}

std::string in_scale(double amount, std::string_view scale) {
  if (amount == 0) return '0' + unit_for(1, scale).name;
  const DisplayUnit& unit = unit_for(std::abs(amount), scale);
  return three_digits(amount / unit.size) + unit.name;
}

std::string human(Bytes bytes) { return in_scale(bytes.value, "B"); }
std::string human(Bandwidth rate) { return in_scale(rate.value, "B/s"); }
std::string human(FlopRate rate) { return in_scale(rate.value, "FLOP/s"); }
std::string human(Power power) { return in_scale(power.value, "W"); }
std::string human(Energy energy) { return in_scale(energy.value, "J"); }
std::string human(Seconds time) { return in_scale(time.value, "s"); }
std::string human(double number) { return in_scale(number, "1"); }

std::string percent(double share) {
  if (const DisplayUnit& unit = unit_for(share, "%"); unit.size == 0) return unit.name;
  std::string digits = fmt::format("{:.1f}", 100 * share);
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  return digits + '%';
}

std::string whole(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (auto comma = std::ssize(digits) - 3; comma > (number < 0 ? 1 : 0); comma -= 3) digits.insert(comma, 1, ',');
  return digits;
}

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", whole(number), noun, number == 1 ? "" : "s");
}

}  // namespace clustersim
