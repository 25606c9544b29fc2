#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/results/recorder.h"

namespace clustersim {

// Keeps a trace in memory. Columns are named "table/column".
class Tables : public Recorder {
 public:
  bool keeps_rows() const override { return true; }

  int create(const TableSchema& schema) override {
    auto& columns = names_.emplace_back();
    for (const Column& column : schema.columns) numbers_[columns.emplace_back(schema.path + "/" + column.name)];
    return static_cast<int>(names_.size()) - 1;
  }

  void append(int table, std::span<const Cell> row) override {
    if (row.size() != names_[table].size()) throw std::logic_error("a row does not match " + names_[table].front());
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string& name = names_[table][i];
      if (const auto* text = std::get_if<std::string_view>(&row[i])) texts_[name].emplace_back(*text);
      if (const auto* real = std::get_if<double>(&row[i])) numbers_[name].push_back(*real);
      if (const auto* whole = std::get_if<std::int64_t>(&row[i])) numbers_[name].push_back(static_cast<double>(*whole));
    }
  }

  const std::vector<double>& operator[](const std::string& column) const { return numbers_.at(column); }
  const std::string& name(const std::string& category, double code) const {
    return texts_.at("names/" + category + "/name").at(static_cast<std::size_t>(code));
  }

 private:
  std::vector<std::vector<std::string>> names_;
  std::map<std::string, std::vector<double>> numbers_;
  std::map<std::string, std::vector<std::string>> texts_;
};

}  // namespace clustersim
