#include "scenarios/importers/log_format.h"

#include <cmath>

namespace clustersim {

std::vector<CsvColumn> LogFormat::named_columns() const {
  std::vector<CsvColumn> named = columns;
  for (std::size_t i = 0; i < named.size(); ++i) {
    if (!titles[i].empty()) named[i] = {{titles[i]}, true, named[i].holds};
  }
  return named;
}

std::optional<std::string> LogFormat::refuse_day_numbers(const CsvReader& table, std::size_t column,
                                                         const std::vector<Time>& instants) const {
  if (time_unit) return std::nullopt;
  constexpr Seconds longest_job{60 * 86400};
  std::optional<std::string> doubt = table.refuse_day_fractions(longest_job);
  // A spreadsheet counts days from 1900, and these are the years 2000 to 2063.
  const auto is_day = [](Time time) { return time.seconds() >= Seconds{36526} && time.seconds() < Seconds{60000}; };
  const auto has_fraction = [](Time time) { return std::fmod(time.seconds().value, 1) != 0; };
  if (!table.has_unit(column) && std::ranges::all_of(instants, is_day) && std::ranges::any_of(instants, has_fraction)) {
    throw InputError(
        "this log's times could be seconds, or dates that a spreadsheet saved as days. End the name of "
        "each column of times with its unit, '(s)' or '(d)', or give 'time_unit'");
  }
  return doubt;
}

}  // namespace clustersim
