#include "sim/results/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/units.h"

namespace clustersim {
namespace {

const Figure::Value* known_figure(const Figures& figures, std::string_view path) {
  const Figure* figure = find_figure(figures, path);
  if (figure == nullptr || std::holds_alternative<std::monostate>(figure->value)) return nullptr;
  const auto* real = std::get_if<double>(&figure->value);
  return real == nullptr || std::isfinite(*real) ? &figure->value : nullptr;
}

template <class List>
const List& list_or_empty(const Figures& figures, std::string_view path) {
  static const List empty;
  const auto* list = std::get_if<List>(known_figure(figures, path));
  return list != nullptr ? *list : empty;
}

// As stored tables name it, and as it ends a key.
struct UnitNames {
  Unit unit;
  std::string_view symbol, suffix;
};
constexpr std::array<UnitNames, 6> unit_names{{{Unit::seconds, "s", "_s"},
                                               {Unit::bytes, "B", "_bytes"},
                                               {Unit::bytes_per_second, "B/s", "_bytes_per_s"},
                                               {Unit::per_second, "1/s", ""},
                                               {Unit::watts, "W", "_w"},
                                               {Unit::joules, "J", "_j"}}};

UnitNames names_of(Unit unit) {
  const auto* names = std::ranges::find(unit_names, unit, &UnitNames::unit);
  return names != unit_names.end() ? *names : UnitNames{unit, "1", ""};
}

std::string_view first_path(std::string_view pattern) {
  pattern.remove_prefix(pattern.find('{') + 1);
  return pattern.substr(0, pattern.find_first_of(":}"));
}

struct InWords {
  Unit unit;

  std::string operator()(std::monostate /*unknown*/) const { return "-"; }
  std::string operator()(bool yes) const { return yes ? "yes" : "no"; }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(double number) const { return std::isfinite(number) ? human(number, unit) : "-"; }
  std::string operator()(std::int64_t number) const {
    const bool plain = unit == Unit::number || unit == Unit::none;
    return plain && std::abs(number) < 10'000'000 ? whole(number) : (*this)(static_cast<double>(number));
  }
  std::string operator()(const Figure& figure) const {
    return key_in_words(figure.key, figure.metric.unit) + ' ' + std::visit(InWords{figure.metric.unit}, figure.value);
  }

  template <class T>
  std::string operator()(const std::vector<T>& list) const {
    return listed(list, *this);
  }
};

}  // namespace

std::string_view scale_of(Unit unit) {
  if (unit == Unit::share) return "%";
  return unit == Unit::per_second ? "1" : symbol_of(unit);
}

std::string human(double number, Unit unit) {
  return unit == Unit::share ? percent(number) : in_scale(number, scale_of(unit));
}

std::string_view symbol_of(Unit unit) { return names_of(unit).symbol; }

bool known(const Figures& figures, std::string_view path) { return known_figure(figures, path) != nullptr; }

bool is_true(const Figures& figures, std::string_view path) {
  const bool* flag = std::get_if<bool>(known_figure(figures, path));
  return flag != nullptr && *flag;
}

std::string shown(const Figures& figures, std::string_view path) {
  const Figure* figure = find_figure(figures, path);
  return figure != nullptr ? std::visit(InWords{figure->metric.unit}, figure->value) : "-";
}

std::string filled(const Figures& figures, std::string_view pattern) {
  const std::size_t open = pattern.find('{');
  if (open == std::string_view::npos) return std::string(pattern);
  const std::size_t close = pattern.find('}', open);
  const std::string_view path = first_path(pattern);
  const std::string_view noun = pattern.substr(0, close).substr(open + 1 + path.size());
  return fmt::format(
      "{}{}{}", pattern.substr(0, open),
      noun.empty() ? shown(figures, path) : counted(std::llround(number_or_zero(figures, path)), noun.substr(1)),
      filled(figures, pattern.substr(close + 1)));
}

std::string if_known(const Figures& figures, std::string_view pattern) {
  return known(figures, first_path(pattern)) ? filled(figures, pattern) : "";
}

std::string if_any(const Figures& figures, std::string_view pattern) {
  return number_or_zero(figures, first_path(pattern)) > 0 ? filled(figures, pattern) : "";
}

std::string shown_parts(const Figures& figures, std::string_view path) {
  const Figures& all = figures_under(figures, path);
  std::vector<std::pair<double, const Figure*>> parts;
  double sum = 0;
  for (const Figure& part : all) {
    const bool numeric = std::holds_alternative<double>(part.value) || std::holds_alternative<std::int64_t>(part.value);
    const double amount = numeric && part.key != "total" ? number_at(all, part.key) : 0;
    if (amount > 0) sum += parts.emplace_back(amount, &part).first;
  }
  std::ranges::stable_sort(parts, [](const auto& a, const auto& b) { return a.first > b.first; });

  return listed(parts, [&](const auto& part) {
    return fmt::format("{} ({})", InWords{}(*part.second), percent(part.first / sum));
  });
}

std::string shown_interval(const Figures& job, std::string_view path) {
  std::string low = if_known(job, fmt::format("{{interval.low.{}}}", path));
  const std::string high = if_known(job, fmt::format("{{interval.high.{}}}", path));
  if (low.empty() || low == high) return low;
  return low + (high.empty() ? " or more" : " to " + high);
}

std::string relative_interval(double value, double low, double high) {
  const auto end = [](double times) {
    return times < 3 ? fmt::format("{:+.0f}%", 100 * (times - 1)) : "x" + human(std::round(times));
  };
  return value > 0 && low <= high ? end(low / value) + " to " + end(high / value) : "";
}

const Figures& figures_under(const Figures& figures, std::string_view path) {
  return list_or_empty<Figures>(figures, path);
}

const std::vector<Figures>& list_at(const Figures& figures, std::string_view path) {
  return list_or_empty<std::vector<Figures>>(figures, path);
}

const std::vector<std::string>& texts_at(const Figures& figures, std::string_view path) {
  return list_or_empty<std::vector<std::string>>(figures, path);
}

double number_or_zero(const Figures& figures, std::string_view path) {
  return known(figures, path) ? number_at(figures, path) : 0;
}

std::string key_in_words(std::string_view key, Unit unit) {
  if (const std::string_view suffix = names_of(unit).suffix; key.ends_with(suffix)) key.remove_suffix(suffix.size());
  std::string words(key);
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string listed(const std::vector<std::string>& phrases) {
  std::string list;
  for (const std::string& phrase : phrases) {
    if (!phrase.empty()) list.append(list.empty() ? "" : ", ").append(phrase);
  }
  return list;
}

}  // namespace clustersim
