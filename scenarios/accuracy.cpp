#include "scenarios/accuracy.h"

#include <map>

#include "scenarios/language/catalog.h"

namespace clustersim {
namespace {

std::map<std::string_view, std::vector<MeasuredError>> recorded_errors() {
  std::map<std::string_view, std::vector<MeasuredError>> by_table;
  for (const CatalogEntry& entry : catalog()) {
    if (entry.kind != "accuracy") continue;
    const TreePtr figures = entry.parse()->find("figures");
    for (const auto& [figure, record, place] : figures->entries) {
      by_table[entry.name].push_back({.name = figure,
                                      .meaning = record->find("meaning")->text,
                                      .fitted = to_number(*record->find("fitted")),
                                      .left_out = to_number(*record->find("left_out")),
                                      .rows = static_cast<int>(to_number(*record->find("rows"))),
                                      .sources = static_cast<int>(record->find("sources")->entries.size())});
    }
  }
  return by_table;
}

}  // namespace

std::vector<MeasuredError> measured_errors(std::string_view evidence) {
  static const auto by_table = recorded_errors();
  const auto found = by_table.find(evidence);
  return found == by_table.end() ? std::vector<MeasuredError>{} : found->second;
}

}  // namespace clustersim
