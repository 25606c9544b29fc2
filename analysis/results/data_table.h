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

  std::size_t rows() const;
  const DataColumn* find(std::string_view name) const;  // null when there is none

  // They throw InputError when there is no such column of that type.
  const std::vector<std::int64_t>& integers(std::string_view name) const;
  const std::vector<double>& reals(std::string_view name) const;
  const std::vector<std::string>& texts(std::string_view name) const;
};

}  // namespace clustersim
