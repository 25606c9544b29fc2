#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include "sim/results/figures.h"
#include "sim/results/statistics.h"
#include "sim/time.h"

namespace clustersim {

// It spreads to all that is computed from it, and is reported as null.
inline constexpr double not_known = std::numeric_limits<double>::quiet_NaN();

template <class T>
std::optional<T> when(bool known, T value) {
  return known ? std::optional(std::move(value)) : std::nullopt;
}

constexpr Unit unit_of(Seconds /*amount*/) { return Unit::seconds; }
constexpr Unit unit_of(Bytes /*amount*/) { return Unit::bytes; }
constexpr Unit unit_of(Bandwidth /*amount*/) { return Unit::bytes_per_second; }
constexpr Unit unit_of(Frequency /*amount*/) { return Unit::per_second; }
constexpr Unit unit_of(Power /*amount*/) { return Unit::watts; }
constexpr Unit unit_of(Energy /*amount*/) { return Unit::joules; }
constexpr Unit unit_of(Money /*amount*/) { return Unit::money; }

// A figure whose unit follows from its value's type. It is null for an empty optional, a NaN and a Time that never
// came.
template <class T>
Figure figure(std::string_view key, T value) {
  if constexpr (requires { value.has_value(); }) {
    if (value) return figure(key, std::move(*value));
    return {std::string(key), {}, figure(key, typename T::value_type{}).metric};
  } else if constexpr (std::same_as<T, Time>) {
    return figure(key, when(value != Time::never(), value.seconds()));
  } else if constexpr (requires { unit_of(value); }) {
    return {std::string(key), figure(key, value.value).value, {unit_of(value)}};
  } else if constexpr (std::floating_point<T>) {
    return {std::string(key), std::isfinite(value) ? Figure::Value(value) : Figure::Value(), {Unit::number}};
  } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    return {std::string(key), static_cast<std::int64_t>(value), {Unit::number}};
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return {std::string(key), std::string(std::move(value))};
  } else {
    return {std::string(key), std::move(value)};
  }
}

// Where results are declared, as `Keys` is for inputs: each once, with its value, unit, direction and help.
//
//   metrics.add("step_time_s", step, "The mean over finished steps.", Better::less);
//
// The same code gives the list of all metrics, for the manual and for stored files: when `listing`, it is called with
// blank values, and every group, list and condition is entered once.
class Metrics {
 public:
  // Stands for any name in a listing.
  static constexpr std::string_view any_name = "NAME";

  explicit Metrics(bool listing = false) : listing_(listing) {}

  // For a figure that only some results have: `if (metrics.gives(has_pools)) metrics.add(...)`.
  bool gives(bool applies) const { return applies || listing_; }

  // The `marks` are any of a Metric's members, by their types: a Unit, a Better, a Headline and so on.
  void add(std::string_view key, auto value, std::string_view help, const auto&... marks) {
    figures_.push_back(figure(key, std::move(value)));
    figures_.back().metric.help = help;
    (set(figures_.back(), marks), ...);
  }
  void add(std::string_view key, const std::optional<Statistic>& statistic, std::string_view help,
           const auto&... marks) {
    add(key, when(gives(statistic.has_value()), parts_of(statistic.value_or(Statistic{}))), help, marks...);
  }
  // For a figure that was added before, or a part such as "ttft_s.p99", if it is there.
  void mark(std::string_view path, const auto&... marks) {
    if (Figure* marked = find_figure(figures_, path)) (set(*marked, marks), ...);
  }

  // Holds what `declare` adds.
  void group(std::string_view key, std::string_view help, std::invocable auto declare, const auto&... marks) {
    add(key, collect(declare), help, marks...);
  }
  // Holds what `declare` adds for the value, or is null.
  template <class T>
  void optional_group(std::string_view key, std::string_view help, const std::optional<T>& value,
                      void (*declare)(Metrics&, const T&), const auto&... marks) {
    add(key, when(gives(value.has_value()), collect([&] { declare(*this, value.value_or(T{})); })), help, marks...);
  }
  // A list, with what `declare` adds for each item.
  void rows(std::string_view key, std::string_view help, const auto& items, const auto& declare) {
    std::vector<Figures> list;
    each(items, [&](const auto& item) { list.push_back(collect([&] { declare(item); })); });
    add(key, std::move(list), help);
  }
  // The same for items that have a `name`, as a map.
  void by_name(std::string_view key, std::string_view help, const auto& items, const auto& declare) {
    group(key, help, [&] { each_by_name(items, declare); });
  }
  void each_by_name(const auto& items, const auto& declare) {
    each(items, [&](const auto& item) { group(listing_ ? any_name : item.name, "", [&] { declare(item); }); });
  }
  void extend(const Figures& more) { figures_ = joined(std::move(figures_), more); }

  bool has(std::string_view key) const { return find_figure(figures_, key) != nullptr; }
  // What `declare` adds, apart from the rest.
  Figures collect(std::invocable auto declare) {
    Figures outer = std::exchange(figures_, {});
    declare();
    return std::exchange(figures_, std::move(outer));
  }
  Figures take() { return std::exchange(figures_, {}); }

 private:
  static Figures parts_of(const Statistic& statistic);

  // A unit or a direction holds for a figure's parts too.
  template <class Mark>
  static void set(Figure& marked, const Mark& mark) {
    auto& [unit, better, help, headline, compared, sweep_rank, fault] = marked.metric;
    std::get<Mark&>(std::tie(unit, better, headline, compared, sweep_rank, fault)) = mark;
    auto* parts = std::get_if<Figures>(&marked.value);
    if (parts == nullptr || !(std::same_as<Mark, Unit> || std::same_as<Mark, Better>)) return;
    for (Figure& part : *parts) set(part, mark);
  }

  template <class Items>
  void each(const Items& items, const auto& visit) const {
    if (listing_) return visit(std::ranges::range_value_t<Items>{});
    for (const auto& item : items) visit(item);
  }

  bool listing_;
  Figures figures_;
};

// Gives figures that were read from a file the metrics of a listing.
void attach_metrics(Figures& figures, const Figures& listing);

}  // namespace clustersim
