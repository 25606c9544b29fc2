#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clustersim {

// `none` is for text, flags and groups of figures. Money is in the scenario's currency.
enum class Unit : std::uint8_t {
  none,
  number,
  share,
  seconds,
  bytes,
  bytes_per_second,
  per_second,
  watts,
  joules,
  money
};
enum class Better : std::int8_t { less = -1, neither, more };

// Marks one of the figures that answer most questions, which the report leads with.
struct Headline {
  int place = 0;  // from 1
  std::string_view title;
  std::string_view unless;  // it is left out where the figure with this key is known
  std::string_view scale;   // one of `display_scales`, in place of its unit's
};

// What a figure means. `Metrics` declares it; the texts are literals.
struct Metric {
  Unit unit = Unit::none;
  Better better = Better::neither;
  std::string_view help;
  std::string_view label;  // its heading in a table, if it is one of those that designs are compared by
  std::string_view compared_as;
  std::string_view evidence;
  Headline headline{};
  int sweep_rank = 0;         // from 1, if a sweep's table may show it
  std::string_view if_false;  // of a flag that must be true for a job's other figures to be an answer: "does not fit"
};

struct Figure;

// Results by name, in the order and under the keys that the JSON summary gives them. Numbers are in base units. They
// are for output only: models and studies exchange typed values.
using Figures = std::vector<Figure>;

struct Figure {
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>, Figures,
                             std::vector<Figures>>;

  std::string key;
  Value value;  // monostate: not known, or never came
  Metric metric{};
};

// The figure at a dotted path such as "ttft_s.p99", or null when there is none. A key that has dots itself, as a job's
// name may, is found only at the end of a path.
const Figure* find_figure(const Figures& figures, std::string_view path);
Figure* find_figure(Figures& figures, std::string_view path);
// The same for a figure that must be there. They throw std::out_of_range.
const Figure::Value& figure_at(const Figures& figures, std::string_view path);
double number_at(const Figures& figures, std::string_view path);

Figures joined(Figures first, const Figures& second);

}  // namespace clustersim
