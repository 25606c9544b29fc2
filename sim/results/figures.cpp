#include "sim/results/figures.h"

#include <stdexcept>

namespace clustersim {

Figure::Value figure_of(const std::optional<Statistic>& statistic) {
  if (!statistic) return {};
  const auto [mean, p50, p90, p99, max] = *statistic;
  return Figures{{"mean", mean}, {"p50", p50}, {"p90", p90}, {"p99", p99}, {"max", max}};
}

const Figure::Value& figure_at(const Figures& figures, std::string_view path) {
  const std::size_t dot = path.find('.');
  for (const auto& [key, value] : figures) {
    if (key == path) return value;
    const auto* inner = std::get_if<Figures>(&value);
    if (inner != nullptr && key == path.substr(0, dot)) return figure_at(*inner, path.substr(dot + 1));
  }
  throw std::out_of_range("no figure is named " + std::string(path));
}

double number_at(const Figures& figures, std::string_view path) {
  const Figure::Value& value = figure_at(figures, path);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  return std::get<double>(value);
}

}  // namespace clustersim
