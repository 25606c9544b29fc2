#include "workloads/job/gpu_types.h"

#include <algorithm>
#include <cctype>
#include <sstream>

namespace clustersim {
namespace {

bool is_numeral(char letter) { return letter >= '0' && letter <= '9'; }

std::string in_small_letters(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

// "a100" is in "a100l" and "rtxa100", but "a10" is not in "a100", nor "h200" in "gh200".
bool names_model(const std::string& type, const std::string& model) {
  for (std::size_t at = type.find(model); at != std::string::npos; at = type.find(model, at + 1)) {
    const std::string before = type.substr(0, at);
    const bool starts = at == 0 || std::isalnum(static_cast<unsigned char>(before.back())) == 0 ||
                        before.ends_with("tx") || before.ends_with("tesla") || before.ends_with("nvidia");
    if (starts && !is_numeral(type[at + model.size()])) return true;
  }
  return false;
}

// How many words of the GPU's name the type has. It must have the model, which is the first word with a digit.
int words_in_common(const std::string& type, const std::string& gpu) {
  std::istringstream words(in_small_letters(gpu));
  int common = 0;
  bool has_model = false;
  for (std::string word; std::getline(words, word, '-');) {
    if (!has_model && std::ranges::any_of(word, is_numeral)) {
      if (!names_model(type, word)) return 0;
      has_model = true;
    }
    if (word.ends_with("gb")) word.resize(word.size() - 2);
    if (type.find(word) != std::string::npos) ++common;
  }
  return has_model ? common : 0;
}

}  // namespace

std::vector<std::size_t> groups_of_type(const ClusterSpec& cluster, const std::string& type) {
  std::vector<std::size_t> groups;
  int most = 1;
  for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
    const auto& [name, group] = cluster.nodes[i];
    // A group that is named for its own GPU, as "a100" may be, says no more than its GPU does.
    const int common = words_in_common(type, group.server.gpu.name);
    if (common == 0 && in_small_letters(name) == type) return {i};
    if (common > most) groups.clear();
    most = std::max(most, common);
    if (common == most) groups.push_back(i);
  }
  return groups;
}

std::vector<bool> groups_open_to(const ClusterSpec& cluster, std::span<const std::string> types) {
  std::vector<bool> open(cluster.nodes.size());
  for (const std::string& type : types) {
    for (const std::size_t group : groups_of_type(cluster, type)) open[group] = true;
  }
  const bool has_none = std::ranges::count(open, true) == 0;
  const bool owns_some = std::ranges::any_of(cluster.nodes, [](const auto& group) { return group.value.owned; });
  for (std::size_t i = 0; i < open.size(); ++i) {
    const NodeGroup& group = cluster.nodes[i].value;
    if (has_none || group.speed || (owns_some && !group.owned)) open[i] = true;
  }
  return open;
}

}  // namespace clustersim
