#include "scenarios/language/migration.h"

#include <algorithm>

#include "scenarios/language/catalog.h"

namespace clustersim {
namespace {

// The result is itself a layer, so it keeps the file's nulls and places, which flattening would drop.
TreePtr laid_over(const TreePtr& below, const TreePtr& above) {
  if (!below || !below->is_map() || !above->is_map()) return above;
  std::vector<Tree::Entry> entries = above->entries;
  for (Tree::Entry& entry : entries) entry.value = laid_over(below->find(entry.key), entry.value);
  std::ranges::copy_if(below->entries, std::back_inserter(entries),
                       [&](const Tree::Entry& entry) { return !above->find(entry.key); });
  return make_map(std::move(entries), above->place);
}

}  // namespace

TreePtr migrated_calibration(const TreePtr& calibration) {
  if (!calibration->place.file->text.starts_with("# Written by `clustersim calibrate`. ")) return calibration;
  const TreePtr constants = std::ranges::find(catalog(), "format-1.0", &CatalogEntry::name)->parse();
  TreePtr migrated = calibration;
  for (const std::string kind : {"training-software", "serving-software"}) {
    if (calibration->find(kind)) migrated = laid_over(constants->find("x-" + kind), migrated);
  }
  return migrated;
}

}  // namespace clustersim
