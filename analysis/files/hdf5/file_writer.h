#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "analysis/files/hdf5/formats.h"
#include "analysis/files/staged_file.h"
#include "analysis/results/data_table.h"
#include "sim/results/recorder.h"

namespace clustersim {

// Writes an HDF5 file of tables. Throws std::runtime_error when a write fails. Each thread may have a writer of its
// own.
class FileWriter : public Recorder {
 public:
  FileWriter(StagedFile& file, const FileFormat& format);
  ~FileWriter() override;

  // Of the root.
  void write_attribute(const std::string& name, std::string_view text);
  void write_attribute(const std::string& name, std::int64_t number);
  void write_text(const std::string& name, std::string_view text);
  void write_table(const DataTable& table);

  bool keeps_rows() const override { return true; }
  int create(const TableSchema& schema) override;
  void append(int table, std::span<const Cell> row) override;

  // Completes the file and puts it at its destination.
  void commit();

 private:
  struct Open;

  StagedFile* file_;
  std::unique_ptr<Open> open_;
};

}  // namespace clustersim
