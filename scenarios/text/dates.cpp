#include "scenarios/text/dates.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// Takes the parts of a date off the front of a text.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }

  // One of `letters`, or 0.
  char take(std::string_view letters) {
    if (done() || letters.find(rest_[0]) == std::string_view::npos) return 0;
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    return letter;
  }

  bool take_word(std::string_view word) {
    const bool found = trimmed(rest_).starts_with(word);
    if (found) rest_ = trimmed(rest_).substr(word.size());
    return found;
  }

  // -1 when there is no digit.
  int digits(int most) {
    int value = -1;
    for (char digit = 0; most > 0 && (digit = take("0123456789")) != 0; --most)
      value = (std::max(value, 0) * 10) + digit - '0';
    return value;
  }

  // 0 when there is no month's name.
  int month_name() {
    constexpr std::array names{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"};
    const auto* name = std::ranges::find_if(names, [&](const char* start) { return take_word(start); });
    if (name == names.end()) return 0;
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz")));
    return static_cast<int>(name - names.begin()) + 1;
  }

  std::int64_t fraction_ns() {
    std::int64_t ns = 0;
    for (std::int64_t worth = 100'000'000, digit = digits(1); digit >= 0; worth /= 10, digit = digits(1))
      ns += digit * worth;
    return ns;
  }

 private:
  std::string_view rest_;
};

[[noreturn]] void refuse_date(std::string_view text, const std::string& problem) {
  throw InputError(in_quotes(text) + " " + problem + ". Write it as 2024-03-01 12:00:00");
}

struct WrittenDay {
  std::array<int, 3> parts{};
  int named_month = -1;  // which of the parts
  char separator = 0;
};

std::optional<WrittenDay> scan_parts(DateScanner& scanner) {
  WrittenDay day;
  for (int i = 0; i < 3; ++i) {
    if (i > 0) day.separator = scanner.take("-/. ,");
    if (i > 0 && day.separator == 0) return std::nullopt;
    if (day.separator == ',') scanner.take(" ");
    const int month = i < 2 ? scanner.month_name() : 0;
    if (month > 0) day.named_month = i;
    day.parts[i] = month > 0 ? month : scanner.digits(4);
    if (day.parts[i] < 0) return std::nullopt;
  }
  return day;
}

std::optional<std::chrono::year_month_day> scan_day(DateScanner& scanner, std::string_view text, DateOrder order) {
  const std::optional<WrittenDay> written = scan_parts(scanner);
  if (!written) return std::nullopt;
  const auto [parts, named_month, separator] = *written;
  // 1.234.567 and 1 234 567 are numbers.
  if (named_month < 0 && (separator == ' ' || separator == ',' || (parts[0] < 1000 && parts[2] < 1000))) {
    if (separator == '/' || separator == '-') refuse_date(text, "has no year of four digits");
    return std::nullopt;
  }
  auto [day, month, year] = parts;
  if (day >= 1000) {
    std::swap(day, year);
  } else if (named_month == 0 || (named_month < 0 && separator != '.' && order == DateOrder::month_first)) {
    std::swap(day, month);
  } else if (named_month < 0 && separator != '.' && order == DateOrder::unknown) {
    refuse_date(text, "may have the day or the month first, and no other date in the file tells which");
  }
  if (day > 31 || month > 12) refuse_date(text, "is not a date");
  return std::chrono::year(year) / month / day;
}

}  // namespace

std::optional<DateOrder> order_of(std::string_view text) {
  DateScanner scanner(text);
  const int first = scanner.digits(2);
  const int second = scanner.take("/-") != 0 ? scanner.digits(2) : -1;
  if (first < 0 || second < 0 || scanner.take("/-") == 0) return std::nullopt;
  if (first > 12) return DateOrder::day_first;
  return second > 12 ? DateOrder::month_first : DateOrder::unknown;
}

std::optional<Time> parse_date(std::string_view text, DateOrder order) {
  const std::string lower = lower_case(text);
  DateScanner scanner(lower);
  const std::optional<std::chrono::year_month_day> day = scan_day(scanner, text, order);
  if (!day) return std::nullopt;

  int hour = 0;
  int minute = 0;
  int second = 0;
  std::int64_t ns = 0;
  scanner.take(",");
  if (scanner.take("t _") != 0) {
    hour = scanner.digits(2);
    minute = scanner.take(":") != 0 ? scanner.digits(2) : -1;
    if (scanner.take(":") != 0) second = scanner.digits(2);
    if (scanner.take(".,") != 0) ns = scanner.fraction_ns();
    if (hour <= 12 && scanner.take_word("am")) hour %= 12;
    if (hour <= 12 && scanner.take_word("pm")) hour = (hour % 12) + 12;
  }
  int offset_minutes = 0;
  for (const char* utc : {"z", "utc", "gmt"}) scanner.take_word(utc);
  scanner.take(" ");
  if (const char sign = scanner.take("+-"); sign != 0) {
    offset_minutes = scanner.digits(2) * 60;
    scanner.take(":");
    offset_minutes = (offset_minutes + std::max(0, scanner.digits(2))) * (sign == '-' ? -1 : 1);
  }
  const int year = static_cast<int>(day->year());
  if (!scanner.done() || !day->ok() || year < 1970 || year > 2200 || std::min({hour, minute, second}) < 0 ||
      hour > 23 || minute > 59 || second > 60) {
    refuse_date(text, "is not a date and time");
  }
  const std::chrono::nanoseconds since_1970 = std::chrono::sys_days(*day).time_since_epoch() +
                                              std::chrono::hours(hour) + std::chrono::minutes(minute - offset_minutes) +
                                              std::chrono::seconds(second);
  return Time::from_ns(since_1970.count() + ns);
}

}  // namespace clustersim
