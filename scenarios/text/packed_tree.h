#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "scenarios/text/tree.h"

namespace clustersim {

// YAML that was parsed when the program was built, by pack_catalog. Any part can be unpacked without the rest.
//
// A value is written TYPE OFFSET,SIZE:CONTENT, as in `s12,3:h20`. The types are null, scalar, text, list and map, by
// their first letters. A list's content is its items, and a map's is its keys and values in turn.
class PackedTree {
 public:
  explicit PackedTree(std::string_view packed) : PackedTree(take(packed)) {}

  std::optional<PackedTree> find(std::string_view key) const;
  // `file` has the text that was parsed.
  TreePtr unpack(const std::shared_ptr<const InputFile>& file) const;

 private:
  PackedTree() = default;
  static PackedTree take(std::string_view& packed);

  char type_ = 'n';
  std::size_t offset_ = 0;
  std::string_view content_;
};

}  // namespace clustersim
