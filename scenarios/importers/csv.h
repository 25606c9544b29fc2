#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/text/dates.h"
#include "scenarios/text/tree.h"
#include "sim/time.h"

namespace clustersim {

struct CsvColumn {
  enum class Holds : std::uint8_t { number, count, time, text };  // a time's name may end in its unit: "Run time (min)"

  std::vector<std::string> names;  // its spellings, best first; case, spaces and punctuation do not count
  bool required = true;
  Holds holds = Holds::number;
};

// Reads a table as spreadsheets and programs save it: with commas, semicolons, tabs or bars, quotes, decimal commas,
// titles above the header, and columns in any order or extra; or as JSON lines. A column is asked for by its index in
// `columns`. Errors are LocatedErrors.
//
//   CsvReader table(file, {{{"start_s"}}, {{"bytes", "size"}}});
//   while (table.next_row()) flows.push_back({table.number(0), table.number(1)});
class CsvReader {
 public:
  // `header` names the columns of a file that has none. Its cells may also be separated by spaces.
  CsvReader(const InputFile& file, std::vector<CsvColumn> columns, const std::vector<std::string>& header = {});

  bool is_json() const { return is_json_; }
  bool has(std::size_t column) const { return matches_[column].has_value(); }
  bool has_unit(std::size_t column) const { return has(column) && matches_[column]->unit; }  // at the end of its name
  std::string_view name(std::size_t column) const;  // the one of its `names` that the file uses
  const std::vector<std::string>& unread_columns() const { return unread_; }  // the header's other names
  bool next_row();
  std::size_t row_offset() const { return cells_.empty() ? 0 : cells_[0].offset; }  // in the file's text

  std::string_view text(std::size_t column) const;  // empty when the column is absent
  bool is_known(std::size_t column) const;          // neither empty nor a word such as None, N/A or -1
  double number(std::size_t column) const;          // finite, and at least 0
  std::int64_t integer(std::size_t column) const;   // at least 0
  // In both, a bare number is in the unit that ends the column's name, or else in `unit`.
  Seconds duration(std::size_t column, Seconds unit = Seconds{1}) const;  // also "5 min" or 2-03:00:00
  Time instant(std::size_t column, Seconds unit = Seconds{1});            // also a date and time, counted from 1970

  // A spreadsheet keeps 3:00:00 as 0.125. Refuses the times read so far that were taken as seconds for want of a unit,
  // if they may be such fractions of a day. No duration of the table would be above `longest`. Where the doubt is
  // slight, it returns a warning instead.
  std::optional<std::string> refuse_day_fractions(Seconds longest) const;

  [[noreturn]] void fail(std::size_t column, const std::string& problem) const;

 private:
  struct Cell {
    std::string_view text;
    std::size_t offset;
  };
  struct Match {
    std::size_t position;
    std::size_t name;
    std::optional<Seconds> unit;
  };
  // A column's numbers that were taken as seconds for want of a unit.
  struct BareTimes {
    void add(double number, std::size_t offset);

    double largest = 0;
    std::optional<std::size_t> first_fraction;  // its offset
    bool has_proper_fraction = false;           // above 0 and below 1
    bool has_many_decimals = false;
    bool are_whole_as_days = true;  // each is a whole number of seconds if it is in days
    bool are_instants = false;
    std::int64_t confirmed = 0;  // the rows whose dates show that it is in seconds, less those whose dates do not
  };

  std::size_t closing_quote(std::size_t start) const;
  bool split_row();
  bool next_json_row();
  std::size_t match_header();
  void find_header();
  void take_header(const std::vector<std::string>& header);
  void adopt_header(std::size_t offset);
  void refuse_row_of_units();
  char mark_in_count(std::string_view count) const;
  void find_conventions();
  std::string plain_number(std::size_t column) const;
  bool last_dates_span(Seconds time) const;

  const InputFile& file_;
  std::vector<CsvColumn> columns_;
  std::vector<std::optional<Match>> matches_;
  mutable std::vector<BareTimes> bare_times_;
  std::vector<Cell> cells_;
  std::vector<std::string> json_keys_, json_values_, unread_;
  std::size_t width_ = 0;
  std::size_t next_ = 0;
  bool is_json_ = false;
  bool ends_in_free_text_ = false;
  char delimiter_ = ',';
  char decimal_mark_ = 0;  // 0 while no cell tells
  DateOrder date_order_ = DateOrder::unknown;
  std::optional<bool> has_dates_;
};

}  // namespace clustersim
