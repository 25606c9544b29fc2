#include "analysis/files/hdf5/file_writer.h"

#include <fmt/core.h>

#include <mutex>
#include <vector>

#include "analysis/files/checksum.h"
#include "analysis/files/hdf5/objects.h"
#include "analysis/files/hdf5/table_writer.h"
#include "analysis/results/version.h"

namespace clustersim {
namespace {

// The library keeps global state, and may have been built without a lock of its own.
std::mutex& hdf5_mutex() {
  static std::mutex mutex;
  return mutex;
}

void writing_to(const StagedFile& file, const auto& write) {
  const std::scoped_lock lock(hdf5_mutex());
  try {
    write();
  } catch (const hdf5::Error& error) {
    throw std::runtime_error(fmt::format("Cannot write '{}': {}", file.destination(), error.what()));
  }
}

}  // namespace

struct FileWriter::Open {
  ~Open() {
    const std::scoped_lock lock(hdf5_mutex());
    tables.clear();
    root = {};
  }

  hdf5::Handle root;
  std::vector<hdf5::TableWriter> tables;
};

FileWriter::FileWriter(StagedFile& file, const FileFormat& format) : file_(&file), open_(std::make_unique<Open>()) {
  writing_to(file, [&] {
    open_->root = hdf5::create_file(file.temporary());
    hdf5::write_attribute(open_->root, "format", format.name);
    hdf5::write_attribute(open_->root, "format_version", format.version);
    hdf5::write_attribute(open_->root, "program_version", program_version());
  });
}

FileWriter::~FileWriter() = default;

void FileWriter::write_attribute(const std::string& name, std::string_view text) {
  writing_to(*file_, [&] { hdf5::write_attribute(open_->root, name, text); });
}

void FileWriter::write_attribute(const std::string& name, std::int64_t number) {
  writing_to(*file_, [&] { hdf5::write_attribute(open_->root, name, number); });
}

void FileWriter::write_text(const std::string& name, std::string_view text) {
  writing_to(*file_, [&] { hdf5::write_text(open_->root, name, text); });
}

void FileWriter::write_table(const DataTable& table) {
  TableSchema schema{table.path, table.description};
  for (const auto& [name, units, description, values, metric] : table.columns) {
    schema.columns.push_back({name, static_cast<ColumnType>(values.index()), units, description});
  }
  const int number = create(schema);
  std::vector<Cell> cells(table.columns.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = table.columns[i].cell(row);
    append(number, cells);
  }
}

int FileWriter::create(const TableSchema& schema) {
  writing_to(*file_, [&] { open_->tables.emplace_back(open_->root, schema); });
  return static_cast<int>(open_->tables.size()) - 1;
}

void FileWriter::append(int table, std::span<const Cell> row) {
  hdf5::TableWriter& writer = open_->tables.at(table);
  if (writer.hold(row)) writing_to(*file_, [&] { writer.write_chunk(); });
}

void FileWriter::commit() {
  writing_to(*file_, [&] {
    for (hdf5::TableWriter& table : open_->tables) table.close(open_->root);
    open_->root.close();
  });
  append_checksum(*file_);
  file_->commit();
}

}  // namespace clustersim
