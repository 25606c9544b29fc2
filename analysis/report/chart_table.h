#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/results/recorder.h"

namespace clustersim {

// The rows behind a chart, as compact JSON: {"columns": [...], "texts": [...], "rows": [[...]]}. A number has eight
// digits, or is null. A string in a row is an index into `texts`, which are cut short if they are very long.
class ChartTable {
 public:
  ChartTable(std::string name, std::vector<std::string> columns)
      : name_(std::move(name)), columns_(std::move(columns)) {}

  // For long tables of whole numbers and texts. Its rows are one string of variable-length quantities, as in a source
  // map, and "of_text" names the columns that index `texts`.
  static ChartTable packed(std::string name, std::vector<std::string> columns);

  void add(const std::vector<Cell>& row);
  const std::string& name() const { return name_; }
  std::string json() const;

 private:
  std::int64_t index_of(std::string_view text);
  std::string field(const Cell& cell);
  void pack(const std::vector<Cell>& row);

  std::string name_;
  std::vector<std::string> columns_;
  std::vector<std::string> texts_;
  std::map<std::string, std::size_t> index_of_text_;
  std::string rows_;
  bool is_packed_ = false;
  std::vector<std::string> columns_of_text_;
};

std::size_t bytes_of(const std::vector<ChartTable>& tables);

}  // namespace clustersim
