#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "analysis/import/findings.h"
#include "analysis/import/slurm_files.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr std::size_t most_includes = 1000;
constexpr std::size_t most_included_bytes = 100'000'000;

// A key and its = are one word, even with spaces between them.
std::vector<std::string_view> slurm_words(std::string_view line) {
  std::vector<std::string_view> words;
  for (const std::string_view token : split(line.substr(0, line.find('#')), " \t\"\\")) {
    if (token.starts_with('=') && !words.empty()) {
      words.back() = {words.back().begin(), token.end()};
    } else {
      words.push_back(token);
    }
  }
  return words;
}

bool is_unused_slurm_key(std::string_view key) {
  return std::set<std::string_view>{"linkspeed", "blocksizes", "blocksize", "blockindex", "level"}.contains(key);
}

std::string slurm_key_of(const InputFile& file, std::string_view word) {
  std::string key = lower_case(trimmed(word.substr(0, word.find('='))));
  const std::set<std::string_view> used{"switchname", "blockname", "aggregatedblock", "nodes", "switches"};
  if (!used.contains(key) && !is_unused_slurm_key(key)) {
    refuse_at(file, word, "expected SwitchName=, Switches=, Nodes=, LinkSpeed=, BlockName=, BlockSizes= or Include");
  }
  return key;
}

// The path in a line "Include PATH", or an empty text.
std::string_view included_path(std::string_view line) {
  const std::vector<std::string_view> words = split(line.substr(0, line.find('#')), " \t\"");
  return words.size() == 2 && lower_case(words[0]) == "include" ? words[1] : "";
}

class SlurmConfReader {
 public:
  std::vector<SlurmEntry> entries_in(const InputFile& file) {
    read_file(file);
    for (SlurmEntry& entry : entries_) {
      if (entry.has_level && !entry.switches.empty()) entry.nodes.clear();
    }
    return std::move(entries_);
  }

 private:
  using File = std::shared_ptr<const InputFile>;

  static TreePtr scalar_in(const File& file, std::string_view word) {
    return make_text(std::string(word), {file, static_cast<std::size_t>(word.data() - file->text.data())});
  }

  void read_file(InputFile input) {
    const File file = std::make_shared<const InputFile>(std::move(input));
    open_paths_.push_back(file->path);
    bool continued = false;
    for (const std::string_view line : split(file->text, "\n")) {
      if (const std::string_view path = included_path(line); !continued && !path.empty()) {
        read_file(included_file(*scalar_in(file, path)));
      } else {
        read_line(file, line, continued);
      }
      continued = trimmed(line).ends_with('\\');
    }
    open_paths_.pop_back();
  }

  InputFile included_file(const Tree& name) {
    const std::string path = path_named_by(name);
    // A device or a pipe may never end.
    if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) {
      throw LocatedError(
          name.place,
          fmt::format(
              "cannot include {}, which is missing or no plain file. Copy it beside this file, and name it here",
              in_quotes(path)));
    }
    if (++includes_ > most_includes) {
      throw LocatedError(name.place, fmt::format("a topology may include up to {} files", most_includes));
    }
    InputFile file;
    try {
      file = with_plain_spaces(read_input_file(path, most_included_bytes));
    } catch (const InputError& error) {
      throw LocatedError(name.place, error.what());
    }
    if (std::ranges::count(open_paths_, file.path) > 0)
      throw LocatedError(name.place, in_quotes(path) + " includes itself");
    bytes_ += file.text.size();
    if (bytes_ > most_included_bytes) throw LocatedError(name.place, "the included files have more than 100 MB");
    return file;
  }

  void read_line(const File& file, std::string_view line, bool continued) {
    using enum SlurmEntry::Kind;
    std::string key;         // a list may go on after a space
    bool named = continued;  // whether this line has a switch or a block that its lists belong to
    for (std::string_view word : slurm_words(line)) {
      if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
        key = slurm_key_of(*file, word);
        word.remove_prefix(equals + 1);
      }
      if (key == "level" && !entries_.empty()) entries_.back().has_level = true;
      if (word.empty() || word == "(null)" || is_unused_slurm_key(key)) continue;
      if (key.ends_with("name") || key == "aggregatedblock") {
        const SlurmEntry::Kind of_blocks = key == "blockname" ? block : aggregated_block;
        entries_.push_back({scalar_in(file, word), key == "switchname" ? tree_switch : of_blocks});
        key = "?";
        named = true;
      } else if (key == "?" || entries_.empty() || (!named && !key.empty())) {
        refuse_at(*file, word,
                  "expected a line such as 'SwitchName=s0 Nodes=gpu[01-16]'. One that goes on must end in a backslash");
      } else {
        add_host_list(key, scalar_in(file, word), continued);
      }
    }
  }

  // A list without a key continues that of the line before, which must end in a backslash.
  void add_host_list(std::string_view key, const TreePtr& list, bool continued) {
    if (key.empty() && !continued)
      throw LocatedError(list->place, "expected KEY=VALUE, or a comment that starts with #");
    SlurmEntry& entry = entries_.back();
    const bool nodes = key.empty() ? entry.switches.empty() : key == "nodes";
    (nodes ? entry.nodes : entry.switches).push_back(list);
  }

  std::vector<SlurmEntry> entries_;
  std::vector<std::string> open_paths_;
  std::size_t includes_ = 0, bytes_ = 0;
};

}  // namespace

bool is_slurm_conf(const InputFile& file) {
  return std::ranges::any_of(split(file.text, "\n"), [](std::string_view line) {
    const std::string start = lower_case(trimmed(line).substr(0, 10));
    return start == "switchname" || start.starts_with("blockname") || !included_path(line).empty();
  });
}

SlurmTopology read_slurm_conf(const InputFile& file) { return {SlurmConfReader().entries_in(file)}; }

}  // namespace clustersim
