// The numbers and times in a table's cells.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "scenarios/importers/csv.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

constexpr Seconds spreadsheet_day{86400};
constexpr double most_plausible_days = 366;  // a column with more needs no confirming

std::string without_spaces(std::string_view text) {
  std::string digits(text);
  if (text.find_first_not_of("0123456789.,") == std::string_view::npos) return digits;
  for (const char* space : {"\u00a0", "\u202f", "\u2009", "\u2019", "'"}) replace_all(digits, space, " ");
  return std::string(trimmed(digits));
}

// Whether every `mark` in `number` stands between groups of three digits, as in 1,234,567.8.
bool groups_thousands(std::string_view number, char mark) {
  std::size_t at = number.find(mark);
  if (at == 0 || at > 3 || number[0] == '0' || !std::ranges::all_of(number.substr(0, at), is_digit)) return false;
  for (; at < number.size() && number[at] == mark; at += 4) {
    if (std::min(number.find_first_not_of("0123456789", at + 1), number.size()) != at + 4) return false;
  }
  return number.find(mark, at) == std::string_view::npos;
}

// The decimal mark that this number proves, or 0. "1,234" proves nothing.
char decimal_mark_in(const std::string& number) {
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string::npos || number.find_first_not_of("0123456789.,eE+- ") != std::string::npos) return 0;
  const char mark = number[last];
  const bool repeated = number.find(mark) != last;
  if (!groups_thousands(number, mark)) return repeated ? '\0' : mark;
  if (!repeated) return 0;
  return mark == ',' ? '.' : ',';
}

// [DAYS-]HOURS:MINUTES:SECONDS, as Slurm writes a duration, or "2 days, 3:00:00", as Python does.
std::optional<Seconds> parse_clock(std::string text) {
  for (const char* days : {" days, ", " day, ", " days ", " day "}) replace_all(text, days, "-");
  std::ranges::replace(text, ',', '.');
  if (text.find('-') == std::string::npos) text.insert(0, "0-");
  std::string_view rest = text;
  Seconds total;
  for (const auto& [mark, unit] : {std::pair{'-', 86400}, {':', 3600}, {':', 60}, {'\n', 1}}) {
    const std::size_t end = std::min(rest.find(mark), rest.size());
    const std::optional<double> part = parse_number(rest.substr(0, end));
    if (!part || *part < 0 || (unit <= 60 && *part >= 60)) return std::nullopt;
    total += Seconds{*part * unit};
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return total;
}

}  // namespace

// The decimal mark that a count implies, or 0. A count is whole, so the comma in 1,313 must separate thousands.
char CsvReader::mark_in_count(std::string_view count) const {
  if (count.ends_with("000")) return 0;
  if (groups_thousands(count, ',')) return '.';
  return groups_thousands(count, '.') && delimiter_ == ';' ? ',' : 0;
}

// Finds the decimal mark and the order of day and month. The first unambiguous cell decides each for the whole file.
void CsvReader::find_conventions() {
  const std::size_t first_row = next_;
  bool order_matters = true;
  char mark_of_counts = 0;
  while ((decimal_mark_ == 0 || (order_matters && date_order_ == DateOrder::unknown)) && next_row()) {
    order_matters = false;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const CsvColumn::Holds holds = columns_[column].holds;
      if (decimal_mark_ == 0 && holds != CsvColumn::Holds::text) {
        decimal_mark_ = decimal_mark_in(without_spaces(text(column)));
      }
      if (holds == CsvColumn::Holds::count && mark_of_counts == 0) mark_of_counts = mark_in_count(text(column));
      const std::optional<DateOrder> order = holds == CsvColumn::Holds::time ? order_of(text(column)) : std::nullopt;
      order_matters = order_matters || order;
      if (order && date_order_ == DateOrder::unknown) date_order_ = *order;
    }
  }
  if (decimal_mark_ == 0) decimal_mark_ = mark_of_counts;
  next_ = first_row;
}

bool CsvReader::is_known(std::size_t column) const {
  constexpr std::array<std::string_view, 16> unknown{
      "",    "-",  "-1",  "-1.0", "unknown", "none",      "null",    "nan",
      "nat", "na", "n/a", "#n/a", "<na>",    "unlimited", "invalid", "partition_limit"};
  return std::ranges::find(unknown, lower_case(text(column))) == unknown.end();
}

// The cell with a decimal point and no marks between thousands.
std::string CsvReader::plain_number(std::size_t column) const {
  std::string number = without_spaces(text(column));
  char decimal = decimal_mark_;
  if (decimal == 0) {
    // Every number so far looks like 1.234 or 1,234. Only a comma-separated file's point is beyond doubt.
    const bool is_doubtful = groups_thousands(number, ',') || (delimiter_ == ';' && groups_thousands(number, '.'));
    if (is_doubtful) {
      fail(column, fmt::format("{} could be a fraction or thousands, and no other number in the file tells which. "
                               "Write it without a mark between thousands, or with a fourth decimal",
                               in_quotes(number)));
    }
    decimal = '.';
  }
  for (const char mark : {' ', decimal == '.' ? ',' : '.'}) {
    if (number.find(mark) == std::string::npos) continue;
    if (groups_thousands(number, mark)) {
      std::erase(number, mark);
    } else if (mark != ' ' && decimal_mark_in(number) == mark) {
      fail(column, fmt::format("{} has the decimal mark '{}', but other numbers in the file have '{}'",
                               in_quotes(number), mark, decimal));
    }
  }
  if (decimal == ',') std::ranges::replace(number, ',', '.');
  return number;
}

double CsvReader::number(std::size_t column) const {
  if (text(column).empty()) fail(column, fmt::format("this row has no '{}'", name(column)));
  const std::optional<double> value = parse_number(plain_number(column));
  if (!value) fail(column, fmt::format("'{}' must be a number, not {}", name(column), in_quotes(text(column))));
  if (*value < 0) fail(column, fmt::format("'{}' must be at least 0, not {}", name(column), text(column)));
  return *value;
}

std::int64_t CsvReader::integer(std::size_t column) const {
  const double value = number(column);
  if (value != std::floor(value) || value > 0x1p53) {
    fail(column, fmt::format("'{}' must be a whole number below 2^53, not {}", name(column), in_quotes(text(column))));
  }
  return static_cast<std::int64_t>(value);
}

// Whether the row's last two dates, such as a job's start and end, are this far apart. Dates may lack decimals.
bool CsvReader::last_dates_span(Seconds time) const {
  std::vector<Time> dates;
  try {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (columns_[column].holds != CsvColumn::Holds::time) continue;
      if (const std::optional<Time> date = parse_date(text(column), date_order_)) dates.push_back(*date);
    }
  } catch (const InputError&) {
    return false;
  }
  if (dates.size() < 2) return false;
  std::ranges::sort(dates, std::greater{});
  return std::abs(((dates[0] - dates[1]).seconds() - time).value) < std::min(1.0, time.value / 4);
}

Seconds CsvReader::duration(std::size_t column, Seconds unit) const {
  const std::string cell(text(column));
  std::optional<Seconds> time;
  if (cell.find(':') != std::string::npos) {
    time = parse_clock(cell);
    if (!time) fail(column, fmt::format("expected a time as [DAYS-]HOURS:MINUTES:SECONDS, not {}", in_quotes(cell)));
  } else if (cell.size() > 1 && is_digit(cell.front()) && cell.back() >= 'A') {
    try {
      std::string currency;
      time = Seconds{parse_quantity(cell, dimension_of(unit), currency)};
    } catch (const InputError& error) {
      fail(column, error.what());
    }
  } else {
    const double bare = number(column);
    time = bare * (has_unit(column) ? *matches_[column]->unit : unit);
    if (!has_unit(column) && unit == Seconds{1}) {
      BareTimes& times = bare_times_[column];
      times.add(bare, cells_[matches_[column]->position].offset);
      if (bare > 0 && times.largest <= most_plausible_days) times.confirmed += last_dates_span(*time) ? 1 : -1;
    }
  }
  if (*time > longest_time) {
    fail(column, "this is more than 250 years. If the column is not in seconds, end its name with its unit: 'time_ms'");
  }
  return *time;
}

Time CsvReader::instant(std::size_t column, Seconds unit) {
  std::optional<Time> date;
  try {
    date = parse_date(text(column), date_order_);
  } catch (const InputError& error) {
    fail(column, error.what());
  }
  if (!date && has_dates_.value_or(false) && !text(column).empty()) {
    fail(column, fmt::format("{} is no date, as the table's other times are", in_quotes(text(column))));
  }
  const Time time = date ? *date : Time::nearest(duration(column, unit));
  if (has_dates_.value_or(date.has_value()) != date.has_value()) {
    fail(column, fmt::format("{} is a date, but the table's other times are numbers", in_quotes(text(column))));
  }
  has_dates_ = date.has_value();
  bare_times_[column].are_instants = true;
  return time;
}

void CsvReader::BareTimes::add(double number, std::size_t offset) {
  const auto is_whole = [](double value, double rounding) { return std::abs(value - std::round(value)) <= rounding; };
  largest = std::max(largest, number);
  if (is_whole(number, 0)) return;
  if (!first_fraction) first_fraction = offset;
  has_proper_fraction = has_proper_fraction || number < 1;
  has_many_decimals = has_many_decimals || !is_whole(number * 1e4, 1e-6);
  are_whole_as_days =
      are_whole_as_days && is_whole(number * spreadsheet_day.value, 0.05);  // written to six decimals or more
}

// Durations are in doubt if all the table's are small. So is a single column whose digits show its origin, such as
// 0.0416667. Small instants are common, and need those digits. Programs that write HOURS:MINUTES:SECONDS also write
// dates, so smallness alone is a slight doubt beside numeric instants, or if no duration is below 1.
std::optional<std::string> CsvReader::refuse_day_fractions(Seconds longest) const {
  const auto may_be_days = [&](const BareTimes& times) {
    return times.are_instants || (times.largest * spreadsheet_day <= longest && times.confirmed <= 0);
  };
  const bool all_may_be_days = std::ranges::all_of(bare_times_, may_be_days);
  const bool has_numeric_instants = !has_dates_.value_or(true);
  const std::string problem =
      "this column's times could be seconds, or fractions of a day, as a spreadsheet saves HOURS:MINUTES:SECONDS. End "
      "the name of each column of times with its unit, '(s)' or '(d)'";
  std::optional<std::string> warning;
  for (const BareTimes& times : bare_times_) {
    const bool digits_show = times.has_many_decimals && times.are_whole_as_days &&
                             (times.are_instants ? times.largest < 1 : may_be_days(times));
    const bool is_small = !times.are_instants && all_may_be_days && times.first_fraction;
    if (!digits_show && !is_small) continue;
    const std::size_t offset = times.first_fraction.value();
    if (digits_show || (times.has_proper_fraction && !has_numeric_instants)) throw LocatedError(file_, offset, problem);
    warning = fmt::format("{}: {}. They are taken as seconds", file_and_line(file_, offset), problem);
  }
  return warning;
}

}  // namespace clustersim
