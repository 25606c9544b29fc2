#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/language/keys.h"

namespace clustersim {

// What the declarations say a value looks like: the source of the reference page and the JSON Schema.
struct Shape {
  enum class Type : std::uint8_t { boolean, number, text, word, distribution, file, list, by_name, map, job, any };
  struct Field;
  struct Variant;

  Type type = Type::text;
  std::string what;                // for a reader: "size", "whole number"
  Dimension dimension{};           // of a number or a distribution
  std::vector<std::string> words;  // of a word
  std::vector<Shape> item;         // the one shape of a list's or a map by name's values
  std::vector<Field> fields;       // of a map, but for those of its kinds
  std::vector<Variant> kinds;
};

struct Shape::Field {
  KeyRules rules;  // without a slot
  std::string default_text;
  std::vector<std::string> instead_of;
  Shape shape;
};

struct Shape::Variant {
  std::string name;
  std::string help;
  std::vector<Field> fields;
};

Shape scenario_shape(const Registries& registries);

// A JSON Schema for editors. It accepts every scenario that loads, and files that are only part of one, so it requires
// no key and leaves ranges to `check`.
std::string json_schema(const Shape& scenario);

// docs/reference.md.
std::string reference_page(const Shape& scenario);

}  // namespace clustersim
