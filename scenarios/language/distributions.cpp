#include <algorithm>
#include <cmath>

#include "scenarios/language/layers.h"
#include "scenarios/language/numbers.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

double read_parameter(const Tree& tree, const char* name, double most, Reader& reader) {
  const KeyRules key{.name = name, .most = most};
  return NumberRange{key}.read(tree, reader);
}

// A mean or a median need not be whole, but lies in the key's range.
double read_scale(const Tree& tree, NumberRange range, Reader& reader) {
  const bool is_share = tree.text.ends_with('%');
  range.whole = range.whole && is_share;
  const double scale = range.read(tree, reader);
  if (scale <= 0) throw LocatedError(tree.place, "a mean or a median must be above 0");
  return scale;
}

Distribution::Uniform read_uniform(const Tree& ends, const NumberRange& range, Reader& reader) {
  if (!ends.is_list() || ends.entries.size() != 2) throw LocatedError(ends.place, "write {uniform: [LOW, HIGH]}");
  const Distribution::Uniform law{range.read(*ends.entries[0].value, reader),
                                  range.read(*ends.entries[1].value, reader)};
  if (law.low > law.high) throw LocatedError(ends.place, "the low end is above the high end");
  return law;
}

Distribution::Lognormal read_lognormal(const Tree& map, const NumberRange& range, Reader& reader) {
  for (const Tree::Entry& entry : map.entries) {
    if (map.is_map()) require_name(entry.place, "key", entry.key, {"median", "sigma"});
  }
  const TreePtr median = map.find("median");
  const TreePtr sigma = map.find("sigma");
  if (!median || !sigma) throw LocatedError(map.place, "write {lognormal: {median: M, sigma: S}}");
  // Sigma is the standard deviation of the logarithm. One above 10 is surely that of the value itself, by mistake.
  return {read_scale(*median, range, reader), read_parameter(*sigma, "sigma", 10, reader)};
}

Distribution::Choice read_choice(const Tree& map, const NumberRange& range, Reader& reader) {
  if (!map.is_map()) throw LocatedError(map.place, "write {choice: {VALUE: WEIGHT, ...}}");
  Distribution::Choice law;
  for (const Tree::Entry& entry : map.entries) {
    const double value = range.read(*make_scalar(entry.key, entry.place), reader);
    const double weight = read_parameter(*entry.value, "weight", 1e18, reader);
    auto& values = law.weighted_values;
    if (std::ranges::find(values, value, &std::pair<double, double>::first) != values.end()) {
      throw LocatedError(entry.place, "this value is among the choices already");
    }
    if (values.size() >= 10'000) throw LocatedError(entry.place, "a choice has at most 10,000 values");
    if (weight > 0) values.emplace_back(value, weight);
  }
  if (law.weighted_values.empty()) throw LocatedError(map.place, "a choice needs a weight above 0");
  return law;
}

double highest_of(const Distribution& distribution, double tail) {
  if (const auto* uniform = std::get_if<Distribution::Uniform>(&distribution.law)) return uniform->high;
  if (const auto* choice = std::get_if<Distribution::Choice>(&distribution.law)) {
    return std::ranges::max(choice->weighted_values).first;
  }
  return tail * distribution.mean();
}

double draw_in_range(const Distribution& distribution, const NumberRange& range, RandomStream& random, double tail) {
  const auto* uniform = std::get_if<Distribution::Uniform>(&distribution.law);
  if (tail == 0 && uniform != nullptr && range.whole && std::abs(uniform->high) < 9e18) {
    return static_cast<double>(random.between(std::llround(uniform->low), std::llround(uniform->high)));
  }
  const double value = tail > 0 ? highest_of(distribution, tail) : distribution.draw(random);
  // The tails of an exponential or a lognormal are cut off at the key's range.
  double least = range.key.least;
  if (range.key.above_least) least = range.whole ? least + 1 : std::nextafter(least, range.largest);
  return std::min({std::max(range.whole ? std::round(value) : value, least), range.key.most, range.largest});
}

}  // namespace

TreePtr top_distribution(const Layers& layers) {
  TreePtr top;
  for (const TreePtr& layer : layers) {
    top = layer->is_path && top && top->find(layer->entries.front().key) ? with_path_set(top, layer) : layer;
  }
  return top;
}

Distribution read_distribution(const Tree& tree, const NumberRange& range, Reader& reader) {
  if (tree.is_scalar()) return {range.read(tree, reader)};
  if (!tree.is_map() || tree.entries.size() != 1) {
    throw LocatedError(tree.place,
                       "a distribution is a constant, {uniform: [LOW, HIGH]}, {exponential: MEAN}, "
                       "{lognormal: {median: M, sigma: S}} or {choice: {VALUE: WEIGHT}}");
  }
  const auto& [law, parameters, place] = tree.entries.front();
  if (law == "uniform") return {read_uniform(*parameters, range, reader)};
  if (law == "exponential") return {Distribution::Exponential{read_scale(*parameters, range, reader)}};
  if (law == "lognormal") return {read_lognormal(*parameters, range, reader)};
  if (law == "choice") return {read_choice(*parameters, range, reader)};
  refuse_name(place, "distribution", law, std::vector<std::string>{"uniform", "exponential", "lognormal", "choice"});
}

TreePtr write_distribution(const Distribution& distribution, const NumberRange& range, const Reader& reader) {
  const auto value = [&](double number) { return make_scalar(range.print(number, reader)); };
  const auto plain = [](double number) { return make_scalar(print_quantity(number, {}, "")); };
  if (const auto* law = std::get_if<Distribution::Uniform>(&distribution.law)) {
    return make_map({{"uniform", make_list({{"", value(law->low)}, {"", value(law->high)}})}});
  }
  if (const auto* law = std::get_if<Distribution::Exponential>(&distribution.law)) {
    return make_map({{"exponential", value(law->mean)}});
  }
  if (const auto* law = std::get_if<Distribution::Lognormal>(&distribution.law)) {
    return make_map({{"lognormal", make_map({{"median", value(law->median)}, {"sigma", plain(law->sigma)}})}});
  }
  if (const auto* law = std::get_if<Distribution::Choice>(&distribution.law)) {
    std::vector<Tree::Entry> weights;
    weights.reserve(law->weighted_values.size());
    for (const auto& [number, weight] : law->weighted_values) {
      weights.push_back({range.print(number, reader), plain(weight)});
    }
    return make_map({{"choice", make_map(std::move(weights))}});
  }
  return value(distribution.mean());
}

double draw_number(const Tree& tree, const NumberRange& range, Draw& draw, Reader& reader) {
  if (draw.known != nullptr) {
    if (const auto law = draw.known->find(&tree); law != draw.known->end())
      return draw_in_range(law->second, range, draw.random, draw.tail);
  }
  const Distribution law = read_distribution(tree, range, reader);
  if (draw.learned != nullptr) draw.learned->emplace(&tree, law);
  return draw_in_range(law, range, draw.random, draw.tail);
}

std::function<double(RandomStream)> number_drawer(const Tree& tree, const NumberRange& range, const Draw& draw,
                                                  Reader& reader) {
  const KeyRules limits{.least = range.key.least, .most = range.key.most, .above_least = range.key.above_least};
  return [law = read_distribution(tree, range, reader), limits, whole = range.whole, largest = range.largest,
          branches = draw.branches](RandomStream random) {
    for (const std::string& branch : branches) random = random.branch(branch);
    return draw_in_range(law, {limits, {}, whole, largest}, random, 0);
  };
}

}  // namespace clustersim
