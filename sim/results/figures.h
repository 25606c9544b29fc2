#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/results/statistics.h"

namespace clustersim {

struct Figure;

// Results by name, in the order and under the keys that the JSON summary gives them. Numbers are in base units.
using Figures = std::vector<Figure>;

struct Figure {
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>, Figures,
                             std::vector<Figures>>;

  std::string key;
  Value value;  // monostate: not known, or never came
};

Figure::Value figure_of(const std::optional<Statistic>& statistic);

// The figure at a dotted path such as "ttft_s.p99". Throws std::out_of_range when there is none.
const Figure::Value& figure_at(const Figures& figures, std::string_view path);
double number_at(const Figures& figures, std::string_view path);

}  // namespace clustersim
