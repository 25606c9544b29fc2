#include "scenarios/text/packed_tree.h"

#include <charconv>

namespace clustersim {

PackedTree PackedTree::take(std::string_view& packed) {
  PackedTree value;
  value.type_ = packed.front();
  const char* end = packed.data() + packed.size();
  const char* comma = std::from_chars(packed.data() + 1, end, value.offset_).ptr;
  std::size_t size = 0;
  const char* colon = std::from_chars(comma + 1, end, size).ptr;
  value.content_ = {colon + 1, size};
  packed = {colon + 1 + size, end};
  return value;
}

std::optional<PackedTree> PackedTree::find(std::string_view key) const {
  for (std::string_view rest = content_; type_ == 'm' && !rest.empty();) {
    const bool found = take(rest).content_ == key;
    const PackedTree value = take(rest);
    if (found) return value;
  }
  return std::nullopt;
}

TreePtr PackedTree::unpack(const std::shared_ptr<const InputFile>& file) const {
  const Place place{file, offset_};
  if (type_ == 's') return make_scalar(std::string(content_), place);
  if (type_ == 't') return make_text(std::string(content_), place);
  if (type_ == 'n') return std::make_shared<const Tree>(Tree{.text = std::string(content_), .place = place});
  std::vector<Tree::Entry> entries;
  for (std::string_view rest = content_; !rest.empty();) {
    const PackedTree first = take(rest);
    if (type_ == 'l') {
      entries.push_back({"", first.unpack(file), {file, first.offset_}});
    } else {
      entries.push_back({std::string(first.content_), take(rest).unpack(file), {file, first.offset_}});
    }
  }
  return type_ == 'l' ? make_list(std::move(entries), place) : make_map(std::move(entries), place);
}

}  // namespace clustersim
