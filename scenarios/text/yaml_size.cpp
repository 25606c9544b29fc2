#include "scenarios/text/yaml_size.h"

#include <algorithm>
#include <string>
#include <utility>

namespace clustersim {
namespace {

// Besides the root, a text has a value for each item of a list, and two for each entry of a map.
class ValueCounter {
 public:
  explicit ValueCounter(std::string_view text) : text_(text) {}

  std::optional<std::size_t> find_excess(std::size_t most) {
    while (at_ < text_.size()) {
      const std::size_t start = at_;
      take_token();
      if (values_ > most) return start;
    }
    return std::nullopt;
  }

 private:
  bool is_blank(std::size_t at) const { return at >= text_.size() || text_[at] == ' ' || text_[at] == '\n'; }
  bool in_flow() const { return !brackets_.empty(); }
  std::size_t end_of_line(std::size_t at) const { return std::min(text_.find('\n', at), text_.size()); }

  void take_token() {
    const char first = text_[at_];
    if (first == '#') {
      at_ = end_of_line(at_);
    } else if (first == '\n') {
      line_ = ++at_;
    } else if (first == ' ') {
      ++at_;
    } else if (in_flow() && (first == ',' || first == ']' || first == '}')) {
      if (first != ',') brackets_.pop_back();
      awaits_item_ = first == ',';
      ++at_;
    } else if ((first == '-' || first == ':') && !in_flow() && is_blank(at_ + 1)) {
      values_ += first == '-' ? 1 : 2;
      indent_ = static_cast<std::ptrdiff_t>(first == '-' ? at_ - line_ : scalar_column_);
      ++at_;
    } else {
      if (std::exchange(awaits_item_, false)) values_ += brackets_.back() == '{' ? 2 : 1;
      take_value(first);
    }
  }

  void take_value(char first) {
    if (first == '[' || first == '{') {
      brackets_ += first;
      awaits_item_ = true;
      ++at_;
    } else if (first == '&' || first == '!') {
      at_ = std::min(text_.find_first_of(" \n,]}", at_), text_.size());
    } else if (first == ':' && in_flow()) {
      ++at_;
    } else {
      scalar_column_ = at_ - line_;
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
    if (first != '*') values_ += values_in_scalar(text_.find_last_not_of(' ', at_ - 1) + 1 - start) - 1;
    if (in_flow() || at_ == text_.size() || text_[at_] == ':' || (scalar_column_ == 0 && first == '-')) return;
    for (at_ = end_of_line(at_); at_ < text_.size();) {
      const std::size_t next = std::min(text_.find_first_not_of(' ', at_ + 1), text_.size());
      if (!is_blank(next) && static_cast<std::ptrdiff_t>(next - at_ - 1) <= indent_) break;
      at_ = end_of_line(next);
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t line_ = 0;  // where it starts
  std::size_t values_ = 1;
  std::size_t scalar_column_ = 0;  // of the last one, which a colon makes a key
  std::ptrdiff_t indent_ = -1;     // of the last key or dash
  std::string brackets_;           // that are open
  bool awaits_item_ = false;       // after a comma or an opening bracket
};

}  // namespace

std::optional<std::size_t> find_excess_value(std::string_view text, std::size_t most) {
  return ValueCounter(text).find_excess(most);
}

}  // namespace clustersim
