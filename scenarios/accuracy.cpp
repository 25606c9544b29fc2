#include "scenarios/accuracy.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "scenarios/language/catalog.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::vector<MeasuredError> recorded_errors(const CatalogEntry& entry) {
  const TreePtr figures = entry.parse()->find("figures");
  std::vector<MeasuredError> errors;
  errors.reserve(figures->entries.size());
  for (const auto& [figure, record, place] : figures->entries) {
    errors.push_back({.name = figure,
                      .meaning = record->find("meaning")->text,
                      .fitted = to_number(*record->find("fitted")),
                      .left_out = to_number(*record->find("left_out")),
                      .rows = static_cast<int>(to_number(*record->find("rows"))),
                      .sources = static_cast<int>(record->find("sources")->entries.size())});
  }
  return errors;
}

double number_in(std::string_view word) {
  double number = NAN;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

// tests/validation/left_out.py writes these tables, with no cell quoted or empty. Most features are as in the row
// above, and are then shared with it.
std::vector<Measurement> read_measurements(std::string_view table) {
  enum Column : std::uint8_t { source = 1, figure, slowdown = 6, first_feature };
  const std::vector<std::string_view> lines = split(table, "\n");
  const std::vector<std::string_view> names = split(lines.at(0), ",");
  std::vector<Measurement> measurements;
  measurements.reserve(lines.size());
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> cells = split(line, ",");
    Measurement own{cells.at(source), cells.at(figure), number_in(cells.at(slowdown))};
    if (!measurements.empty()) own.features = measurements.back().features;
    own.features.resize(cells.size() - first_feature);
    for (std::size_t i = first_feature; i < cells.size(); ++i) {
      auto& feature = own.features[i - first_feature];
      if (!feature || feature->word != cells[i]) feature = std::make_shared<MeasuredFeature>(names.at(i), cells[i]);
    }
    measurements.push_back(std::move(own));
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
  const auto entry = std::ranges::find_if(
      catalog(), [&](const CatalogEntry& row) { return row.kind == "accuracy" && row.name == evidence; });
  return entry == catalog().end() ? std::vector<MeasuredError>{} : recorded_errors(*entry);
}

}  // namespace clustersim
