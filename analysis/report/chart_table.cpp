#include "analysis/report/chart_table.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/results/json.h"

namespace clustersim {

std::string ChartTable::field(const Cell& cell) {
  constexpr std::size_t longest_text = 400;
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&cell))
    return std::isfinite(*real) ? fmt::format("{:.8g}", *real) : "null";
  const std::string_view text = std::get<std::string_view>(cell);
  const std::string kept = std::string(text.substr(0, longest_text)) + (text.size() > longest_text ? "..." : "");
  const auto [entry, added] = index_of_text_.try_emplace(kept, texts_.size());
  if (added) texts_.push_back(kept);
  return fmt::format("\"{}\"", entry->second);
}

void ChartTable::add(const std::vector<Cell>& row) {
  rows_ += rows_.empty() ? "[" : ",[";
  for (const Cell& cell : row) rows_ += (&cell == row.data() ? "" : ",") + field(cell);
  rows_ += ']';
}

std::string ChartTable::json() const {
  return json_line_with({{"columns", columns_}, {"texts", texts_}}, "rows", '[' + rows_ + ']');
}

}  // namespace clustersim
