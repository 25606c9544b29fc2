#include "sim/warnings.h"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {
namespace {

constexpr std::size_t most_warning_lines = 50;
constexpr std::size_t most_subjects_named = 20;

// "needs 1.5 GB on 8 GPUs" and "needs 700 MB on 16 GPUs" both give "needs on".
std::string without_figures(std::string_view text) {
  std::string wording;
  bool after_figure = false;  // so this word may be its unit
  while (!text.empty()) {
    const std::string_view word = text.substr(0, std::min(text.find(' '), text.size() - 1) + 1);
    text.remove_prefix(word.size());
    const bool is_figure = word.find_first_of("0123456789") != std::string_view::npos;
    if (!std::exchange(after_figure, is_figure) && !is_figure) wording += word;
  }
  return wording;
}

// "'a', 'b' and 'c'"
std::string subjects_in_words(const std::set<std::string>& names) {
  std::string words;
  std::size_t named = 0;
  for (const std::string& name : names) {
    if (named == most_subjects_named) return fmt::format("{} and {} more", words, names.size() - named);
    if (named > 0) words += named + 1 == names.size() ? " and " : ", ";
    words += fmt::format("'{}'", name);
    ++named;
  }
  return words;
}

}  // namespace

Warnings::Alike& Warnings::merge(Warning warning) {
  const std::string_view noun = warning.subject.noun;
  const auto [place, is_new] =
      places_.try_emplace({noun, noun.empty() ? warning.text : without_figures(warning.text)}, all_.size());
  if (is_new) all_.push_back({warning});
  Alike& alike = all_[place->second];
  alike.first.severity = std::min(alike.first.severity, warning.severity);
  alike.figures_differ = alike.figures_differ || warning.text != alike.first.text;
  alike.names.insert(std::move(warning.subject.name));
  return alike;
}

void Warnings::add(Warning warning) { merge(std::move(warning)); }

void Warnings::add(const Warnings& others) {
  for (const Alike& other : others.all_) {
    Alike& alike = merge(other.first);
    alike.names.insert(other.names.begin(), other.names.end());
    alike.figures_differ = alike.figures_differ || other.figures_differ;
  }
}

std::string Warnings::Alike::line() const {
  const auto& [noun, name] = first.subject;
  if (noun.empty()) return first.text;
  const bool several = names.size() > 1;
  std::string text = several && first.text.starts_with("it ") ? "each" + first.text.substr(2) : first.text;
  text = fmt::format("{}{} {}: {}", noun, several ? "s" : "", subjects_in_words(names), text);
  if (figures_differ) text += several ? fmt::format(" (the details are those of '{}')", name) : " (and more like it)";
  return text;
}

std::vector<std::string> Warnings::lines() const {
  std::vector<std::string> lines;
  for (const Severity severity : {Severity::serious, Severity::caution, Severity::note}) {
    for (const Alike& alike : all_) {
      if (alike.first.severity != severity) continue;
      if (severity == Severity::serious || lines.size() < most_warning_lines) lines.push_back(alike.line());
    }
  }
  if (lines.size() < all_.size()) lines.push_back(fmt::format("{} more are left out", all_.size() - lines.size()));
  return lines;
}

}  // namespace clustersim
