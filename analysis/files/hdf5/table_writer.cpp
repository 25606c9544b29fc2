#include "analysis/files/hdf5/table_writer.h"

#include <algorithm>
#include <stdexcept>

#include "analysis/files/hdf5/formats.h"
#include "analysis/files/hdf5/objects.h"
#include "analysis/results/utf8.h"

namespace clustersim::hdf5 {
namespace {

Handle stored_type(ColumnType type) {
  if (type == ColumnType::text) return text_type();
  return Handle(H5Tcopy(type == ColumnType::integer ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE));
}

void append_values(const Handle& dataset, hsize_t start, hsize_t count, const void* values) {
  const hsize_t end = start + count;
  checked(H5Dset_extent(*dataset, &end));
  const Handle from(H5Screate_simple(1, &count, nullptr));
  const Handle to(H5Dget_space(*dataset));
  checked(H5Sselect_hyperslab(*to, H5S_SELECT_SET, &start, nullptr, &count, nullptr));
  checked(H5Dwrite(*dataset, *Handle(H5Dget_type(*dataset)), *from, *to, *transfer_properties(), values));
}

}  // namespace

TableWriter::TableWriter(const Handle& file, const TableSchema& schema)
    : path_(schema.path), group_(open_group(file, schema.path)) {
  write_attribute(group_, "description", schema.description);
  for (const Column& column : schema.columns) buffers_.push_back({.column = column});
}

void TableWriter::append(std::span<const Cell> row) {
  const auto suits = [](const Cell& cell, const Buffer& buffer) {
    return cell.index() == static_cast<std::size_t>(buffer.column.type);
  };
  if (!std::ranges::equal(row, buffers_, suits)) throw std::logic_error("A row does not suit the table /" + path_);

  for (std::size_t i = 0; i < row.size(); ++i) {
    if (const auto* integer = std::get_if<std::int64_t>(&row[i])) buffers_[i].integers.push_back(*integer);
    if (const auto* real = std::get_if<double>(&row[i])) buffers_[i].reals.push_back(*real);
    if (const auto* text = std::get_if<std::string_view>(&row[i])) buffers_[i].texts.push_back(valid_utf8(*text));
  }
  if (++held_ == chunk_rows) write_chunk();
}

void TableWriter::close() {
  write_chunk();
  for (Buffer& buffer : buffers_) buffer.dataset.close();
  group_.close();
}

void TableWriter::write_chunk() {
  for (auto& [column, dataset, integers, reals, texts] : buffers_) {
    if (!dataset.is_open()) dataset = create_column(column);
    std::vector<const char*> starts(texts.size());
    std::ranges::transform(texts, starts.begin(), [](const std::string& text) { return text.c_str(); });
    if (!integers.empty()) append_values(dataset, written_, held_, integers.data());
    if (!reals.empty()) append_values(dataset, written_, held_, reals.data());
    if (!texts.empty()) append_values(dataset, written_, held_, static_cast<const void*>(starts.data()));
    integers.clear();
    reals.clear();
    texts.clear();
  }
  written_ += std::exchange(held_, 0);
}

// Made when the first chunk is due, so that a short table is one chunk of just its length.
Handle TableWriter::create_column(const Column& column) const {
  const hsize_t chunk = std::max<hsize_t>(held_, 1);
  const hsize_t most = held_ == 0 || held_ == chunk_rows ? H5S_UNLIMITED : held_;
  const Handle properties = dataset_properties();
  checked(H5Pset_chunk(*properties, 1, &chunk));
  if (column.type != ColumnType::text) checked(H5Pset_shuffle(*properties));
  checked(H5Pset_deflate(*properties, 1));

  const Handle space(H5Screate_simple(1, &held_, &most));
  Handle dataset = create_dataset(group_, column.name, stored_type(column.type), space, properties);
  write_attribute(dataset, "units", column.units);
  write_attribute(dataset, "description", column.description);
  return dataset;
}

}  // namespace clustersim::hdf5
