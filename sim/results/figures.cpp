#include "sim/results/figures.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace clustersim {

const Figure* find_figure(const Figures& figures, std::string_view path) {
  if (const auto whole = std::ranges::find(figures, path, &Figure::key); whole != figures.end()) return &*whole;
  const std::size_t dot = path.find('.');
  const auto outer = std::ranges::find(figures, path.substr(0, dot), &Figure::key);
  const auto* inner = outer == figures.end() ? nullptr : std::get_if<Figures>(&outer->value);
  return inner == nullptr ? nullptr : find_figure(*inner, path.substr(dot + 1));
}

Figure* find_figure(Figures& figures, std::string_view path) {
  return const_cast<Figure*>(find_figure(std::as_const(figures), path));
}

const Figure::Value& figure_at(const Figures& figures, std::string_view path) {
  if (const Figure* figure = find_figure(figures, path)) return figure->value;
  throw std::out_of_range("no figure is named " + std::string(path));
}

double number_at(const Figures& figures, std::string_view path) {
  const Figure::Value& value = figure_at(figures, path);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  return std::get<double>(value);
}

Figures joined(Figures first, const Figures& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace clustersim
