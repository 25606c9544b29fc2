#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "sim/units.h"

namespace clustersim {

// Powers of bytes, FLOPs, seconds, joules and money, as in Quantity.
using Dimension = std::array<int, 5>;

template <int... Powers>
constexpr Dimension dimension_of(Quantity<Powers...> /*quantity*/) {
  return {Powers...};
}

constexpr std::string_view catalog_currency = "USD";

// The limit on any time that a user gives: 250 years, within the horizon of `Time`.
constexpr Seconds longest_time{250 * 365 * 86400.0};

// A finite decimal number, times 10^`shift`. 1_000 is a thousand, and 010 is ten.
std::optional<double> parse_number(std::string_view text, int shift = 0);

// A number with its unit, in base units; for no dimension, a number or a percentage. The first currency that is met
// becomes `currency`, and another is refused. Throws InputError.
double parse_quantity(std::string_view text, Dimension dimension, std::string& currency);

// The most readable text that parses to exactly `value`.
std::string print_quantity(double value, Dimension dimension, const std::string& currency, bool in_bits = false);

// "size", "rate", "time", ...
std::string dimension_name(Dimension dimension);

}  // namespace clustersim
