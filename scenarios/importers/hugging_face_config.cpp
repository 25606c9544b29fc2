#include "scenarios/importers/hugging_face_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// Also finds a value that is written as null.
TreePtr written_under(TreePtr map, std::string_view path) {
  for (const std::string_view key : split(path, ".")) {
    if (map) map = map->find(key);
  }
  return map;
}

double as_operand(const Tree& value) {
  if (value.text == "true" || value.text == "false") return to_bool(value) ? 1 : 0;
  return to_number(value);
}

// A sum of products, with a space round each sign. Division rounds up.
TreePtr work_out(const HubConfig& config, std::string_view formula) {
  const std::vector<std::string_view> words = split(formula, " ");
  if (words.size() == 1) return config.value(words.front());
  Place place = config.place();
  double sum = 0;
  double product = 0;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const TreePtr operand = is_digit(words[i].front()) ? make_scalar(std::string(words[i])) : config.value(words[i]);
    if (!operand) return nullptr;
    if (operand->place.file) place = operand->place;
    const double number = as_operand(*operand);
    const std::string_view sign = i == 0 ? "+" : words[i - 1];
    if (sign == "*") {
      product *= number;
    } else if (sign == "/") {
      if (number == 0) throw LocatedError(place, fmt::format("{} must be more than 0.", words[i]));
      product = std::ceil(product / number);
    } else {
      sum += product;
      product = sign == "-" ? -number : number;
    }
  }
  return make_scalar(fmt::format("{:.0f}", sum + product), place);
}

void merge_fragments(const HubConfig& config, const Tree& fragments, ShapeMap& merged) {
  if (fragments.is_list()) {
    for (const Tree::Entry& entry : fragments.entries) merge_fragments(config, *entry.value, merged);
  } else if (config.allows(fragments)) {
    merged.put_all(fragments);
  }
}

}  // namespace

void ShapeMap::put(const std::string& key, const TreePtr& value) {
  std::erase_if(entries, [&key](const Tree::Entry& entry) { return entry.key == key; });
  if (value) entries.push_back({key, value, value->place});
}

void ShapeMap::put(const std::string& key, double value) { put_word(key, fmt::format("{:.0f}", value)); }

void ShapeMap::put_word(const std::string& key, std::string_view word) {
  put(key, make_scalar(std::string(word), place));
}

void ShapeMap::put_all(const Tree& map) {
  for (const Tree::Entry& entry : map.entries) put(entry.key, entry.value->is_null() ? nullptr : entry.value);
}

TreePtr ShapeMap::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries, key, &Tree::Entry::key);
  return entry == entries.end() ? nullptr : entry->value;
}

TreePtr value_at(const TreePtr& map, std::string_view path) {
  const TreePtr value = written_under(map, path);
  return value && !value->is_null() ? value : nullptr;
}

bool is_set(const TreePtr& value) { return value && value->text != "false" && value->text != "0"; }

TreePtr HubConfig::lookup(std::string_view section, std::string_view key) const {
  for (const TreePtr& entry : {family, common}) {
    const TreePtr rows = entry->find(section);
    if (TreePtr row = rows ? rows->find(key) : nullptr) return row;
  }
  return nullptr;
}

TreePtr HubConfig::written(std::string_view key) const {
  std::vector<std::string_view> names{key};
  for (const TreePtr& entry : {family, common}) {
    const TreePtr aliases = value_at(entry, fmt::format("aliases.{}", key));
    if (!aliases) continue;
    for (const Tree::Entry& alias : aliases->entries) names.emplace_back(alias.value->text);
  }
  for (const TreePtr& map : maps) {
    TreePtr switched_off;
    for (const std::string_view name : names) {
      TreePtr found = written_under(map, name);
      if (found && !found->is_null()) return found;
      if (found) switched_off = found;
    }
    if (switched_off) return switched_off;
  }
  return nullptr;
}

TreePtr HubConfig::value(std::string_view key) const {
  TreePtr own = written(key);
  if (own && !own->is_null() && own->text != "auto") return own;
  const TreePtr fallback = lookup("defaults", key);
  // A null switches a setting off, unless the family then derives it from others.
  if (own && !(fallback && fallback->text.starts_with('$'))) return own->is_null() ? nullptr : own;
  if (!fallback) throw LocatedError(place(), fmt::format("This {} config has no {}. Add it.", type, key));
  return fill(fallback);
}

bool HubConfig::allows(const Tree& fragment) const {
  if (const TreePtr condition = fragment.find("when")) {
    const TreePtr actual = fill(condition);
    const TreePtr wanted = fragment.find("is");
    if (!is_set(actual) || (wanted && actual->text != wanted->text)) return false;
  }
  return !is_set(fill(fragment.find("unless")));
}

TreePtr HubConfig::fill(const TreePtr& pattern) const {
  if (!pattern || pattern->is_null()) return nullptr;
  if (pattern->is_scalar()) {
    const std::string_view text = pattern->text;
    return text.starts_with('$') ? work_out(*this, text.substr(1)) : make_scalar(pattern->text, place());
  }
  ShapeMap merged;
  merge_fragments(*this, *pattern, merged);
  if (const TreePtr what = merged.find("refuse")) {
    throw LocatedError(place(), fmt::format("This {} model has {}, which a model map cannot describe. Write the "
                                            "nearest shape that it can as a model map.",
                                            type, what->text));
  }
  ShapeMap filled{place()};
  for (const auto& [key, entry, at] : merged.entries) {
    if (key != "when" && key != "unless" && key != "is") filled.put(key, fill(entry));
  }
  return filled.tree();
}

}  // namespace clustersim
