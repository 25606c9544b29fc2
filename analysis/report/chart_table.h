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

  void add(const std::vector<Cell>& row);
  const std::string& name() const { return name_; }
  std::string json() const;

 private:
  std::string field(const Cell& cell);

  std::string name_;
  std::vector<std::string> columns_;
  std::vector<std::string> texts_;
  std::map<std::string, std::size_t> index_of_text_;
  std::string rows_;
};

}  // namespace clustersim
