// The two quick ways through YAML, against its parser.

#include "scenarios/language/catalog.h"
#include "scenarios/text/yaml_size.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

bool is_same_tree(const Tree& a, const Tree& b) {
  const auto same_entry = [](const Tree::Entry& x, const Tree::Entry& y) {
    return x.key == y.key && x.place.offset == y.place.offset && is_same_tree(*x.value, *y.value);
  };
  return a.type == b.type && a.text == b.text && a.is_text == b.is_text && a.place.offset == b.place.offset &&
         std::ranges::equal(a.entries, b.entries, same_entry);
}

std::size_t values_in_tree(const Tree& tree) {
  std::size_t values = values_in_scalar(tree.text.size());
  for (const Tree::Entry& entry : tree.entries) {
    values += values_in_tree(*entry.value) + (tree.is_map() ? values_in_scalar(entry.key.size()) : 0);
  }
  return values;
}

std::size_t depth_of_tree(const Tree& tree) {
  std::size_t below = 0;
  for (const Tree::Entry& entry : tree.entries) below = std::max(below, depth_of_tree(*entry.value));
  return tree.is_map() || tree.is_list() ? below + 1 : 0;
}

YamlSize measured(std::string_view text) { return measure_yaml(text, 1'000'000, 1'000); }

TEST_CASE("the catalog that is compiled in is what its text says, and is never counted as more") {
  for (const CatalogEntry& entry : catalog()) {
    CAPTURE(entry.kind, entry.name);
    const TreePtr parsed = parse_yaml({.text = std::string(entry.text)});
    CHECK(is_same_tree(*entry.parse(), *parsed));
    // What a merge key brings in counts even where the map overrides it.
    if (entry.text.find("<<") == std::string_view::npos) CHECK(measured(entry.text).values <= values_in_tree(*parsed));
    CHECK(measured(entry.text).depth <= depth_of_tree(*parsed));
  }
}

TEST_CASE("values are counted without parsing") {
  const std::string text = GENERATE(
      "a: [1, 2, [], [3, {b: 4, c: 5},], 6]", "a:\n- 1\n- - 2\n  - 3\n- b: 4\n  c:\n  d: [5,\n    6]\ne: -1\n",
      R"({"a":[1,2,{"b":"c, d: [e]"}],"f":"\", 1", "g": 'it''s, 1'})", "a: b, c, [d # e: f, g\n# - h\ni: http://j#k\n",
      "---\na: |\n  - b: c\n\n  - [d\ne: f\n  - g\nh:\n  - >-\n    i: j\n  - k\n",
      "a: &b [1]\n'c d': a scalar of more than 32 letters, yes\nf: [a scalar of 16 x , 'and one of sixteen']\n");
  CAPTURE(text);
  const TreePtr parsed = parse_yaml({.text = text});
  CHECK(measured(text).values == values_in_tree(*parsed));
  CHECK(measured(text).depth <= depth_of_tree(*parsed));
}

TEST_CASE("aliases and levels are counted without parsing") {
  const std::string text = GENERATE(
      "a: &a [1, 2, 3]\nb: &b [*a, *a, &c {d: *a}, *c]\ne: [*b, *b]\n",
      "a: &a\n  b: 1\n  c: &c # why\n    - 2\n    - 3\na key of over sixteen letters: *c\nd:\n  - *a\n  - *a\n",
      "- &a [1, 2]\n- &a 3\n- *a\n", "- &a b: [1, 2]\n  c: 3\n- *a\n", "- &a\n  - - - 1\n- *a\n",
      "a: &a\n  b: 1\n&c c: [1, 2]\n!!str d: [3]\ne: *a\n", "&a a: |\n  [[[\nb: 1\n");
  CAPTURE(text);
  const TreePtr parsed = parse_yaml({.text = text});
  CHECK(measured(text).values == values_in_tree(*parsed));
  CHECK(measured(text).depth <= depth_of_tree(*parsed));
  CHECK(measured("a:\n  - - b: [{c: [1]}]\nd: 2\n").depth == 7);
}

}  // namespace
}  // namespace clustersim
