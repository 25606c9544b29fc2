#include "sim/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace clustersim {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

// Edits that turn one name into the other, where swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_back(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_back[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

InputError InputError::under(KeyPath parent) const {
  parent.insert(parent.end(), path_.begin(), path_.end());
  return InputError(what(), std::move(parent));
}

void check_exists(std::string_view thing, std::int64_t number, std::int64_t count, const KeyPath& path) {
  if (number >= 0 && number < count) return;
  throw InputError(fmt::format("there is no {0} {1}: {0}s are numbered 0 to {2}", thing, number, count - 1), path);
}

std::string suggest(std::string_view name, std::span<const std::string> valid) {
  if (valid.empty()) return "";
  name = name.substr(0, 100);
  const std::string& nearest =
      *std::ranges::min_element(valid, {}, [&](const std::string& other) { return edit_distance(name, other); });
  if (edit_distance(name, nearest) <= std::max<std::size_t>(1, (name.size() + 1) / 3)) {
    return fmt::format(" Did you mean '{}'?", nearest);
  }
  return fmt::format(" Expected one of: {}.", fmt::join(valid, ", "));
}

}  // namespace clustersim
