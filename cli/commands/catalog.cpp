#include "scenarios/language/catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/command.h"
#include "cli/terminal/terminal.h"
#include "cli/terminal/text.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

struct CatalogOptions {
  std::string kind_or_name;
  std::string name;
  bool json = false;
};

std::string description_of(const CatalogEntry& entry) {
  const TreePtr description = entry.parse()->find("description");
  return description ? description->text : "";
}

void list_catalog(const std::vector<std::string>& kinds, bool json) {
  std::vector<Tree::Entry> by_kind;
  std::string text;
  for (const std::string& kind : kinds) {
    std::vector<Tree::Entry> by_name;
    std::vector<TextRow> rows;
    for (const CatalogEntry& entry : catalog()) {
      if (entry.kind != kind) continue;
      if (json) by_name.push_back({std::string(entry.name), entry_in_full(entry)});
      if (!json) rows.push_back({std::string(entry.name), description_of(entry)});
    }
    by_kind.push_back({kind, make_map(std::move(by_name))});
    text += fmt::format("{}\n{}\n", kind, text_table(rows, "", 2));
  }
  print(json ? to_json(*make_map(std::move(by_kind))) : text + "'clustersim catalog NAME' shows one entry in full.\n");
}

// "gpu" and "gpus" both name the kind.
std::vector<std::string> kinds_named(const std::string& word) {
  std::vector<std::string> kinds = catalog_kinds();
  std::erase_if(kinds, [&](const std::string& kind) {
    return kind != word && kind != word + "s" && kind != word + "es" && !kind.ends_with("-" + word);
  });
  return kinds;
}

const CatalogEntry& entry_named(const std::string& name, const std::vector<std::string>& kinds,
                                std::vector<std::string> valid) {
  const CatalogEntry* found = nullptr;
  for (const CatalogEntry& entry : catalog()) {
    if (std::ranges::find(kinds, entry.kind) == kinds.end()) continue;
    valid.emplace_back(entry.name);
    if (entry.name != name) continue;
    if (found != nullptr) {
      throw InputError(fmt::format("'{0}' is among both {1} and {2}. Say which: clustersim catalog {1} {0}", name,
                                   found->kind, entry.kind));
    }
    found = &entry;
  }
  if (found != nullptr) return *found;
  const auto is_unlike = [&](const std::string& other) { return other.find(name) == std::string::npos; };
  if (!std::ranges::all_of(valid, is_unlike)) {
    std::erase_if(valid, is_unlike);
    throw InputError(fmt::format("the catalog has no '{}'. It has {}.", name, fmt::join(valid, ", ")));
  }
  const std::string advice = suggest(name, valid);
  throw InputError(fmt::format("the catalog has no '{}'.{}", name,
                               advice.starts_with(" Did") ? advice : " 'clustersim catalog' lists what it has."));
}

void run_catalog(const CatalogOptions& options) {
  const std::vector<std::string> all = catalog_kinds();
  const std::vector<std::string> kinds = options.kind_or_name.empty() ? all : kinds_named(options.kind_or_name);
  if (options.name.empty() && !kinds.empty()) {
    list_catalog(kinds, options.json);
    return;
  }
  if (!options.name.empty() && kinds.empty()) {
    throw InputError(
        fmt::format("the catalog has no kind '{}'.{}", options.kind_or_name, suggest(options.kind_or_name, all)));
  }
  const CatalogEntry& entry =
      options.name.empty() ? entry_named(options.kind_or_name, all, all) : entry_named(options.name, kinds, {});
  const TreePtr tree = entry_in_full(entry);
  print(options.json ? to_json(*tree) : to_yaml(*tree));
}

}  // namespace

Command catalog_command() {
  const auto options = std::make_shared<CatalogOptions>();
  return {"catalog",
          "List the built-in GPUs, servers, models and software, or show one",
          {{"KIND_OR_NAME", "A kind of entry to list, such as gpus, or an entry to show", &options->kind_or_name},
           {"NAME", "After a kind: the entry to show", &options->name},
           json_flag(options->json)},
          [options] { run_catalog({lower_case(options->kind_or_name), lower_case(options->name), options->json}); }};
}

}  // namespace clustersim
