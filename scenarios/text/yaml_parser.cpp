// yaml-cpp's own nodes accept duplicates, cycles and alias bombs, so the tree is built from its parser's events.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "scenarios/text/input_file.h"
#include "scenarios/text/tree.h"
#include "scenarios/text/yaml_size.h"

namespace clustersim {
namespace {

constexpr std::size_t most_yaml_depth = 64;
constexpr std::size_t most_yaml_values = 2'000'000;  // with aliases expanded
constexpr std::size_t no_offset = std::string_view::npos;
constexpr const char* too_deep = "this is nested more than 64 levels deep";
constexpr const char* comma_in_number = "a comma ends a value here. Write a number as 1000, 1_000 or 1.5";

// Calls `visit` with each line that holds more than a comment, and its offset.
template <class Visit>
void for_each_yaml_line(std::string_view text, Visit visit) {
  for (const std::string_view line : split(text, "\n")) {
    if (!trimmed(line).empty() && !trimmed(line).starts_with('#'))
      visit(line, static_cast<std::size_t>(line.data() - text.data()));
  }
}

// Replaces tabs and the special spaces of word processors with plain spaces. Refuses a tab that indents a block.
void normalize_spaces(InputFile& file) {
  for (const char* space : {"\u00a0", "\u2007", "\u2009", "\u202f"}) replace_all(file.text, space, " ");
  replace_all(file.text, "\u200b", "");
  std::ptrdiff_t open_brackets = 0;
  for_each_yaml_line(file.text, [&](std::string_view line, std::size_t start) {
    if (open_brackets <= 0 && line.find('\t') < line.find_first_not_of(" \t")) {
      throw LocatedError(file, start + line.find('\t'), "this line is indented with a tab. YAML needs spaces");
    }
    for (const char letter : line) {
      if (letter == '[' || letter == '{') ++open_brackets;
      if (letter == ']' || letter == '}') --open_brackets;
      // yaml-cpp scans a whole line before TreeBuilder can limit the depth, and `measure_yaml` may miss brackets.
      if (open_brackets > 10'000) throw LocatedError(file, start, too_deep);
    }
  });
  std::ranges::replace(file.text, '\t', ' ');
}

// The colon of the last line up to `end` that is written `key:value`, which YAML takes for one word.
std::size_t find_tight_colon(std::string_view text, std::size_t end) {
  std::size_t found = no_offset;
  for_each_yaml_line(text, [&](std::string_view line, std::size_t start) {
    const std::size_t key = line.find_first_not_of(' ');
    const std::size_t colon = line.find_first_of(": \"'{[", key);
    if (start > end || colon == no_offset || colon + 1 == line.size() || line[colon] != ':') return;
    if (line[colon + 1] != ' ' && line[colon + 1] != '/') found = start + colon;
  });
  return found;
}

bool quote_is_closed(std::string_view text) {
  const char quote = text.front();
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (quote == '"' ? text[i] == '\\' : text.substr(i, 2) == "''") {
      ++i;
    } else if (text[i] == quote) {
      return true;
    }
  }
  return false;
}

// A // comment at or before `offset` is the likely cause of a syntax error there, so it is reported instead.
void refuse_slash_comments(const InputFile& file, std::size_t offset) {
  for (std::size_t at = file.text.find("// "); at <= offset; at = file.text.find("// ", at + 1)) {
    if (at == 0 || trimmed(file.text.substr(at - 1, 1)).empty())
      throw LocatedError(file, at, "a comment starts with #, not //");
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const InputFile> file) : file_(std::move(file)), text_(file_->text) {}

  TreePtr root() const { return root_ ? root_ : std::make_shared<const Tree>(Tree{.place = {file_}}); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!root_) return;
    const std::size_t rest = at(mark).offset;
    for_each_yaml_line(text_.substr(rest), [&](std::string_view line, std::size_t start) {
      if (trimmed(line) == "---" || trimmed(line) == "...") return;
      throw LocatedError(*file_, rest + start,
                         "this comes after the end of the document. Look for a '---', a stray bracket or comma, or a "
                         "first line that is indented more than the rest");
    });
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Tree null{.place = at(mark)};
    const std::string_view rest = text_.substr(null.place.offset);
    const std::string word = lower_case(rest.substr(0, rest.find_first_of(" \n,]}")).substr(0, 5));
    if (word == "null" || word == "~") null.text = "null";
    if (null.text.empty() && !open_.empty() && open_.back().key) null.place = explain_lone_key(*open_.back().key);
    add({std::make_shared<const Tree>(std::move(null))}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const Place place = at(mark);
    refuse_tag(tag, place);
    std::string_view source = text_.substr(place.offset);
    if (source.starts_with('&')) source = trimmed(source.substr(std::min(source.find(' '), source.size())));
    if ((source.starts_with('"') || source.starts_with('\'')) && !quote_is_closed(source)) {
      throw LocatedError(place, "this quote is never closed");
    }
    if (value.size() == 3 && value[0] == '0' && is_digit(value[1]) && follows_number_and_comma(place)) {
      throw LocatedError(place, comma_in_number);
    }
    add({tag == "?" ? make_scalar(value, place) : make_text(value, place), values_in_scalar(value.size())}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw LocatedError(at(mark), "this alias is inside its own anchor");
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Tree::Type::list, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Tree::Type::map, mark, tag, anchor, style);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Built {
    TreePtr tree;
    std::size_t values = 1;
    std::size_t depth = 0;
  };
  struct Open {
    Tree tree;
    YAML::anchor_t anchor;
    std::size_t values = 1;
    std::size_t depth = 0;
    TreePtr key;  // that waits for its value
    std::set<std::string> keys;
  };

  Place at(const YAML::Mark& mark) const {
    return {file_, std::min(static_cast<std::size_t>(std::max(mark.pos, 0)), text_.size())};
  }

  bool follows_number_and_comma(const Place& place) const {
    return place.offset >= 2 && text_[place.offset - 1] == ',' && is_digit(text_[place.offset - 2]);
  }

  const Place& explain_lone_key(const Tree& key) const {
    if (follows_number_and_comma(key.place) && is_digit(key.text[0])) throw LocatedError(key.place, comma_in_number);
    if (key.text.find(':') != no_offset) throw LocatedError(key.place, "put a space after the colon");
    return key.place;
  }

  static void refuse_tag(const std::string& tag, const Place& place) {
    if (tag.empty() || tag == "?" || tag == "!" || tag == "tag:yaml.org,2002:str") return;
    throw LocatedError(place, "YAML tags are not supported. To take in another file, use 'base'");
  }

  void open(Tree::Type type, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    Place place = at(mark);
    refuse_tag(tag, place);
    if (open_.size() >= most_yaml_depth) throw LocatedError(place, too_deep);
    if (style != YAML::EmitterStyle::Flow && !open_.empty() && open_.back().key) place = open_.back().key->place;
    open_.push_back({.tree = {.type = type, .place = std::move(place)}, .anchor = anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.keys.contains("<<")) apply_merge_key(done);
    add({std::make_shared<const Tree>(std::move(done.tree)), done.values, done.depth + 1}, done.anchor);
  }

  // The map's own keys win, and then the earlier of the merged maps.
  static void apply_merge_key(Open& map) {
    std::vector<Tree::Entry> entries;
    for (const Tree::Entry& entry : map.tree.entries) {
      if (entry.key != "<<") {
        entries.push_back(entry);
        continue;
      }
      for (const Tree::Entry& source : entry.value->is_list() ? entry.value->entries : std::vector{entry}) {
        if (!source.value->is_map()) throw LocatedError(entry.place, "'<<' takes a map or a list of maps");
        for (const Tree::Entry& merged : source.value->entries) {
          if (map.keys.insert(merged.key).second) entries.push_back(merged);
        }
      }
    }
    map.tree.entries = std::move(entries);
  }

  void add(const Built& built, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = built;
    if (open_.empty()) {
      if (!root_) root_ = built.tree;
      return;
    }
    Open& parent = open_.back();
    parent.values += built.values;
    parent.depth = std::max(parent.depth, built.depth);
    if (parent.depth + open_.size() > most_yaml_depth) throw LocatedError(parent.tree.place, too_deep);
    if (parent.values > most_yaml_values) {
      throw LocatedError(parent.tree.place, "this holds more than 2,000,000 values once its aliases are expanded");
    }
    if (parent.tree.is_list()) {
      parent.tree.entries.push_back({"", built.tree, built.tree->place});
    } else if (parent.key) {
      parent.tree.entries.push_back({parent.key->text, built.tree, parent.key->place});
      parent.key = nullptr;
    } else {
      const Tree& key = *built.tree;
      if (!key.is_scalar()) {
        refuse_slash_comments(*file_, key.place.offset);
        throw LocatedError(key.place, "expected a key, not " + describe(key));
      }
      if (!parent.keys.insert(key.text).second) {
        throw LocatedError(key.place, fmt::format("duplicate key {}: this map has it already", describe(key)));
      }
      parent.key = built.tree;
    }
  }

  std::shared_ptr<const InputFile> file_;
  std::string_view text_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Built> anchors_;
  TreePtr root_;
};

[[noreturn]] void refuse_syntax(const InputFile& file, const YAML::Exception& error) {
  const auto offset = static_cast<std::size_t>(std::max(error.mark.pos, 0));
  if (const std::size_t colon = find_tight_colon(file.text, offset); colon != no_offset) {
    throw LocatedError(file, colon, "put a space after the colon");
  }
  if (const std::size_t fence = file.text.find("```"); fence <= offset) {
    throw LocatedError(file, fence, "``` is Markdown's fence, and no part of the file. Delete its lines");
  }
  refuse_slash_comments(file, offset);
  const bool in_flow = error.msg.find("flow") != no_offset;
  throw LocatedError(file, offset,
                     fmt::format("not valid YAML: {}. Check the {} here and just before", error.msg,
                                 in_flow ? "brackets and commas" : "indentation, colons and quotes"));
}

}  // namespace

TreePtr parse_yaml(InputFile file) {
  normalize_spaces(file);
  const YamlSize size = measure_yaml(file.text, most_yaml_values, most_yaml_depth);
  if (size.depth > most_yaml_depth) throw LocatedError(file, size.offset, too_deep);
  if (size.values > most_yaml_values) {
    throw LocatedError(file, size.offset,
                       "by here the file holds more than 2,000,000 values, once any aliases are expanded");
  }
  const auto shared = std::make_shared<const InputFile>(std::move(file));
  TreeBuilder builder(shared);
  std::istringstream stream(shared->text);
  try {
    YAML::Parser parser(stream);
    // Exactly twice: after a stray comma it would report empty documents for ever.
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    refuse_syntax(*shared, error);
  }
  return builder.root();
}

}  // namespace clustersim
