#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/results/figures.h"
#include "sim/results/recorder.h"

namespace clustersim {

struct DataColumn {
  // In the order of ColumnType.
  using Values = std::variant<std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>>;

  std::string name;
  std::string units;
  std::string description;
  Values values;
  Metric metric{};  // of a sweep's result; files keep only its unit

  Cell cell(std::size_t row) const;
};

// Rows of a table in memory, column by column. All columns have one length.
struct DataTable {
  std::string path;  // "jobs", "series/queue"
  std::string description;
  std::vector<DataColumn> columns;

  void add_row(std::initializer_list<Cell> row);  // a cell for each column, of its type
  std::size_t rows() const;
  const DataColumn* find(std::string_view name) const;  // null when there is none

  // They throw InputError when there is no such column of that type.
  const std::vector<std::int64_t>& integers(std::string_view name) const;
  const std::vector<double>& reals(std::string_view name) const;
  const std::vector<std::string>& texts(std::string_view name) const;
};

struct DataRow {
  const DataTable& table;
  std::size_t index;

  std::int64_t integer(std::string_view column) const { return table.integers(column)[index]; }
  double real(std::string_view column) const { return table.reals(column)[index]; }
  const std::string& text(std::string_view column) const { return table.texts(column)[index]; }
};

}  // namespace clustersim
