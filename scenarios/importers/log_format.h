#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/importers/csv.h"
#include "scenarios/text/quantity.h"

namespace clustersim {

// What a scenario says about how to read a log.
struct LogFormat {
  explicit LogFormat(std::vector<CsvColumn> known) : columns(std::move(known)), titles(columns.size()) {}

  // The known columns, with the user's titles in place of their usual names.
  std::vector<CsvColumn> named_columns() const;
  // Once the table is read: refuses, or returns a warning of, times with no unit that a spreadsheet may have saved as
  // days. Those are its durations, and the `instants` from `column`.
  std::optional<std::string> refuse_day_numbers(const CsvReader& table, std::size_t column,
                                                const std::vector<Time>& instants) const;

  std::vector<CsvColumn> columns;
  std::vector<std::string> titles;  // for each of the columns; empty unless the user named it
  std::vector<std::string> header;
  std::optional<Seconds> time_unit;
  double speed_up = 1;
};

// Sorts a log's rows by their `time`, and counts it from the first, sped up. `instants` are the times as logged.
template <class Row>
void put_in_order(std::vector<Row>& rows, Seconds Row::* time, const std::vector<Time>& instants, double speed_up) {
  const Time first = std::ranges::min(instants);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].*time = (instants[i] - first).seconds() / speed_up;
  std::ranges::stable_sort(rows, {}, time);
  if (rows.back().*time > longest_time) {
    throw InputError("at this 'speed_up' the log lasts more than 250 years");
  }
}

}  // namespace clustersim
