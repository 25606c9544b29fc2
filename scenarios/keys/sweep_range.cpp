#include "scenarios/keys/sweep_range.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "scenarios/keys/sweep.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

void check_range_keys(const Tree& map) {
  const std::vector<std::string> keys{"from", "to", "step", "times", "count", "scale"};
  for (const Tree::Entry& entry : map.entries) require_name(entry.place, "key", entry.key, keys);
  const TreePtr step = map.find("step");
  const TreePtr times = map.find("times");
  const TreePtr scale = map.find("scale");
  if (!map.find("from") || !map.find("to")) throw LocatedError(map.place, "a range needs 'from' and 'to'");
  if ((step && times) || ((step || times) && (map.find("count") || scale))) {
    throw LocatedError(map.place, "give a range one of 'step', 'times' and 'count'. Only 'count' goes with 'scale'");
  }
  if (scale && scale->text != "log" && scale->text != "linear") {
    throw LocatedError(scale->place, "a scale is linear or log, not " + describe(*scale));
  }
}

}  // namespace

std::optional<Amount> amount_in(const Tree& tree) {
  if (!tree.is_scalar() || tree.text.find_first_of("0123456789+-.") != 0) return std::nullopt;
  // After the currency, if there is one.
  constexpr std::array<std::pair<std::string_view, Dimension>, 14> base_units{{
      {"1", {}},
      {"s", dimension_of(Seconds{})},
      {"B", dimension_of(Bytes{})},
      {"B/s", dimension_of(Bandwidth{})},
      {"1/s", dimension_of(Frequency{})},
      {"FLOP", dimension_of(Flops{})},
      {"FLOP/s", dimension_of(FlopRate{})},
      {"W", dimension_of(Power{})},
      {"J", dimension_of(Energy{})},
      {"", dimension_of(Money{})},
      {"/s", dimension_of(Money{} / Seconds{1})},
      {"/J", dimension_of(Money{} / Energy{1})},
      {"/B", dimension_of(Money{} / Bytes{1})},
      {"/W", dimension_of(Money{} / Power{1})},
  }};
  for (const auto& [units, dimension] : base_units) {
    try {
      std::string currency;
      const double value = parse_quantity(tree.text, dimension, currency);
      return Amount{value, tree.text.ends_with('%') ? "%" : currency + std::string(units), dimension, currency};
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

SweepRange::SweepRange(const Tree& map) : place_(map.place) {
  check_range_keys(map);
  const TreePtr from = map.find("from");
  const TreePtr to = map.find("to");
  const TreePtr step = map.find("step");
  const TreePtr times = map.find("times");
  const TreePtr count = map.find("count");
  const TreePtr scale = map.find("scale");
  logarithmic_ = times || (scale && scale->text == "log");
  in_bits_ = to->text.ends_with("b/s") || to->text.ends_with("bps");

  // `to` gives the unit, since `from` may be a bare 0.
  const Amount last = amount_of(*to, {});
  from_ = amount_of(*from, last);
  to_ = last.value;
  if (to_ < from_.value) throw LocatedError(to->place, "'to' must be at least 'from'");
  if (logarithmic_ && from_.value <= 0) throw LocatedError(from->place, "a range that multiplies starts above 0");

  if (step) {
    width_ = amount_of(*step, last).value;
    if (width_ <= 0) throw LocatedError(step->place, "'step' must be above 0");
    count_steps((to_ - from_.value) / width_);
  } else if (times) {
    factor_ = to_number(*times);
    if (factor_ <= 1) throw LocatedError(times->place, "'times' must be above 1");
    count_steps(std::log(to_ / from_.value) / std::log(factor_));
  } else if (count) {
    const double intervals = to_number(*count) - 1;
    if (intervals < 1 || intervals != std::floor(intervals)) {
      throw LocatedError(count->place, "'count' must be a whole number, at least 2");
    }
    count_steps(intervals);
  }
}

TreePtr SweepRange::at(double share) const { return written(between(share), 6); }

Amount SweepRange::amount_of(const Tree& tree, Amount like) {
  const std::optional<Amount> amount = amount_in(tree);
  if (!amount) {
    throw LocatedError(tree.place, "a range is of numbers, such as 8 or 400 Gb/s, not " + describe(tree));
  }
  if (like.units.empty()) return *amount;
  if (amount->units != like.units && amount->value != 0) {
    throw LocatedError(tree.place, describe(tree) + " needs a unit of the same kind as that of 'to'");
  }
  like.value = amount->value;
  return like;
}

double SweepRange::between(double share) const {
  return logarithmic_ ? from_.value * std::pow(to_ / from_.value, share) : std::lerp(from_.value, to_, share);
}

// Rounded, so that three steps of 0.1 are 0.3.
TreePtr SweepRange::written(double value, int digits) const {
  const double rounded = parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
  value = std::clamp(rounded, from_.value, to_);
  return make_scalar(from_.units == "%" ? fmt::format("{:.13g}%", 100 * value)
                                        : print_quantity(value, from_.dimension, from_.currency, in_bits_),
                     place_);
}

void SweepRange::count_steps(double intervals) {
  if (!(intervals < most_sweep_runs)) throw LocatedError(place_, "this range has more than 1,000,000 values");
  step_count_ = static_cast<int>(intervals + 1e-9) + 1;
}

TreePtr SweepRange::value_of_step(double number) const {
  if (width_ > 0) return written(from_.value + (number * width_), 15);
  if (factor_ > 0) return written(from_.value * std::pow(factor_, number), 15);
  return written(between(number / (step_count_ - 1)), 13);
}

std::vector<TreePtr> SweepRange::steps() const {
  std::vector<TreePtr> values(step_count_);
  for (int i = 0; i < step_count_; ++i) values[i] = value_of_step(i);
  return values;
}

}  // namespace clustersim
