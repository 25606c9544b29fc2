#include "analysis/files/export/csv.h"

#include <fmt/core.h>

#include <cmath>

namespace clustersim {
namespace {

bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.find_first_of("=+-@\t\r\n") == 0;
}

struct CsvField {
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return std::isnan(number) ? "" : fmt::format("{}", number); }

  std::string operator()(std::string_view text) const {
    std::string field = looks_like_formula(text) ? "'" : "";
    for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
    // Some spreadsheets also split at semicolons and tabs.
    return text.find_first_of(",\"\r\n;\t") == std::string_view::npos ? field : '"' + field + '"';
  }
};

std::string csv_line(const DataTable& table, const auto& cell_of) {
  std::string line;
  for (const DataColumn& column : table.columns) {
    if (&column != table.columns.data()) line += ',';
    line += std::visit(CsvField{}, cell_of(column));
  }
  return line.empty() ? "\"\"\n" : line + '\n';  // readers skip an empty line
}

}  // namespace

std::string csv_heading(const DataTable& table) {
  return csv_line(table, [](const DataColumn& column) { return Cell(column.name); });
}

std::string csv_rows(const DataTable& table) {
  std::string text;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    text += csv_line(table, [&](const DataColumn& column) { return column.cell(row); });
  }
  return text;
}

}  // namespace clustersim
