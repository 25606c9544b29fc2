#include "sim/units.h"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>

namespace clustersim {
namespace {

struct DisplayUnit {
  double from;
  double size;
  const char* name;
};

std::string three_digits(double number) {
  const double size = std::abs(number);
  if (size < 99.95) return fmt::format("{:.3g}", number);
  if (size >= 1e15 || !std::isfinite(size)) return fmt::format("{:.3g}", number);
  std::string digits = fmt::format("{:.0f}", size);
  for (auto comma = std::ssize(digits) - 3; comma > 0; comma -= 3) digits.insert(digits.begin() + comma, ',');
  return number < 0 ? "-" + digits : digits;
}

std::string in_largest(double amount, std::initializer_list<DisplayUnit> units) {
  const DisplayUnit* chosen = units.begin();
  for (const DisplayUnit& unit : units) {
    if (std::abs(amount) >= 0.9995 * unit.from) chosen = &unit;
  }
  return three_digits(amount / chosen->size) + chosen->name;
}

std::string with_prefix(double amount) {
  return in_largest(
      amount,
      {{0, 1, " "}, {1e3, 1e3, " k"}, {1e6, 1e6, " M"}, {1e9, 1e9, " G"}, {1e12, 1e12, " T"}, {1e15, 1e15, " P"}});
}

}  // namespace

std::string human(Bytes bytes) { return with_prefix(bytes.value) + "B"; }
std::string human(Bandwidth rate) { return with_prefix(rate.value) + "B/s"; }
std::string human(FlopRate rate) { return with_prefix(rate.value) + "FLOP/s"; }
std::string human(Power power) { return with_prefix(power.value) + "W"; }

std::string human(Energy energy) {
  if (energy.value == 0) return "0 J";
  return in_largest(energy.value, {{0, 1e-3, " mJ"},
                                   {1, 1, " J"},
                                   {3.6e3, 3.6e3, " Wh"},
                                   {3.6e6, 3.6e6, " kWh"},
                                   {3.6e9, 3.6e9, " MWh"},
                                   {3.6e12, 3.6e12, " GWh"}});
}

std::string human(Seconds time) {
  if (time.value == 0) return "0 s";
  return in_largest(time.value, {{0, 1e-9, " ns"},
                                 {1e-6, 1e-6, " us"},
                                 {1e-3, 1e-3, " ms"},
                                 {1, 1, " s"},
                                 {120, 60, " min"},
                                 {7200, 3600, " h"},
                                 {172800, 86400, " d"}});
}

std::string human(double number) {
  return in_largest(number, {{0, 1, ""}, {1e6, 1e6, " M"}, {1e9, 1e9, " B"}, {1e12, 1e12, " T"}});
}

std::string percent(double share) {
  // Rounding must not turn some into none, or most into all.
  if (share > 1e-9 && share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1 - 1e-6) return ">99.9%";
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
