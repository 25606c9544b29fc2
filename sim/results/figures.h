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

// Marks a figure that `compare` sets side by side.
struct Compared {
  std::string_view heading;
  std::string_view key;       // in the study's JSON, if not its own
  std::string_view evidence;  // the measured error that differences are held against: the kind's main one, or "none"
};

// A sweep's table shows the three figures of lowest rank that it has. The built-in ranks run from 1 to 11.
enum class SweepRank : std::uint8_t { none };

// Marks a flag which, at this value, makes a job's other figures no answer.
struct Fault {
  bool when = false;
  std::string_view text;   // follows the job's name in the report: "does not fit in GPU memory"
  std::string_view brief;  // in a sweep's table; empty if `text` is short enough
};

// What a figure means. `Metrics` declares it; the texts are literals.
struct Metric {
  Unit unit = Unit::none;
  Better better = Better::neither;
  std::string_view help;
  Headline headline;
  Compared compared;
  SweepRank sweep_rank = SweepRank::none;
  Fault fault;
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
