#include "scenarios/language/catalog.h"
#include "scenarios/language/layers.h"

namespace clustersim {
namespace {

std::vector<const Shape::Field*> fields_of_any_kind(const Shape& shape) {
  std::vector<const Shape::Field*> fields;
  fields.reserve(shape.fields.size());
  for (const Shape::Field& field : shape.fields) fields.push_back(&field);
  for (const Shape::Variant& kind : shape.kinds) {
    for (const Shape::Field& field : kind.fields) fields.push_back(&field);
  }
  return fields;
}

const Shape* shape_of_entries(const Shape& shape, const std::string& catalog_kind) {
  if (!shape.item.empty()) return shape_of_entries(shape.item.front(), catalog_kind);
  for (const Shape::Field* field : fields_of_any_kind(shape)) {
    if (field->rules.catalog == catalog_kind) return &field->shape;
    if (const Shape* found = shape_of_entries(field->shape, catalog_kind)) return found;
  }
  return nullptr;
}

void check_constants(const Tree& tree, const Shape& shape) {
  if (!tree.is_map()) return;
  const std::vector<const Shape::Field*> fields = fields_of_any_kind(shape);
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Shape::Field* field : fields) names.push_back(field->rules.name);
  for (const Tree::Entry& entry : tree.entries) {
    if (shape.type == Shape::Type::by_name) check_constants(*entry.value, shape.item.front());
    if (shape.type != Shape::Type::map || entry.key == "source" || entry.key == "description") continue;
    check_constants(*entry.value, fields[require_name(entry.place, "key", entry.key, names)]->shape);
  }
}

void expect_calibration_map(const Tree& tree) {
  if (!tree.is_map()) throw LocatedError(tree.place, "a calibration is written KIND: {NAME: {key: value}}");
}

}  // namespace

void check_calibration(const Tree& calibration, const Shape& scenario) {
  expect_calibration_map(calibration);
  for (const auto& [kind, entries, place] : calibration.entries) {
    if (kind.starts_with("x-") || kind == "kept_out") continue;
    require_name(place, "kind of catalog entry", kind, catalog_kinds());
    expect_calibration_map(*entries);
    const Shape* shape = shape_of_entries(scenario, kind);
    for (const Tree::Entry& entry : entries->entries) {
      require_name(entry.place, "entry", entry.key, catalog_names(kind));
      expect_calibration_map(*entry.value);
      if (shape != nullptr) check_constants(*entry.value, *shape);
    }
  }
}

}  // namespace clustersim
