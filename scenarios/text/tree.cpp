#include "scenarios/text/tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

std::size_t characters_in(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string with_place(const InputFile& file, std::size_t offset, const std::string& problem) {
  if (file.origin == InputFile::Origin::option) return file.name + ": " + problem;
  const std::string_view text = file.text;
  offset = std::min(offset, text.size());
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find('\n', offset), text.size());

  constexpr std::size_t reach = 100;  // of a long line, on each side of the caret
  std::size_t from = offset - std::min(offset - line_start, reach);
  std::size_t to = std::min(line_end, offset + reach);
  while (from < offset && continues_character(text[from])) ++from;
  while (to < line_end && continues_character(text[to])) ++to;
  std::string line(text.substr(from, to - from));
  std::ranges::replace(line, '\t', ' ');

  const std::string number = std::to_string(std::ranges::count(before, '\n') + 1);
  return fmt::format("{0}:{1}:{2}: {3}\n  {1} | {4}\n  {5} | {6}^", file.name, number,
                     characters_in(before.substr(line_start)) + 1, problem, line, std::string(number.size(), ' '),
                     std::string(characters_in(before.substr(from)), ' '));
}

TreePtr share_tree(Tree tree) { return std::make_shared<const Tree>(std::move(tree)); }

}  // namespace

LocatedError::LocatedError(const Place& place, const std::string& problem)
    : InputError(place.file ? with_place(*place.file, place.offset, problem) : problem),
      problem_(problem),
      built_in_(place.file && place.file->origin == InputFile::Origin::built_in) {}

LocatedError::LocatedError(const InputFile& file, std::size_t offset, const std::string& problem)
    : InputError(with_place(file, offset, problem)), problem_(problem), built_in_(false) {}

TreePtr Tree::find(std::string_view key) const {
  if (!is_map()) return nullptr;
  const auto entry = std::ranges::find(entries, key, &Entry::key);
  return entry == entries.end() ? nullptr : entry->value;
}

TreePtr make_scalar(std::string text, Place place) {
  return share_tree({.type = Tree::Type::scalar, .text = std::move(text), .place = std::move(place)});
}

TreePtr make_text(std::string text, Place place) {
  return share_tree({.type = Tree::Type::scalar, .text = std::move(text), .place = std::move(place), .is_text = true});
}

TreePtr make_list(std::vector<Tree::Entry> items, Place place) {
  return share_tree({.type = Tree::Type::list, .entries = std::move(items), .place = std::move(place)});
}

TreePtr make_map(std::vector<Tree::Entry> entries, Place place) {
  return share_tree({.type = Tree::Type::map, .entries = std::move(entries), .place = std::move(place)});
}

std::string describe(const Tree& tree) {
  if (tree.is_scalar()) return in_quotes(tree.text);
  if (tree.is_null()) return "nothing";
  return tree.is_list() ? "a list" : "a map";
}

double to_number(const Tree& tree) {
  const std::optional<double> number = tree.is_scalar() ? parse_number(tree.text) : std::nullopt;
  if (!number) throw LocatedError(tree.place, "expected a number, not " + describe(tree));
  return *number;
}

bool to_bool(const Tree& tree) {
  const std::string word = lower_case(tree.text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw LocatedError(tree.place, "expected true or false, not " + describe(tree));
}

}  // namespace clustersim
