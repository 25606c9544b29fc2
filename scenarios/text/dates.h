#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/time.h"

namespace clustersim {

// How 01/02/2024 is read.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

// `day_first` for 13/02/2024, `unknown` for 01/02/2024, and nothing for a text that does not start like these.
std::optional<DateOrder> order_of(std::string_view text);

// The time from 1970 to a date such as 2024-03-01T12:00:00.25Z, 2024/03/01 12:00, 1.3.2024 12:00 or 1 Mar 2024 1:00 PM,
// in UTC unless it has an offset. Gives nothing for a text that does not start as a date, and throws InputError for an
// impossible or ambiguous one.
std::optional<Time> parse_date(std::string_view text, DateOrder order = DateOrder::unknown);

}  // namespace clustersim
