#include "analysis/report/chart_table.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/results/json.h"

namespace clustersim {

ChartTable ChartTable::packed(std::string name, std::vector<std::string> columns) {
  ChartTable table(std::move(name), std::move(columns));
  table.is_packed_ = true;
  return table;
}

std::int64_t ChartTable::index_of(std::string_view text) {
  constexpr std::size_t longest_text = 400;
  const std::string kept = std::string(text.substr(0, longest_text)) + (text.size() > longest_text ? "..." : "");
  const auto [entry, added] = index_of_text_.try_emplace(kept, texts_.size());
  if (added) texts_.push_back(kept);
  return static_cast<std::int64_t>(entry->second);
}

std::string ChartTable::field(const Cell& cell) {
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&cell))
    return std::isfinite(*real) ? fmt::format("{:.8g}", *real) : "null";
  return fmt::format("\"{}\"", index_of(std::get<std::string_view>(cell)));
}

// The sign is the lowest bit. Each letter has five bits, the lowest first, and a sixth that says that more follow.
void ChartTable::pack(const std::vector<Cell>& row) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const bool is_first = rows_.empty();
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto* text = std::get_if<std::string_view>(&row[i]);
    if (text != nullptr && is_first) columns_of_text_.push_back(columns_[i]);
    const std::int64_t number = text != nullptr ? index_of(*text) : std::get<std::int64_t>(row[i]);
    std::uint64_t bits = (2 * static_cast<std::uint64_t>(std::abs(number))) + (number < 0 ? 1 : 0);
    for (; bits >= 32; bits /= 32) rows_ += letters[32 + (bits % 32)];
    rows_ += letters[bits];
  }
}

void ChartTable::add(const std::vector<Cell>& row) {
  if (is_packed_) return pack(row);
  rows_ += rows_.empty() ? "[" : ",[";
  for (const Cell& cell : row) rows_ += (&cell == row.data() ? "" : ",") + field(cell);
  rows_ += ']';
}

std::string ChartTable::json() const {
  return json_line_with({{"columns", columns_}, {"texts", texts_}, {"of_text", columns_of_text_}}, "rows",
                        is_packed_ ? '"' + rows_ + '"' : '[' + rows_ + ']');
}

std::size_t bytes_of(const std::vector<ChartTable>& tables) {
  std::size_t bytes = 0;
  for (const ChartTable& table : tables) bytes += table.json().size();
  return bytes;
}

}  // namespace clustersim
