#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/files/hdf5/formats.h"
#include "analysis/results/data_table.h"
#include "sim/non_copyable.h"
#include "sim/results/figures.h"
#include "sim/units.h"

namespace clustersim {

// A trace or a sweep, open for reading by one thread. Every function throws InputError, naming the file, when it is
// absent, foreign, truncated, damaged or of a newer major version, or lacks what is asked for.
class StoredFile : NonCopyable {
 public:
  explicit StoredFile(std::string path);
  ~StoredFile();

  const std::string& path() const { return path_; }
  bool is_sweep() const { return is_sweep_; }

  // Of the root: "program_version"; "seed", "format_version".
  std::string text_attribute(const std::string& name) const;
  std::vector<std::int64_t> integer_attribute(const std::string& name, std::size_t size = 1) const;
  std::string text(const std::string& name) const;  // "scenario", "summary"

  // Of a trace.
  Figures summary() const;
  // What `use` makes of it. The file is damaged if a figure that `use` asks for is missing or of another type.
  auto with_summary(const auto& use) const {
    try {
      return use(summary());
    } catch (const std::out_of_range& error) {
      refuse_as_damaged(std::string("in /summary, ") + error.what());
    } catch (const std::bad_variant_access&) {
      refuse_as_damaged("in /summary, a figure has the wrong type");
    }
  }
  Seconds makespan() const;

  const std::vector<std::string>& tables() const { return tables_; }  // "jobs", "series/queue", "names/tier", ...
  bool has(std::string_view table) const;
  std::size_t rows(const std::string& table) const;
  // A column of codes comes as the text of its names, and the code -1 as "".
  DataTable read(const std::string& table) const;
  // The same for a table that may be long: a batch of rows at a time. An empty table gives one empty batch.
  void read(const std::string& table, const std::function<void(DataTable&)>& take,
            std::size_t batch_rows = chunk_rows) const;
  // The same, a row at a time. It does nothing when the file has no such table.
  void each_row(const std::string& table, const std::function<void(const DataRow&)>& take) const;

  [[noreturn]] void refuse_as_damaged(std::string_view cause) const;

 private:
  struct Open;

  void check_format();

  std::string path_;
  std::unique_ptr<Open> open_;
  bool is_sweep_ = false;
  std::vector<std::string> tables_;
};

}  // namespace clustersim
