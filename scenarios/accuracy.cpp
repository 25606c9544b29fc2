#include "scenarios/accuracy.h"

#include <charconv>
#include <cmath>
#include <map>

#include "scenarios/language/catalog.h"
#include "scenarios/text/input_file.h"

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

double number_in(std::string_view word) {
  double number = NAN;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

// tests/validation/left_out.py writes these tables, with no cell quoted or empty.
std::vector<Measurement> read_measurements(std::string_view table) {
  enum Column : std::uint8_t { source = 1, figure, slowdown = 6, first_feature };
  const std::vector<std::string_view> lines = split(table, "\n");
  const std::vector<std::string_view> names = split(lines.at(0), ",");
  std::vector<Measurement> measurements;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> cells = split(line, ",");
    Measurement& own =
        measurements.emplace_back(Measurement{cells.at(source), cells.at(figure), number_in(cells.at(slowdown))});
    own.features.reserve(names.size());
    for (std::size_t i = first_feature; i < cells.size(); ++i) own.features.emplace_back(names.at(i), cells[i]);
  }
  return measurements;
}

const std::string_view collectives_table{
#include "collectives.inc"
};
const std::string_view serving_table{
#include "serving.inc"
};
const std::string_view training_table{
#include "training.inc"
};

// Each is read when a job first needs it.
template <const std::string_view& Table>
std::span<const Measurement> measurements_in() {
  static const std::vector<Measurement> measurements = read_measurements(Table);
  return measurements;
}

}  // namespace

MeasuredFeature::MeasuredFeature(std::string_view name, std::string_view word)
    : name(name), word(word), doublings(std::log2(number_in(word))) {}

std::span<const Measurement> published_measurements(std::string_view evidence) {
  if (evidence == "collectives") return measurements_in<collectives_table>();
  if (evidence == "serving") return measurements_in<serving_table>();
  return evidence == "training" ? measurements_in<training_table>() : std::span<const Measurement>{};
}

std::vector<MeasuredError> measured_errors(std::string_view evidence) {
  static const auto by_table = recorded_errors();
  const auto found = by_table.find(evidence);
  return found == by_table.end() ? std::vector<MeasuredError>{} : found->second;
}

}  // namespace clustersim
