#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <ranges>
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
Figure figure(std::string_view key, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    Figure known = figure(key, value.value_or(typename T::value_type{}));
    return value ? known : Figure{known.key, {}, known.metric};
  } else if constexpr (std::same_as<T, Time>) {
    return figure(key, when(value != Time::never(), value.seconds()));
  } else if constexpr (requires { unit_of(value); }) {
    return {std::string(key), figure(key, value.value).value, {unit_of(value)}};
  } else if constexpr (std::floating_point<T>) {
    return {std::string(key), std::isfinite(value) ? Figure::Value(value) : Figure::Value(), {Unit::number}};
  } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    return {std::string(key), static_cast<std::int64_t>(value), {Unit::number}};
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return {std::string(key), std::string(value)};
  } else {
    return {std::string(key), value};
  }
}

// Where results are declared, as `Keys` is for inputs: each once, with its value, unit, direction and help.
//
//   metrics.add("step_time_s", step, "The mean over finished steps.").less();
//
// The same code gives the list of all metrics, for the manual and for stored files: when `listing`, it is called with
// blank values, and every group, list and condition is entered once.
class Metrics {
 public:
  // Stands for any name in a listing.
  static constexpr std::string_view any_name = "NAME";

  // Says more of the figure that was just added.
  class Entry {
   public:
    explicit Entry(Figure* figure) : figure_(figure) {}

    Entry in(Unit unit) const;
    Entry share() const { return in(Unit::share); }
    Entry less() const { return better(Better::less); }
    Entry more() const { return better(Better::more); }
    // `compare` shows it under this label, and with this key if its own is not the one. Differences are held against
    // the measured error named `evidence`, or else the kind's main one; "none" is for a figure that no error bounds.
    Entry compared(std::string_view label, std::string_view key = {}, std::string_view evidence = {}) const;
    Entry headline(Headline headline) const;
    // A sweep's table shows the three figures of lowest rank that it has. The built-in ranks run from 1 to 11.
    Entry sweep_rank(int rank) const;
    Entry if_false(std::string_view trouble) const;  // a sweep says this of the job
    Entry part(std::string_view key) const;          // of a statistic

   private:
    Entry better(Better way) const;

    Figure* figure_;  // null for one that is not there
  };

  explicit Metrics(bool listing = false) : listing_(listing) {}

  // For a figure that only some results have: `if (metrics.gives(has_pools)) metrics.add(...)`.
  bool gives(bool applies) const { return applies || listing_; }

  template <class T>
  Entry add(std::string_view key, const T& value, std::string_view help) {
    return append(figure(key, value), help);
  }
  Entry add(std::string_view key, const std::optional<Statistic>& statistic, Unit unit, std::string_view help);

  // Holds what `declare` adds, or is null.
  Entry group(std::string_view key, std::string_view help, std::invocable auto declare, bool known = true) {
    return append({std::string(key), gives(known) ? Figure::Value(collect(declare)) : Figure::Value()}, help);
  }
  // A list, with what `declare` adds for each item.
  void rows(std::string_view key, std::string_view help, const auto& items, const auto& declare) {
    std::vector<Figures> list;
    each(items, [&](const auto& item) { list.push_back(collect([&] { declare(item); })); });
    append({std::string(key), std::move(list)}, help);
  }
  // The same for items that have a `name`, as a map.
  void by_name(std::string_view key, std::string_view help, const auto& items, const auto& declare) {
    group(key, help, [&] { each_by_name(items, declare); });
  }
  void each_by_name(const auto& items, const auto& declare) {
    each(items, [&](const auto& item) { group(listing_ ? any_name : item.name, "", [&] { declare(item); }); });
  }
  void extend(const Figures& more) { figures_ = joined(std::move(figures_), more); }

  Entry added(std::string_view key);  // to say more of an earlier figure
  bool has(std::string_view key) const { return find_figure(figures_, key) != nullptr; }
  // What `declare` adds, apart from the rest.
  Figures collect(std::invocable auto declare) {
    Figures outer = std::exchange(figures_, {});
    declare();
    return std::exchange(figures_, std::move(outer));
  }
  Figures take() { return std::exchange(figures_, {}); }

 private:
  Entry append(Figure added, std::string_view help);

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
