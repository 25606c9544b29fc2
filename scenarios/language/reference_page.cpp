#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <set>

#include "scenarios/language/catalog.h"
#include "scenarios/language/shape.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

constexpr const char* reference_opening = R"(# Scenario reference

Every key of a scenario. [Scenarios](scenarios.md) has the rules that hold for all of them. A number is at least 0 unless
its row gives a range. Defaults are the textbook's where a catalog entry or the calibration sets the key. This page is
written by `clustersim schema --markdown`.
)";

std::string code_words(const std::vector<std::string>& words) { return fmt::format("`{}`", fmt::join(words, "`, `")); }

std::string range_text(const Shape& shape, const KeyRules& rules) {
  const auto print = [&](double value) { return print_quantity(value, shape.dimension, "", rules.in_bits); };
  // Larger limits only guard against overflow.
  const bool has_most = rules.most < (shape.dimension == Dimension{} ? 1e6 : longest_time.value);
  if (std::isinf(rules.least)) return ", of either sign";
  if (rules.above_least) return ", above 0" + (has_most ? " and up to " + print(rules.most) : "");
  if (has_most) return fmt::format(", {} to {}", print(rules.least), print(rules.most));
  return rules.least == 0 ? "" : ", at least " + print(rules.least);
}

class ReferenceWriter {
 public:
  std::string write(const Shape& scenario) {
    page_ = reference_opening;
    section("Top level", "", scenario.fields);
    for (const Shape::Field& field : scenario.fields) {
      if (has_own_section(field)) write_map(field.rules.name, field.shape);
    }
    for (; !entries_.empty(); entries_.pop_front()) {
      const std::string& kind = entries_.front()->rules.catalog;
      write_map("Catalog: " + kind, entries_.front()->shape, "Names: " + code_words(catalog_names(kind)) + ".");
    }
    return page_;
  }

 private:
  static const Shape& innermost(const Shape& shape) {
    const Shape* inner = &shape;
    while (!inner->item.empty()) inner = &inner->item.front();
    return *inner;
  }

  static bool has_own_section(const Shape::Field& field) {
    return field.rules.catalog.empty() && innermost(field.shape).type == Shape::Type::map;
  }

  static std::string path_into(const std::string& path, const Shape& shape) {
    if (shape.item.empty()) return path;
    return path_into(path + (shape.type == Shape::Type::list ? "[]" : ".NAME"), shape.item.front());
  }

  void write_map(const std::string& title, const Shape& outer, const std::string& lead = "") {
    const Shape& shape = innermost(outer);
    section(path_into(title, outer), lead, shape.fields);
    for (const Shape::Variant& kind : shape.kinds) {
      page_ += fmt::format("\n### {}, kind {}\n\n{}\n", title, kind.name, kind.help);
      table(kind.fields);
    }
  }

  void section(const std::string& title, const std::string& lead, const std::vector<Shape::Field>& fields) {
    page_ += fmt::format("\n## {}\n{}", title, lead.empty() ? "" : "\n" + lead + "\n");
    nests_ = title != "Top level";
    table(fields);
  }

  void table(const std::vector<Shape::Field>& fields) {
    if (fields.empty()) return;
    page_ += "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
    rows("", fields, "");
  }

  void rows(const std::string& prefix, const std::vector<Shape::Field>& fields, const std::string& condition) {
    for (const Shape::Field& field : fields) {
      const std::string path = prefix + field.rules.name;
      std::string meaning = condition + field.rules.help;
      if (!field.instead_of.empty()) meaning += " Instead of " + code_words(field.instead_of) + ".";
      replace_all(meaning, "|", "\\|");
      const bool is_required = field.rules.required && field.default_text.empty();
      page_ += fmt::format("| `{}` | {} | {} | {} |\n", path, value_text(field.shape, field.rules),
                           is_required ? "required" : field.default_text, meaning);
      if (!field.rules.catalog.empty() && listed_.insert(field.rules.catalog).second) entries_.push_back(&field);
      if (!nests_ || !has_own_section(field)) continue;
      const std::string inside = path_into(path, field.shape) + ".";
      rows(inside, innermost(field.shape).fields, condition);
      for (const Shape::Variant& kind : innermost(field.shape).kinds) {
        rows(inside, kind.fields, fmt::format("With `kind: {}`. ", kind.name));
      }
    }
  }

  static std::string value_text(const Shape& shape, const KeyRules& rules) {
    if (shape.type == Shape::Type::list) {
      return (rules.may_be_single ? "one or a list: " : "list: ") + value_text(shape.item.front(), rules);
    }
    if (shape.type == Shape::Type::by_name) return "by name: " + value_text(shape.item.front(), rules);
    if (!rules.catalog.empty()) return fmt::format("name, file or map of [{0}](#catalog-{0})", rules.catalog);
    std::string text = shape.type == Shape::Type::word ? code_words(shape.words) : shape.what;
    if (shape.type == Shape::Type::number || shape.type == Shape::Type::distribution) text += range_text(shape, rules);
    if (rules.may_be_ratio) text += ", or a ratio such as `\"3:1\"`";
    if (rules.may_be_cluster_share) text += ", or a share of the cluster";
    if (rules.may_be_auto) text += ", or `auto`";
    return text;
  }

  std::string page_;
  bool nests_ = false;                       // whether a table goes on into the maps of its keys
  std::deque<const Shape::Field*> entries_;  // kinds of catalog entry that wait for their section
  std::set<std::string> listed_;
};

}  // namespace

std::string reference_page(const Shape& scenario) { return ReferenceWriter().write(scenario); }

}  // namespace clustersim
