#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "scenarios/language/layers.h"
#include "scenarios/language/numbers.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

double parse_ratio(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::optional<double> left = parse_number(trimmed(text.substr(0, colon)));
  const std::optional<double> right = parse_number(trimmed(text.substr(colon + 1)));
  if (!left || !right || *right <= 0) throw InputError("expected a ratio such as 3 or \"3:1\", not " + in_quotes(text));
  return *left / *right;
}

double gpus_in_share(std::string_view text, Reader& reader) {
  const double share = parse_quantity(text, {}, reader.currency);
  if (share <= 0 || share > 1) throw InputError("a share of the cluster is above 0% and at most 100%");
  const std::optional<std::int64_t> gpus = reader.scenario == nullptr ? std::nullopt : known_gpus(*reader.scenario);
  if (!gpus) throw InputError("a share of the cluster needs a cluster of known size, but a node 'count' is auto");
  const double count = std::floor((share * static_cast<double>(*gpus)) + 1e-6);  // 0.29 * 100 is just under 29
  if (count < 1) throw InputError(fmt::format("{} of {} GPUs is less than one GPU", text, *gpus));
  return count;
}

// The catalog's prices are in USD. In a scenario with another currency they become 0, which means unknown.
double catalog_price(std::string_view text, Dimension dimension, Reader& reader) {
  std::string currency(catalog_currency);
  const double price = parse_quantity(text, dimension, currency);
  reader.met_catalog_price = true;
  return reader.currency.empty() || reader.currency == currency ? price : 0;
}

template <class Number>
class NumberForm : public Form {
 public:
  static constexpr bool whole = std::is_integral_v<Number>;

  NumberForm(Number& value, Dimension dimension) : value_(value), dimension_(dimension) {}

  TreePtr read(const Given& given, Reader& reader) const override {
    TreePtr tree = top_distribution(given.layers);
    if (given.key.may_be_auto && tree->text == "auto") {
      value_ = 0;
    } else if (tree->is_map() && reader.draw) {
      value_ = static_cast<Number>(draw_number(*tree, range(given.key), *reader.draw, reader));
      if (reader.draw->redraws == nullptr) return tree;
      reader.draw->redraws->emplace_back(
          [&value = value_, draw = number_drawer(*tree, range(given.key), *reader.draw, reader)](
              const RandomStream& random) { value = static_cast<Number>(draw(random)); });
    } else if (!read_exactly(tree->text, given.key)) {
      value_ = static_cast<Number>(range(given.key).read(*tree, reader));
    }
    return tree;
  }

  TreePtr write(const TreePtr& written, const KeyRules& key, Reader& reader) const override {
    const auto number = static_cast<double>(value_);
    if (key.may_be_auto && value_ == 0) return make_scalar("auto");
    // A default that could not be written, such as 0 for "not known", is left out.
    if (!written && !range(key).holds(number)) return nullptr;
    return make_scalar(whole ? fmt::format("{}", value_) : range(key).print(number, reader));
  }

  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    const std::string what = whole ? "whole number" : dimension_name(dimension_);
    return {.type = Shape::Type::number, .what = what, .dimension = dimension_};
  }

 private:
  NumberRange range(const KeyRules& key) const {
    constexpr auto largest = static_cast<double>(std::numeric_limits<Number>::max());
    // The largest 64-bit integers round up when they become doubles.
    return {key, dimension_, whole, whole && sizeof(Number) == 8 ? std::nextafter(largest, 0) : largest};
  }

  // Reads a plain integer without going through a double, which would round a 64-bit seed.
  bool read_exactly(const std::string& text, const KeyRules& key) const {
    if constexpr (whole) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value_);
      return error == std::errc{} && end == text.data() + text.size() &&
             NumberRange{key}.holds(static_cast<double>(value_));
    }
    return false;
  }

  Number& value_;
  Dimension dimension_;
};

class DistributionForm : public Form {
 public:
  explicit DistributionForm(Distribution& value) : value_(value) {}

  TreePtr read(const Given& given, Reader& reader) const override {
    TreePtr tree = top_distribution(given.layers);
    value_ = read_distribution(*tree, {given.key, given.key.drawn}, reader);
    return tree;
  }

  TreePtr write(const TreePtr& written, const KeyRules& key, Reader& reader) const override {
    const NumberRange range{key, key.drawn};
    return written || range.holds(value_.mean()) ? write_distribution(value_, range, reader) : nullptr;
  }

  Shape shape(const KeyRules& key, Reader& /*reader*/) const override {
    return {.type = Shape::Type::distribution,
            .what = dimension_name(key.drawn) + " or distribution",
            .dimension = key.drawn};
  }

 private:
  Distribution& value_;
};

}  // namespace

bool NumberRange::holds(double value) const {
  return (key.above_least ? value > key.least : value >= key.least) && value <= key.most && std::abs(value) <= largest;
}

double NumberRange::checked(double value, const Reader& reader) const {
  if (holds(value) && (!whole || value == std::floor(value))) return value;
  std::string rule = "a whole number";
  if (value < key.least || (key.above_least && value == key.least)) {
    rule = (key.above_least ? "above " : "at least ") + print(key.least, reader);
  } else if (value < -largest) {
    rule = "at least " + print(-largest, reader);
  } else if (!holds(value)) {
    rule = "at most " + print(std::min(key.most, largest), reader);
    if (key.most == 1 && !whole && dimension == Dimension{}) rule += " (or 100%)";
  }
  throw InputError(fmt::format("'{}' must be {}, not {}", key.name, rule, print(value, reader)));
}

double NumberRange::read(const Tree& tree, Reader& reader) const {
  return run_at(tree, [&] {
    if (!tree.is_scalar()) {
      throw InputError(
          fmt::format("'{}' takes a {}, not {}{}", key.name, dimension_name(dimension), describe(tree),
                      tree.is_map() && !reader.draw ? ". Only in a stream's template may it be drawn" : ""));
    }
    if (tree.text == "auto")
      throw InputError(fmt::format("'auto' is not supported yet for '{}'. Give a number", key.name));
    if (key.may_be_ratio && tree.text.find(':') != std::string::npos) return checked(parse_ratio(tree.text), reader);
    if (whole && tree.text.ends_with('%')) {
      if (!key.may_be_cluster_share) throw InputError(fmt::format("'{}' takes a whole number, not a share", key.name));
      return checked(gpus_in_share(tree.text, reader), reader);
    }
    if (tree.place.file && tree.place.file->in_base_units) return checked(to_number(tree), reader);
    if (dimension[4] != 0 && is_built_in(tree.place)) return catalog_price(tree.text, dimension, reader);
    return checked(parse_quantity(tree.text, dimension, reader.currency), reader);
  });
}

std::string NumberRange::print(double value, const Reader& reader) const {
  return print_quantity(value, dimension, reader.currency, key.in_bits);
}

Slot slot_of(int& value) { return std::make_shared<NumberForm<int>>(value, Dimension{}); }
Slot slot_of(std::int64_t& value) { return std::make_shared<NumberForm<std::int64_t>>(value, Dimension{}); }
Slot slot_of(std::uint64_t& value) { return std::make_shared<NumberForm<std::uint64_t>>(value, Dimension{}); }
Slot slot_of(double& value) { return quantity_slot(value, {}); }
Slot slot_of(Distribution& value) { return std::make_shared<DistributionForm>(value); }

Slot quantity_slot(double& value, Dimension dimension) {
  return std::make_shared<NumberForm<double>>(value, dimension);
}

}  // namespace clustersim
