#include "scenarios/text/yaml_size.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace clustersim {
namespace {

// Besides the root, a text has a value for each item of a list, and two for each entry of a map.
class ValueCounter {
 public:
  explicit ValueCounter(std::string_view text) : text_(text) {}

  YamlSize measure(std::size_t most_values, std::size_t most_depth) {
    YamlSize size;
    while (at_ < text_.size() && size.values <= most_values && size.depth <= most_depth) {
      size.offset = at_;
      take_token();
      size.values = values_;
      size.depth = std::max(size.depth, depth());
    }
    return size;
  }

 private:
  // Of a list or a map that has not ended.
  struct Anchor {
    std::string_view name;
    std::size_t values_before;
    std::size_t depth;  // of what holds it
  };

  std::size_t depth() const { return columns_.size() + brackets_.size(); }
  bool is_blank(std::size_t at) const { return at >= text_.size() || text_[at] == ' ' || text_[at] == '\n'; }
  bool in_flow() const { return !brackets_.empty(); }
  std::size_t end_of_line(std::size_t at) const { return std::min(text_.find('\n', at), text_.size()); }

  void take_token() {
    const char first = text_[at_];
    if (first == '#') {
      at_ = end_of_line(at_);
    } else if (first == '\n') {
      line_ = ++at_;
      after_anchor_or_tag_ = false;
    } else if (first == ' ') {
      ++at_;
    } else if (in_flow() && (first == ',' || first == ']' || first == '}')) {
      if (first != ',') brackets_.pop_back();
      close_anchors(values_);
      awaits_item_ = first == ',';
      ++at_;
    } else if ((first == '-' || first == ':') && !in_flow() && is_blank(at_ + 1)) {
      begin_entry(first == '-' ? at_ - line_ : scalar_column_, first == '-' ? values_ : values_before_scalar_);
      values_ += first == '-' ? 1 : 2;
      ++at_;
    } else {
      if (std::exchange(awaits_item_, false)) values_ += brackets_.back() == '{' ? 2 : 1;
      take_value(first);
    }
  }

  // Ends the blocks that are indented more.
  void begin_entry(std::size_t column, std::size_t values_before) {
    while (!columns_.empty() && columns_.back() > column) columns_.pop_back();
    if (columns_.empty() || columns_.back() < column) columns_.push_back(column);
    close_anchors(values_before);
  }

  void close_anchors(std::size_t values) {
    for (; !open_anchors_.empty() && open_anchors_.back().depth >= depth(); open_anchors_.pop_back())
      inside_anchors_[open_anchors_.back().name] = values - open_anchors_.back().values_before;
  }

  void take_anchor_or_tag(char first) {
    const std::size_t start = at_ + 1;
    at_ = std::min(text_.find_first_of(" \n,]}", at_), text_.size());
    if (first != '&') return;
    const std::string_view name = text_.substr(start, at_ - start);
    inside_anchors_.erase(name);
    const std::size_t next = text_.find_first_not_of(' ', at_);
    if (next < text_.size() && std::string_view("[{#\n").find(text_[next]) != std::string_view::npos)
      open_anchors_.push_back({name, values_, depth()});
  }

  void take_value(char first) {
    if (!std::exchange(after_anchor_or_tag_, first == '&' || first == '!')) scalar_column_ = at_ - line_;
    if (first == '[' || first == '{') {
      brackets_ += first;
      awaits_item_ = true;
      ++at_;
    } else if (first == '&' || first == '!') {
      take_anchor_or_tag(first);
    } else if (first == ':' && in_flow()) {
      ++at_;
    } else {
      values_before_scalar_ = values_;
      first == '"' || first == '\'' ? take_quoted(first) : take_plain(first);
    }
  }

  void take_quoted(char quote) {
    const std::size_t start = ++at_;
    bool verbatim = true;
    for (; at_ < text_.size(); ++at_) {
      const bool escape = quote == '"' ? text_[at_] == '\\' : text_.substr(at_, 2) == "''";
      if (!escape && text_[at_] == quote) break;
      verbatim = verbatim && !escape && text_[at_] != '\n';
      if (escape) ++at_;
    }
    if (verbatim) values_ += values_in_scalar(at_ - start) - 1;
    ++at_;
  }

  bool ends_plain(std::size_t at) const {
    const char letter = text_[at];
    if (letter == '\n' || (letter == ':' && is_blank(at + 1)) || (letter == '#' && text_[at - 1] == ' ')) return true;
    return in_flow() && (letter == ',' || letter == ']' || letter == '}' || letter == '[' || letter == '{');
  }

  // A scalar of a block goes on in the lines that are indented more than its key, and so does one after | or >.
  void take_plain(char first) {
    const std::size_t start = at_++;
    while (at_ < text_.size() && !ends_plain(at_)) ++at_;
    const std::string_view word = text_.substr(start, text_.find_last_not_of(' ', at_ - 1) + 1 - start);
    if (first != '*') {
      values_ += values_in_scalar(word.size()) - 1;
    } else if (const auto anchor = inside_anchors_.find(word.substr(1)); anchor != inside_anchors_.end()) {
      values_ += anchor->second;
    }
    if (in_flow() || at_ == text_.size() || text_[at_] == ':' || (scalar_column_ == 0 && first == '-')) return;
    for (at_ = end_of_line(at_); at_ < text_.size();) {
      const std::size_t next = std::min(text_.find_first_not_of(' ', at_ + 1), text_.size());
      if (!is_blank(next) && !columns_.empty() && next - at_ - 1 <= columns_.back()) break;
      at_ = end_of_line(next);
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t line_ = 0;  // where it starts
  std::size_t values_ = 1;
  std::size_t scalar_column_ = 0;  // of the last one, or of its anchor or tag; a colon makes it a key
  bool after_anchor_or_tag_ = false;
  std::size_t values_before_scalar_ = 0;
  std::vector<std::size_t> columns_;  // of the keys or dashes of the blocks that are open
  std::string brackets_;              // that are open
  bool awaits_item_ = false;          // after a comma or an opening bracket
  std::vector<Anchor> open_anchors_;
  std::unordered_map<std::string_view, std::size_t> inside_anchors_;  // their values; only looked up
};

}  // namespace

YamlSize measure_yaml(std::string_view text, std::size_t most_values, std::size_t most_depth) {
  return ValueCounter(text).measure(most_values, most_depth);
}

}  // namespace clustersim
