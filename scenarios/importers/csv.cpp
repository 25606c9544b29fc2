// Finds a table's header, rows and cells. csv_values.cpp reads what they hold.
#include "scenarios/importers/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "scenarios/text/input_file.h"
#include "sim/registry.h"

namespace clustersim {
namespace {

constexpr int most_title_rows = 50;
constexpr std::size_t most_table_columns = 10'000;
constexpr const char* too_many_columns = "a table has at most 10,000 columns";
constexpr std::size_t longest_title = 10'000;  // with the wrong delimiter, a whole line is one cell

// "Start (s)" and "start_s" are one name.
std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key,
                [](char c) { return !is_digit(c) && (c < 'a' || c > 'z') && static_cast<unsigned char>(c) < 128; });
  return key;
}

bool is_total(std::string_view first_cell) {
  if (first_cell.size() > 16) return false;
  const std::string key = column_key(first_cell);
  return key == "total" || key == "totals" || key == "grandtotal" || key == "sum";
}

// Where the next line starts that is neither empty nor a comment.
std::size_t next_json_line(std::string_view text, std::size_t start) {
  while ((start = text.find_first_not_of(" \t\n", start)) < text.size() &&
         (text[start] == '#' || text.substr(start, 2) == "//")) {
    start = text.find('\n', start);
  }
  return std::min(start, text.size());
}

// Nothing for a null, a list or an object.
std::string json_scalar_text(const nlohmann::json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() || value.is_structured() ? "" : value.dump();
}

// A header's cell, and the same without the unit of time that ends it, as in "Run time (min)" or "arrivalMs".
struct ColumnTitle {
  explicit ColumnTitle(std::string_view title) : key(column_key(title)) {
    const Registry<double> units{
        {"ns", 1e-9},    {"us", 1e-6},    {"\u00b5s", 1e-6}, {"ms", 1e-3},          {"millis", 1e-3},
        {"s", 1},        {"sec", 1},      {"secs", 1},       {"seconds", 1},        {"min", 60},
        {"mins", 60},    {"minutes", 60}, {"h", 3600},       {"hr", 3600},          {"hrs", 3600},
        {"hours", 3600}, {"d", 86400},    {"days", 86400},   {"milliseconds", 1e-3}};
    title = title.substr(0, title.find_last_not_of(")] ") + 1);
    std::size_t word = title.find_last_of(" _-./([") + 1;
    if (word == 0) word = title.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (word == 0 || word + 1 == 0 || (word + 1 == title.size() && title[word - 1] >= 'A' && title[word - 1] <= 'Z')) {
      return;
    }
    const auto found = std::ranges::find(units, lower_case(title.substr(word)), &Named<double>::name);
    if (found == units.end()) return;
    stem = column_key(title.substr(0, word));
    unit = Seconds{found->value};
  }

  std::string key, stem;
  std::optional<Seconds> unit;
};

}  // namespace

CsvReader::CsvReader(const InputFile& file, std::vector<CsvColumn> columns, const std::vector<std::string>& header)
    : file_(file), columns_(std::move(columns)), bare_times_(columns_.size()) {
  const std::string_view text = std::string_view(file.text).substr(next_json_line(file.text, 0));
  if (text.empty()) throw LocatedError(file, 0, "this file is empty");
  if (text.starts_with('[') && trimmed(text.substr(1)).starts_with('{')) {
    throw LocatedError(file, 0, "this is a JSON list. Write one object on each line, as jq -c '.[]' does");
  }
  is_json_ = text.starts_with('{');
  if (is_json_) {
    decimal_mark_ = '.';
    next_json_row();
    next_ = 0;
  } else if (header.empty()) {
    find_header();
  } else {
    take_header(header);
  }
  // A text with none of the columns may be no table at all, which is for the caller to say.
  if (std::ranges::none_of(matches_, [](const auto& match) { return match.has_value(); })) return;
  refuse_row_of_units();
  find_conventions();
}

// The offset of the quote that closes the cell at `start`, or `start` itself when the cell is not quoted.
std::size_t CsvReader::closing_quote(std::size_t start) const {
  const std::string_view text = file_.text;
  if (start >= text.size() || text[start] != '"') return start;
  // sacct separates with bars and never quotes, so there a quote cannot reach beyond its cell.
  const std::string_view reach = delimiter_ == '|' ? text.substr(0, text.find_first_of("|\n", start)) : text;
  std::size_t close = reach.find('"', start + 1);
  while (close != std::string_view::npos && reach.substr(close, 2) == "\"\"") close = reach.find('"', close + 2);
  if (close != std::string_view::npos) return close;
  if (width_ > 0 && delimiter_ != '|') throw LocatedError(file_, start, "this quote is never closed");
  return start;
}

// Splits the next line into cells. Returns false at the end of the file.
bool CsvReader::split_row() {
  const std::string_view text = file_.text;
  const auto is_delimiter = [&](char c) { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); };
  cells_.clear();
  if (next_ >= text.size()) return false;
  for (bool more = true; more; ++next_) {
    while (next_ < text.size() && (text[next_] == ' ' || (delimiter_ == ' ' && text[next_] == '\t'))) ++next_;
    const std::size_t start = next_;
    const std::size_t close = closing_quote(start);
    next_ = close;
    while (next_ < text.size() && !is_delimiter(text[next_]) && text[next_] != '\n') ++next_;
    std::string_view cell = trimmed(text.substr(start, next_ - start));
    if (close > start && start + cell.size() == close + 1) cell = trimmed(cell.substr(1, cell.size() - 2));
    cells_.push_back({cell, start});
    if (cells_.size() > most_table_columns) next_ = std::min(text.find('\n', next_), text.size());
    more = next_ < text.size() && is_delimiter(text[next_]);
  }
  return true;
}

// Matches the current row's cells to the columns' names, and returns how many columns it found.
std::size_t CsvReader::match_header() {
  std::vector<ColumnTitle> titles;
  titles.reserve(cells_.size());
  for (const Cell& cell : cells_) titles.emplace_back(cell.text.substr(0, longest_title));
  matches_.assign(columns_.size(), std::nullopt);
  std::size_t found = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const std::vector<std::string>& names = columns_[column].names;
    const bool is_time = columns_[column].holds == CsvColumn::Holds::time;
    for (std::size_t name = 0; name < names.size() && !has(column); ++name) {
      const std::string key = column_key(names[name]);
      for (std::size_t i = 0; i < titles.size(); ++i) {
        if (key.empty() || (titles[i].key != key && (!is_time || titles[i].stem != key))) continue;
        if (has(column)) {
          throw LocatedError(file_, cells_[i].offset, fmt::format("two columns are named '{}'", names[name]));
        }
        matches_[column] = {i, name, titles[i].unit};
      }
    }
    if (has(column)) ++found;
  }
  return found;
}

void CsvReader::find_header() {
  std::size_t most_found = 0;
  std::size_t header_start = 0;
  char header_delimiter = ',';
  for (const char delimiter : {',', ';', '\t', '|'}) {
    delimiter_ = delimiter;
    next_ = 0;
    for (std::size_t row = 0, start = 0; row < most_title_rows && split_row(); ++row, start = next_) {
      if (const std::size_t found = match_header(); found > most_found) {
        if (cells_.size() > most_table_columns) throw LocatedError(file_, start, too_many_columns);
        most_found = found;
        header_start = start;
        header_delimiter = delimiter;
      }
    }
  }
  delimiter_ = header_delimiter;
  next_ = header_start;
  split_row();
  if (cells_.size() > most_table_columns) throw LocatedError(file_, header_start, too_many_columns);
  adopt_header(header_start);
}

// The delimiter is the one that makes the first row most nearly as wide as the header.
void CsvReader::take_header(const std::vector<std::string>& header) {
  std::size_t least_miss = std::string::npos;
  char best = ',';
  for (const char delimiter : {'|', ';', ',', ' ', '\t'}) {
    delimiter_ = delimiter;
    next_ = 0;
    while (split_row() && std::string_view("#;\n").find(file_.text[cells_[0].offset]) != std::string_view::npos) {
    }
    const std::size_t miss = std::max(cells_.size(), header.size()) - std::min(cells_.size(), header.size());
    if (miss < least_miss || (miss == 0 && delimiter == '\t')) best = delimiter;
    least_miss = std::min(miss, least_miss);
  }
  delimiter_ = best;
  next_ = 0;
  cells_.clear();
  for (const std::string& name : header) cells_.push_back({name, 0});
  adopt_header(0);
  cells_.clear();
}

// Makes the current row the header. It must have the required columns, unless it is a later line of JSON.
void CsvReader::adopt_header(std::size_t offset) {
  const bool is_first = !is_json_ || matches_.empty();
  match_header();
  width_ = cells_.size();
  // sacct does not quote a job's name, which may hold bars.
  ends_in_free_text_ = delimiter_ == '|' && width_ > 0 && column_key(cells_.back().text) == "jobname";
  unread_.clear();
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const auto is_here = [&](const std::optional<Match>& match) { return match && match->position == i; };
    if (!cells_[i].text.empty() && std::ranges::none_of(matches_, is_here)) unread_.emplace_back(cells_[i].text);
  }
  std::vector<std::string_view> needed;
  for (const CsvColumn& column : columns_) {
    if (column.required) needed.emplace_back(column.names.front());
  }
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (has(column) || !columns_[column].required || !is_first) continue;
    throw LocatedError(file_, offset,
                       fmt::format("the table has no column '{}'. It needs a header that names {}",
                                   columns_[column].names.front(), fmt::join(needed, ", ")));
  }
}

// A log's reader could skip such a row for its blanks, and then take the times as seconds.
void CsvReader::refuse_row_of_units() {
  const std::size_t first_row = next_;
  const bool has_row = next_row();
  for (std::size_t column = 0; has_row && column < columns_.size(); ++column) {
    if (columns_[column].holds != CsvColumn::Holds::time) continue;
    const ColumnTitle title(fmt::format("time {}", text(column)));
    if (!title.unit || title.stem != "time") continue;
    fail(column, fmt::format("this row holds units. Delete it, and end each column's name with its unit: '{} (ms)'",
                             name(column)));
  }
  next_ = first_row;
}

// A JSON line's keys act as the header, and may change from line to line. A list is one cell, with commas.
bool CsvReader::next_json_row() {
  const std::string_view text = file_.text;
  const std::size_t start = next_json_line(text, next_);
  if (start == text.size()) return false;
  next_ = std::min(text.find('\n', start), text.size());
  const nlohmann::json object = nlohmann::json::parse(text.substr(start, next_ - start), nullptr, false);
  if (!object.is_object()) {
    throw LocatedError(file_, start, "this line is not a whole JSON object. Each row is one, on one line");
  }
  std::vector<std::string> keys;
  json_values_.clear();
  for (const auto& [key, value] : object.items()) {
    keys.push_back(key);
    std::string& cell = json_values_.emplace_back(json_scalar_text(value));
    if (!value.is_array()) continue;
    for (const nlohmann::json& item : value) cell += (cell.empty() ? "" : ",") + json_scalar_text(item);
  }
  if (keys != json_keys_ || matches_.empty()) {
    json_keys_ = std::move(keys);
    cells_.clear();
    for (const std::string& key : json_keys_) cells_.push_back({key, start});
    adopt_header(start);
  }
  for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = {trimmed(json_values_[i]), start};
  return true;
}

bool CsvReader::next_row() {
  if (is_json_) return next_json_row();
  const auto is_filled = [](const Cell& cell) { return !cell.text.empty(); };
  while (split_row()) {
    if (std::ranges::none_of(cells_, is_filled)) continue;
    // A comment starts with # or, in the Standard Workload Format, a semicolon.
    const std::string_view start = std::string_view(file_.text).substr(cells_[0].offset, 2);
    if (start.starts_with('#') && start != "# " && width_ > 1 && cells_.size() == width_) {
      throw LocatedError(file_, cells_[0].offset,
                         fmt::format("{} could start a remark or a row. Put a space after a remark's #, and quotes "
                                     "around a cell that starts with one",
                                     in_quotes(cells_[0].text)));
    }
    if (start.starts_with('#') || (start.starts_with(';') && delimiter_ != ';')) continue;
    if (is_total(cells_[0].text) && file_.text.find_first_not_of(",;| \t\n", next_) == std::string::npos) {
      throw LocatedError(file_, cells_[0].offset, "this last row holds totals. Delete it");
    }
    while (cells_.size() > width_ && (cells_.back().text.empty() || ends_in_free_text_)) cells_.pop_back();
    // Spreadsheets may leave out a row's last empty cells. The programs that write bars and spaces do not.
    if (cells_.size() < width_ && (delimiter_ == '|' || delimiter_ == ' ')) {
      throw LocatedError(file_, cells_.back().offset,
                         fmt::format("this row is cut short: it has {} cells of {}", cells_.size(), width_));
    }
    if (cells_.size() > width_) {
      throw LocatedError(file_, cells_[width_].offset,
                         fmt::format("this row has {} cells but the header has {}. A number with a comma needs quotes",
                                     cells_.size(), width_));
    }
    cells_.resize(width_, {"", std::min(next_ - 1, file_.text.size())});
    return true;
  }
  return false;
}

std::string_view CsvReader::name(std::size_t column) const {
  return columns_[column].names[has(column) ? matches_[column]->name : 0];
}

std::string_view CsvReader::text(std::size_t column) const {
  return has(column) ? cells_[matches_[column]->position].text : "";
}

void CsvReader::fail(std::size_t column, const std::string& problem) const {
  throw LocatedError(file_, cells_.empty() ? 0 : cells_[has(column) ? matches_[column]->position : 0].offset, problem);
}

}  // namespace clustersim
