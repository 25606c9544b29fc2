#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clustersim {

// In the order of the alternatives of `Cell`.
enum class ColumnType : std::uint8_t { integer, real, text };
using Cell = std::variant<std::int64_t, double, std::string_view>;

struct Column {
  std::string name;
  ColumnType type;
  std::string units;  // "1" for counts, shares and ids
  std::string description;
};

struct TableSchema {
  std::string path;  // "jobs", "series/queue", "names/tier"
  std::string description;
  std::vector<Column> columns;
};

// Where a simulation writes its tables, row by row. This base class discards them.
class Recorder {
 public:
  virtual ~Recorder() = default;

  virtual bool keeps_rows() const { return false; }
  // Returns the number by which `append` names the table.
  virtual int create(const TableSchema& /*schema*/) { return 0; }
  virtual void append(int /*table*/, std::span<const Cell> /*row*/) {}
};

}  // namespace clustersim
