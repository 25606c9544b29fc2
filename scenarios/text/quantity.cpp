#include "scenarios/text/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// A unit is 10^shift * factor / divisor base units. `shift` moves the decimal point of the text, so 3.35 TB is exact.
struct InputUnit {
  std::string spelling;
  Dimension dimension{};
  int shift = 0;
  double factor = 1;
  double divisor = 1;

  double size() const { return std::pow(10, shift) * factor / divisor; }
};

std::vector<InputUnit> make_simple_units() {
  std::vector<InputUnit> units;
  const auto add = [&](std::initializer_list<const char*> spellings, auto quantity, int shift, double factor) {
    for (const char* spelling : spellings) units.push_back({spelling, dimension_of(quantity), shift, factor});
  };
  const auto add_prefixed = [&](std::initializer_list<const char*> spellings, auto quantity, double factor) {
    for (const std::string spelling : spellings) {
      int power = 0;
      for (const std::string prefix : {"", "k", "M", "G", "T", "P", "E"}) {
        units.push_back({prefix + spelling, dimension_of(quantity), 3 * power, factor});
        const std::string capital = power == 1 ? "K" : prefix;
        if (power == 1) units.push_back({capital + spelling, dimension_of(quantity), 3, factor});
        if (power > 0 && dimension_of(quantity)[0] != 0) {
          units.push_back(
              {fmt::format("{}i{}", capital, spelling), dimension_of(quantity), 0, std::ldexp(factor, 10 * power)});
        }
        ++power;
      }
    }
  };
  add({"ns"}, Seconds{}, -9, 1);
  add({"us", "\u00b5s", "\u03bcs"}, Seconds{}, -6, 1);
  add({"ms"}, Seconds{}, -3, 1);
  add({"s", "sec", "second", "seconds"}, Seconds{}, 0, 1);
  add({"min", "minute", "minutes"}, Seconds{}, 0, 60);
  add({"h", "hr", "hour", "hours"}, Seconds{}, 0, 3600);
  add({"d", "day", "days"}, Seconds{}, 0, 86400);
  add({"week", "weeks"}, Seconds{}, 0, 7 * 86400);
  add({"y", "yr", "year", "years"}, Seconds{}, 0, 365 * 86400);
  add({"byte", "bytes"}, Bytes{}, 0, 1);
  add_prefixed({"b", "bit"}, Bytes{}, 0.125);
  add_prefixed({"B"}, Bytes{}, 1);
  add_prefixed({"bps"}, Bandwidth{}, 0.125);
  add_prefixed({"Bps"}, Bandwidth{}, 1);
  add_prefixed({"FLOP", "OP"}, Flops{}, 1);
  add_prefixed({"FLOPS", "OPS"}, FlopRate{}, 1);
  add_prefixed({"Hz"}, Frequency{}, 1);
  add_prefixed({"W"}, Power{}, 1);
  add_prefixed({"J"}, Energy{}, 1);
  add_prefixed({"Wh"}, Energy{}, 3600);
  return units;
}

bool is_currency(std::string_view text) {
  return text.size() == 3 && std::ranges::all_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

// A currency, alone or as results are printed: "M USD".
std::optional<InputUnit> money_unit(std::string_view text) {
  constexpr std::string_view prefixes = "kMB";
  const std::size_t prefix = text.size() > 4 && text[1] == ' ' ? prefixes.find(text[0]) : std::string_view::npos;
  if (prefix != std::string_view::npos) text = trimmed(text.substr(1));
  if (!is_currency(text)) return std::nullopt;
  InputUnit unit{std::string(text), dimension_of(Money{})};
  unit.shift = prefix == std::string_view::npos ? 0 : 3 * static_cast<int>(prefix + 1);
  return unit;
}

// What one part of a unit may mean: the unit of exactly that spelling, or else all those in another letter case.
std::vector<InputUnit> simple_unit_candidates(std::string_view text) {
  static const std::vector<InputUnit> units = make_simple_units();
  if (const auto exact = std::ranges::find(units, text, &InputUnit::spelling); exact != units.end()) return {*exact};
  std::vector<InputUnit> candidates;
  const std::string lower = lower_case(text);
  for (const InputUnit& unit : units) {
    if (lower_case(unit.spelling) == lower) candidates.push_back(unit);
  }
  return candidates;
}

// What "GB/s", "/h" or "USD/kWh" may mean as a unit of `dimension`.
std::vector<InputUnit> unit_candidates(std::string_view text, Dimension dimension) {
  if (std::ranges::count(text, '/') > 3) return {};
  std::size_t slash = text.find('/');
  const std::string_view numerator = trimmed(text.substr(0, slash));
  std::vector<InputUnit> candidates = numerator.empty() ? std::vector<InputUnit>(1) : simple_unit_candidates(numerator);
  if (const std::optional<InputUnit> money = money_unit(numerator); money && dimension[4] != 0) candidates = {*money};
  while (slash != std::string_view::npos) {
    text.remove_prefix(slash + 1);
    slash = text.find('/');
    std::vector<InputUnit> quotients;
    for (const InputUnit& denominator : simple_unit_candidates(trimmed(text.substr(0, slash)))) {
      for (InputUnit unit : candidates) {
        unit.spelling += "/" + denominator.spelling;
        std::ranges::transform(unit.dimension, denominator.dimension, unit.dimension.begin(), std::minus{});
        unit.shift -= denominator.shift;
        unit.divisor *= denominator.factor;
        quotients.push_back(std::move(unit));
      }
    }
    candidates = std::move(quotients);
  }
  std::erase_if(candidates, [&](const InputUnit& unit) { return unit.dimension != dimension; });
  return candidates;
}

struct DimensionInfo {
  std::string name;
  std::vector<std::string> suggested;  // what a bare number may have meant
  std::vector<std::string> shown;      // for printing: the base unit first, and of two equally short texts the later
};

DimensionInfo dimension_info(Dimension dimension, const std::string& currency, bool in_bits = false) {
  const auto is = [&](auto quantity) { return dimension == dimension_of(quantity); };
  if (is(Bytes{})) {
    return {"size", {"B", "MB", "GB", "GiB"}, {"B", "KiB", "MiB", "GiB", "TiB", "kB", "MB", "GB", "TB", "PB"}};
  }
  if (is(Bandwidth{}) && in_bits) return {"data rate", {}, {"B/s", "Mb/s", "Gb/s"}};
  if (is(Bandwidth{})) return {"data rate", {"Gb/s", "GB/s"}, {"B/s", "GiB/s", "kB/s", "MB/s", "GB/s", "TB/s"}};
  if (is(Seconds{})) return {"time", {"ms", "s", "min", "h"}, {"s", "ns", "us", "ms", "min", "h", "d"}};
  if (is(Flops{})) return {"FLOP count", {"GFLOP", "TFLOP"}, {"FLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"}};
  if (is(FlopRate{})) return {"FLOP rate", {"TFLOP/s"}, {"FLOP/s", "GFLOP/s", "TFLOP/s"}};
  if (is(Frequency{})) return {"frequency", {"/s", "/min", "/h"}, {"/s", "/d", "/h", "/s", "MHz", "GHz"}};
  if (is(Power{})) return {"power", {"W", "kW"}, {"W", "kW", "MW"}};
  if (is(Energy{})) return {"energy", {"J", "kWh"}, {"J", "kWh", "MWh"}};

  const std::array<std::string, 5> bases{"B", "FLOP", "s", "J",
                                         currency.empty() ? std::string(catalog_currency) : currency};
  const std::string& money = bases.back();
  if (is(MoneyRate{}))
    return {"price for a time", {money + "/h", money + "/year"}, {money + "/s", money + "/year", money + "/h"}};
  if (is(Money{} / Energy{})) return {"price of energy", {money + "/kWh"}, {money + "/J", money + "/kWh"}};
  std::string base;
  for (std::size_t i = 0; i < bases.size(); ++i) {
    if (dimension[i] > 0) base.insert(0, bases[i]);
    for (int power = dimension[i]; power < 0; ++power) base += "/" + bases[i];
  }
  return {is(Money{}) ? "price" : "quantity in " + base, {base}, {base}};
}

// The length of the number that starts `text`.
std::size_t number_length(std::string_view text) {
  std::size_t end = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
  end = std::min(text.size(), text.find_first_not_of("0123456789_.", end));
  if (end == text.size() || (text[end] != 'e' && text[end] != 'E')) return end;
  const std::size_t digits = text.find_first_not_of("+-", end + 1);
  if (digits >= text.size() || !is_digit(text[digits])) return end;
  return std::min(text.size(), text.find_first_not_of("0123456789", digits));
}

std::string example_values(std::string_view number, const std::vector<std::string>& units) {
  std::string text;
  for (const std::string& unit : units) {
    if (!text.empty()) text += &unit == &units.back() ? " or " : ", ";
    text += fmt::format("'{} {}'", number.substr(0, 30), unit);
  }
  return text;
}

InputUnit resolve_unit(std::string_view number, std::string_view unit, Dimension dimension,
                       const std::string& currency) {
  const std::vector<InputUnit> candidates = unit_candidates(unit, dimension);
  if (candidates.empty()) {
    const DimensionInfo info = dimension_info(dimension, currency);
    const std::string problem = unit.empty() ? fmt::format("a {} needs its unit", info.name)
                                             : fmt::format("{} is not a unit of {}", in_quotes(unit), info.name);
    throw InputError(fmt::format("{}. Write, for example, {}", problem, example_values(number, info.suggested)));
  }
  std::vector<std::string> meanings;
  std::vector<double> sizes;
  for (const InputUnit& candidate : candidates) {
    if (std::ranges::find(sizes, candidate.size()) != sizes.end()) continue;
    sizes.push_back(candidate.size());
    meanings.push_back(candidate.spelling);
  }
  if (meanings.size() > 1) {
    throw InputError(
        fmt::format("{} could mean {}: b is bits and B is bytes", in_quotes(unit), example_values(number, meanings)));
  }
  return candidates.front();
}

[[noreturn]] void refuse_number(std::string_view text, Dimension dimension, const std::string& currency) {
  const std::string_view rest = trimmed(text.substr(number_length(text)));
  std::string advice;
  if (rest.empty() && std::ranges::any_of(text, is_digit)) {
    advice = ". It is malformed or out of range";
  } else if (!rest.empty() && rest.size() < text.size() && (rest.starts_with(',') || is_digit(rest[0]))) {
    advice = ". Write a number as 1000, 1_000 or 1.5";
  } else if (dimension != Dimension{}) {
    advice = ". Write, for example, " + example_values("10", dimension_info(dimension, currency).suggested);
  } else if (rest.size() == 1 && rest.size() < text.size()) {
    advice = ". Write it in full, as in 8192 or 15e12";
  }
  throw InputError(fmt::format("expected a {}, not {}{}", dimension_name(dimension), in_quotes(text), advice));
}

}  // namespace

std::optional<double> parse_number(std::string_view text, int shift) {
  if (text.empty() || number_length(text) != text.size() || text.starts_with('_')) return std::nullopt;
  std::string digits(text.substr(text.starts_with('+') ? 1 : 0));
  std::erase(digits, '_');
  if (shift != 0) {
    const std::size_t e = digits.find_first_of("eE");
    const std::optional<double> exponent = e == std::string::npos ? 0 : parse_number(digits.substr(e + 1));
    if (!exponent) return std::nullopt;
    digits = fmt::format("{}e{:.0f}", digits.substr(0, e), *exponent + shift);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return value == 0 ? 0 : value;  // not -0
}

double parse_quantity(std::string_view text, Dimension dimension, std::string& currency) {
  text = trimmed(text);
  const std::string_view number = text.substr(0, number_length(text));
  std::string_view unit = trimmed(text.substr(number.size()));
  const std::optional<double> bare = parse_number(number);
  if (!bare || unit.starts_with(',') || (!unit.empty() && is_digit(unit[0]))) refuse_number(text, dimension, currency);
  if (unit.empty() && (dimension == Dimension{} || *bare == 0)) return *bare;
  if (dimension == Dimension{}) {
    if (unit != "%") refuse_number(text, dimension, currency);
    return parse_number(number, -2).value_or(0);
  }

  constexpr std::string_view both_ways = " bidirectional";
  const bool halved = dimension == dimension_of(Bandwidth{}) && lower_case(unit).ends_with(both_ways);
  if (halved) unit = trimmed(unit.substr(0, unit.size() - both_ways.size()));
  const InputUnit resolved = resolve_unit(number, unit, dimension, currency);
  if (dimension[4] != 0) {
    if (currency.empty()) currency = resolved.spelling.substr(0, 3);
    if (!resolved.spelling.starts_with(currency)) {
      throw InputError(fmt::format("a scenario has one currency, and another price is in {}", currency));
    }
  }
  const std::optional<double> shifted = parse_number(number, resolved.shift);
  const double value = shifted.value_or(0) * resolved.factor / resolved.divisor / (halved ? 2 : 1);
  if (!shifted || !std::isfinite(value)) throw InputError(in_quotes(text) + " is out of range");
  return value;
}

std::string print_quantity(double value, Dimension dimension, const std::string& currency, bool in_bits) {
  // YAML 1.1 readers take 1e-05 for text.
  const auto digits = [](double number) {
    std::string text = fmt::format("{}", number);
    if (text.find('e') != std::string::npos && text.find('.') == std::string::npos) text.insert(text.find('e'), ".0");
    return text;
  };
  if (dimension == Dimension{}) return digits(value);

  const std::vector<std::string> units = dimension_info(dimension, currency, in_bits).shown;
  std::string best = digits(value) + " " + units.front();
  if (value == 0 || !std::isfinite(value)) return best;
  std::size_t best_length = std::string::npos;
  for (const std::string& spelling : units) {
    const InputUnit unit = unit_candidates(spelling, dimension).front();
    const std::string number = fmt::format("{:.15g}", value / unit.size());
    if (parse_number(number, unit.shift).value_or(0) * unit.factor / unit.divisor != value) continue;
    const std::size_t length =
        number.size() + (std::abs(value) < unit.size() ? 1 : 0) + (number.find('e') == std::string::npos ? 0 : 20);
    if (length > best_length) continue;
    best = fmt::format("{} {}", number, spelling);
    best_length = length;
  }
  return best;
}

std::string dimension_name(Dimension dimension) {
  return dimension == Dimension{} ? "number" : dimension_info(dimension, "").name;
}

}  // namespace clustersim
