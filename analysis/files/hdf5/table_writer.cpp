#include "analysis/files/hdf5/table_writer.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "analysis/files/hdf5/formats.h"
#include "analysis/files/hdf5/objects.h"
#include "analysis/results/utf8.h"

namespace clustersim::hdf5 {
namespace {

hid_t stored_type(ColumnType type) {
  if (type == ColumnType::text) return *text_type();
  return type == ColumnType::integer ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
}

Handle compressed_chunks(hsize_t rows, bool shuffled) {
  Handle properties = dataset_properties();
  checked(H5Pset_chunk(*properties, 1, &rows));
  if (shuffled) checked(H5Pset_shuffle(*properties));
  checked(H5Pset_deflate(*properties, 1));
  return properties;
}

}  // namespace

TableWriter::TableWriter(const Handle& file, const TableSchema& schema)
    : path_(schema.path), group_(open_group(file, schema.path)) {
  write_attribute(group_, "description", schema.description);
  for (const Column& column : schema.columns) buffers_.push_back({.column = column});
}

bool TableWriter::hold(std::span<const Cell> row) {
  const auto suits = [](const Cell& cell, const Buffer& buffer) {
    return cell.index() == static_cast<std::size_t>(buffer.column.type);
  };
  if (!std::ranges::equal(row, buffers_, suits)) throw std::logic_error("A row does not suit the table /" + path_);

  for (std::size_t i = 0; i < row.size(); ++i) {
    if (const auto* integer = std::get_if<std::int64_t>(&row[i])) {
      buffers_[i].numbers.push_back(*integer);
    } else if (const auto* real = std::get_if<double>(&row[i])) {
      buffers_[i].numbers.push_back(std::bit_cast<std::uint64_t>(*real));
    } else {
      buffers_[i].texts.append(valid_utf8(std::get<std::string_view>(row[i]))).push_back('\0');
    }
  }
  return ++held_ == chunk_rows;
}

void TableWriter::close(const Handle& file) {
  write_chunk();
  std::string dimension = path_ + "_row";
  std::ranges::replace(dimension, '/', '_');
  const hobj_ref_t scale = create_dimension(file, dimension, written_);
  for (Buffer& buffer : buffers_) {
    attach_dimension(buffer.dataset, scale);
    buffer.dataset.close();
  }
  group_.close();
}

void TableWriter::write_chunk() {
  const hsize_t end = written_ + held_;
  if (written_ == 0) create_columns();
  if (held_ == 0) return;
  ChunkEncoder encoder;
  for (Buffer& buffer : buffers_) {
    if (written_ > 0) checked(H5Dset_extent(*buffer.dataset, &end));
    buffer.column.type == ColumnType::text ? write_texts(buffer) : write_numbers(buffer, encoder);
    buffer.numbers.clear();
    buffer.texts.clear();
  }
  written_ += std::exchange(held_, 0);
}

void TableWriter::write_numbers(Buffer& buffer, ChunkEncoder& encoder) const {
  if (written_ > 0) buffer.numbers.resize(chunk_rows);  // the last chunk is stored whole
  const std::span chunk = encoder.encode(buffer.numbers);
  checked(H5Dwrite_chunk(*buffer.dataset, H5P_DEFAULT, 0, &written_, chunk.size(), chunk.data()));
}

void TableWriter::write_texts(const Buffer& buffer) const {
  std::vector<const char*> starts;
  starts.reserve(held_);
  for (std::size_t at = 0; at < buffer.texts.size(); at = buffer.texts.find('\0', at) + 1) {
    starts.push_back(&buffer.texts[at]);
  }
  const Handle from(H5Screate_simple(1, &held_, nullptr));
  const Handle to(H5Dget_space(*buffer.dataset));
  checked(H5Sselect_hyperslab(*to, H5S_SELECT_SET, &written_, nullptr, &held_, nullptr));
  checked(H5Dwrite(*buffer.dataset, *text_type(), *from, *to, *transfer_properties(),
                   static_cast<const void*>(starts.data())));
}

// When the first chunk is due, so that a short table is one chunk of just its length.
void TableWriter::create_columns() {
  const hsize_t chunk = std::max<hsize_t>(held_, 1);
  const hsize_t most = held_ == 0 || held_ == chunk_rows ? H5S_UNLIMITED : held_;
  const Handle space(H5Screate_simple(1, &held_, &most));
  Handle of_numbers, of_texts;
  for (Buffer& buffer : buffers_) {
    const Column& column = buffer.column;
    const bool is_text = column.type == ColumnType::text;
    Handle& properties = is_text ? of_texts : of_numbers;
    if (!properties.is_open()) properties = compressed_chunks(chunk, !is_text);
    buffer.dataset = create_dataset(group_, column.name, stored_type(column.type), space, properties);
    write_attribute(buffer.dataset, "units", column.units);
    write_attribute(buffer.dataset, "description", column.description);
  }
}

}  // namespace clustersim::hdf5
