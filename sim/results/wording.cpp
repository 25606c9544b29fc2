#include "sim/results/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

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

// By the innermost key that names a unit.
std::optional<std::string> with_unit(double number, std::string_view path) {
  if (path.ends_with("bytes_per_s")) return human(Bandwidth{number});
  if (path.ends_with("flops_per_s") || path.ends_with("flop_per_s")) return human(FlopRate{number});
  if (path.ends_with("_per_s")) return human(number);
  if (path.ends_with("_s")) return human(Seconds{number});
  if (path.ends_with("_w")) return human(Power{number});
  if (path.ends_with("_j")) return human(Energy{number});
  if (path.ends_with("bytes")) return human(Bytes{number});
  const std::size_t dot = path.rfind('.');
  return dot == std::string_view::npos ? std::nullopt : with_unit(number, path.substr(0, dot));
}

struct InWords {
  std::string path;
  Unit unit;

  std::string operator()(std::monostate /*unknown*/) const { return "-"; }
  std::string operator()(bool yes) const { return yes ? "yes" : "no"; }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(double number) const {
    if (!std::isfinite(number)) return "-";
    return unit == Unit::none ? with_unit(number, path).value_or(human(number)) : human(number, unit);
  }
  std::string operator()(std::int64_t number) const {
    const bool plain = unit == Unit::number || (unit == Unit::none && !with_unit(0, path));
    return plain && std::abs(number) < 10'000'000 ? whole(number) : (*this)(static_cast<double>(number));
  }
  std::string operator()(const Figure& figure) const {
    return key_in_words(figure.key) + ' ' +
           std::visit(InWords{path + '.' + figure.key, figure.metric.unit}, figure.value);
  }

  template <class T>
  std::string operator()(const std::vector<T>& list) const {
    std::vector<std::string> phrases;
    phrases.reserve(list.size());
    for (const T& item : list) phrases.push_back((*this)(item));
    return listed(phrases);
  }
};

}  // namespace

std::string human(double number, Unit unit) {
  if (unit == Unit::share) return percent(number);
  if (unit == Unit::seconds) return human(Seconds{number});
  if (unit == Unit::bytes) return human(Bytes{number});
  if (unit == Unit::bytes_per_second) return human(Bandwidth{number});
  if (unit == Unit::watts) return human(Power{number});
  return unit == Unit::joules ? human(Energy{number}) : human(number);
}

bool known(const Figures& figures, std::string_view path) { return known_figure(figures, path) != nullptr; }

bool is_true(const Figures& figures, std::string_view path) {
  const bool* flag = std::get_if<bool>(known_figure(figures, path));
  return flag != nullptr && *flag;
}

std::string shown(const Figures& figures, std::string_view path) {
  const Figure* figure = find_figure(figures, path);
  return figure != nullptr ? std::visit(InWords{std::string(path), figure->metric.unit}, figure->value) : "-";
}

std::string shown_percent(const Figures& figures, std::string_view path) {
  return known(figures, path) ? percent(number_at(figures, path)) : "-";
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

  std::vector<std::string> phrases;
  phrases.reserve(parts.size());
  for (const auto& [amount, part] : parts) {
    phrases.push_back(fmt::format("{} ({})", InWords{std::string(path), Unit::none}(*part), percent(amount / sum)));
  }
  return listed(phrases);
}

const Figures& figures_under(const Figures& figures, std::string_view path) {
  return list_or_empty<Figures>(figures, path);
}

const std::vector<Figures>& list_at(const Figures& figures, std::string_view path) {
  return list_or_empty<std::vector<Figures>>(figures, path);
}

double number_or_zero(const Figures& figures, std::string_view path) {
  return known(figures, path) ? number_at(figures, path) : 0;
}

std::string shown_count(const Figures& figures, std::string_view path, std::string_view noun) {
  return counted(std::llround(number_or_zero(figures, path)), noun);
}

std::string key_in_words(std::string_view key) {
  for (const std::string_view unit : {"_bytes_per_s", "_bytes", "_s", "_w", "_j"}) {
    if (key.ends_with(unit) && (unit != "_s" || !key.ends_with("_per_s"))) key.remove_suffix(unit.size());
  }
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
