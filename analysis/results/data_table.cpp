#include "analysis/results/data_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.h"

namespace clustersim {
namespace {

template <class T>
const std::vector<T>& typed_column(const DataTable& table, std::string_view name, std::string_view type) {
  const DataColumn* column = table.find(name);
  const auto* values = column != nullptr ? std::get_if<std::vector<T>>(&column->values) : nullptr;
  if (values == nullptr) throw InputError(fmt::format("/{} has no column '{}' of {}.", table.path, name, type));
  return *values;
}

}  // namespace

Cell DataColumn::cell(std::size_t row) const {
  return std::visit([&](const auto& all) { return Cell(all.at(row)); }, values);
}

void DataTable::add_row(std::initializer_list<Cell> row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto append = [&]<class T>(std::vector<T>& values) {
      using InCell = std::conditional_t<std::is_arithmetic_v<T>, T, std::string_view>;
      values.emplace_back(std::get<InCell>(std::data(row)[i]));
    };
    std::visit(append, columns.at(i).values);
  }
}

std::size_t DataTable::rows() const {
  return columns.empty() ? 0 : std::visit([](const auto& all) { return all.size(); }, columns.front().values);
}

const DataColumn* DataTable::find(std::string_view name) const {
  const auto column = std::ranges::find(columns, name, &DataColumn::name);
  return column == columns.end() ? nullptr : &*column;
}

const std::vector<std::int64_t>& DataTable::integers(std::string_view name) const {
  return typed_column<std::int64_t>(*this, name, "integers");
}

const std::vector<double>& DataTable::reals(std::string_view name) const {
  return typed_column<double>(*this, name, "real numbers");
}

const std::vector<std::string>& DataTable::texts(std::string_view name) const {
  return typed_column<std::string>(*this, name, "text");
}

}  // namespace clustersim
