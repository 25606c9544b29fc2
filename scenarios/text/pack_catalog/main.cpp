// Parses the catalog while the program is built, since parsing the entries of one small scenario takes longer than
// simulating it. `pack_catalog FOLDER OUTPUT KIND/NAME...` writes a C++ initializer of a CatalogEntry for each.
#include <yaml-cpp/yaml.h>

#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

using Entries = std::vector<std::pair<YAML::Node, YAML::Node>>;

// With those that `<<` merges in. The map's own keys win, and then the earlier of the merged maps.
Entries entries_of(const YAML::Node& map) {
  Entries entries;
  std::set<std::string> keys;
  for (const auto& entry : map) keys.insert(entry.first.Scalar());
  const auto merge = [&](const YAML::Node& source) {
    for (const auto& merged : entries_of(source)) {
      if (keys.insert(merged.first.Scalar()).second) entries.push_back(merged);
    }
  };
  for (const auto& entry : map) {
    if (entry.first.Scalar() != "<<") {
      entries.emplace_back(entry.first, entry.second);
    } else if (entry.second.IsMap()) {
      merge(entry.second);
    } else {
      for (const YAML::Node& source : entry.second) merge(source);
    }
  }
  return entries;
}

// Appends a value in the form that scenarios/text/packed_tree.h describes. A block's place is that of its key, and
// an alias has its anchor's, which `places` remembers.
void pack(const YAML::Node& node, int key_offset, std::map<int, int>& places, std::string& packed) {
  const bool is_block = node.Style() != YAML::EmitterStyle::Flow && (node.IsMap() || node.IsSequence());
  const int offset =
      is_block && key_offset >= 0 ? places.try_emplace(node.Mark().pos, key_offset).first->second : node.Mark().pos;
  char type = node.IsMap() ? 'm' : 'l';
  std::string content;
  if (node.IsScalar()) {
    type = node.Tag() == "?" ? 's' : 't';
    content = node.Scalar();
  } else if (node.IsNull()) {
    type = 'n';
    content = "null";
  }
  if (node.IsSequence()) {
    for (const YAML::Node& item : node) pack(item, -1, places, content);
  } else if (node.IsMap()) {
    for (const auto& [key, value] : entries_of(node)) {
      pack(key, -1, places, content);
      pack(value, key.Mark().pos, places, content);
    }
  }
  packed += type + std::to_string(offset) + ',' + std::to_string(content.size()) + ':' + content;
}

void write_entry(const std::string& folder, const std::string& entry, std::ostream& output) {
  std::ostringstream text;
  text << std::ifstream(folder + '/' + entry + ".yaml").rdbuf();
  std::string packed;
  std::map<int, int> places;
  pack(YAML::Load(text.str()), -1, places, packed);
  const std::size_t slash = entry.find('/');
  output << "{\"" << entry.substr(0, slash) << "\", \"" << entry.substr(slash + 1) << "\", R\"yaml(" << text.str()
         << ")yaml\"sv, R\"packed(" << packed << ")packed\"sv},\n";
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  if (words.size() < 3) return 2;
  std::ofstream output(words[2]);
  for (std::size_t i = 3; i < words.size(); ++i) {
    try {
      write_entry(words[1], words[i], output);
    } catch (const std::exception& error) {
      std::cerr << words[1] << '/' << words[i] << ".yaml: " << error.what() << '\n';
      return 1;
    }
  }
  return output.flush() ? 0 : 1;
}
