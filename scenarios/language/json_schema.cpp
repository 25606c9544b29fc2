#include <algorithm>
#include <nlohmann/json.hpp>

#include "scenarios/language/catalog.h"
#include "scenarios/language/shape.h"

namespace clustersim {
namespace {

using Schema = nlohmann::ordered_json;
using ShapeType = Shape::Type;

Schema of_type(const Schema& type) { return Schema::object({{"type", type}}); }
Schema reference_to(const std::string& name) { return Schema::object({{"$ref", "#/definitions/" + name}}); }
Schema one_of_words(const std::vector<std::string>& words) { return Schema::object({{"enum", words}}); }
Schema any_of(const std::vector<Schema>& options) { return Schema::object({{"anyOf", options}}); }

// A schema's patterns have no flag for that, so each letter becomes a class: [hH]100.
Schema in_any_case(const std::vector<std::string>& words) {
  std::string pattern;
  for (const std::string& word : words) {
    if (!pattern.empty()) pattern += '|';
    for (const char letter : word) {
      if (letter >= 'a' && letter <= 'z') {
        pattern += {'[', letter, static_cast<char>(letter - 'a' + 'A'), ']'};
      } else {
        pattern += letter == '.' ? "\\." : std::string(1, letter);
      }
    }
  }
  return {{"type", "string"}, {"pattern", "^(" + pattern + ")$"}};
}

Schema closed_map(const Schema& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

Schema scalar_schema() { return of_type(Schema::array({"number", "string"})); }

Schema distribution_schema() {
  const Schema scalar = scalar_schema();
  Schema law = closed_map({{"uniform", {{"type", "array"}, {"items", scalar}, {"minItems", 2}, {"maxItems", 2}}},
                           {"exponential", scalar},
                           {"lognormal", closed_map({{"median", scalar}, {"sigma", scalar}})},
                           {"choice", {{"type", "object"}, {"additionalProperties", scalar}}}});
  law["minProperties"] = law["maxProperties"] = 1;
  return any_of({scalar, law});
}

class SchemaWriter {
 public:
  Schema write(const Shape& scenario) {
    definitions_["distribution"] = distribution_schema();
    for (const Shape::Field& field : scenario.fields) {
      if (field.rules.name != "jobs") continue;
      drawn_ = true;
      Schema job = map_schema(field.shape.item.front(), Schema::object());
      definitions_["job-template"] = std::move(job);
      drawn_ = false;
    }
    Schema schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A clustersim scenario"}};
    schema.update(map_schema(scenario, Schema::object({{"base", base_schema()}})));
    schema["patternProperties"] = Schema::object({{"^x-", true}});
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  static Schema base_schema() {
    return {{"description", "What this is laid over."}, {"type", {"string", "array", "null"}}};
  }

  Schema properties_of(const std::vector<Shape::Field>& fields) {
    Schema properties = Schema::object();
    for (const Shape::Field& field : fields) {
      std::vector<Schema> options{value_schema(field.shape, field.rules), of_type("null")};
      if (field.rules.may_be_auto) options.push_back(one_of_words({"auto"}));
      Schema& property = properties[field.rules.name] = any_of(options);
      property["description"] =
          field.rules.help + (field.default_text.empty() ? "" : " Default: " + field.default_text);
    }
    return properties;
  }

  // Without its `kind`, as in an override, a map may have the keys of any.
  Schema map_schema(const Shape& shape, Schema common) {
    common.update(properties_of(shape.fields));
    if (shape.kinds.empty()) return closed_map(common);
    std::vector<Schema> options;
    std::vector<std::string> names;
    for (const Shape::Variant& kind : shape.kinds) {
      Schema properties = common;
      properties["kind"] = {{"const", kind.name}, {"description", kind.help}};
      properties.update(properties_of(kind.fields));
      options.push_back(closed_map(properties));
      names.push_back(kind.name);
    }
    options.push_back(one_of_words(names));
    return any_of(options);
  }

  Schema catalog_schema(const Shape& shape, const std::string& kind) {
    const std::string name = drawn_ ? kind + "-template" : kind;
    if (!definitions_.contains(name)) {
      const Schema text = of_type("string");
      const Schema map = map_schema(
          shape, {{"base", base_schema()}, {"name", scalar_schema()}, {"description", text}, {"source", text}});
      definitions_[name] = any_of({one_of_words(catalog_names(kind)),
                                   in_any_case(catalog_names(kind)),
                                   {{"type", "string"}, {"pattern", "/|\\.(yaml|yml|json)$"}},
                                   map});
    }
    return reference_to(name);
  }

  Schema value_schema(const Shape& shape, const KeyRules& rules) {
    switch (shape.type) {
      case ShapeType::boolean:
        return of_type("boolean");
      case ShapeType::number:
        return drawn_ ? reference_to("distribution") : scalar_schema();
      case ShapeType::distribution:
        return reference_to("distribution");
      case ShapeType::text:
        return scalar_schema();
      case ShapeType::word:
        return one_of_words(shape.words);
      case ShapeType::file:
        return any_of({of_type("string"), closed_map({{"path", of_type("string")}, {"sha256", of_type("string")}})});
      case ShapeType::job:
        return reference_to("job-template");
      case ShapeType::any:
        return Schema::object();
      case ShapeType::list: {
        const Schema item = value_schema(shape.item.front(), rules);
        const Schema list{{"type", "array"}, {"items", item}};
        return rules.may_be_single ? any_of({item, list}) : list;
      }
      case ShapeType::by_name:
        return {{"type", "object"},
                {"additionalProperties", any_of({value_schema(shape.item.front(), rules), of_type("null")})}};
      case ShapeType::map:
        break;
    }
    if (!rules.catalog.empty()) return catalog_schema(shape, rules.catalog);
    const auto kind = std::ranges::find_if(shape.fields, [](const Shape::Field& f) { return f.rules.name == "kind"; });
    const Schema map = map_schema(shape, Schema::object());
    return shape.kinds.empty() && kind != shape.fields.end() ? any_of({map, one_of_words(kind->shape.words)}) : map;
  }

  Schema definitions_ = Schema::object();
  bool drawn_ = false;  // inside a stream's template, where numbers may be distributions
};

}  // namespace

std::string json_schema(const Shape& scenario) { return SchemaWriter().write(scenario).dump(1) + "\n"; }

}  // namespace clustersim
