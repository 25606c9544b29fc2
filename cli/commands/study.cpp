#include "cli/commands/study.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/files/export/csv.h"
#include "analysis/results/json.h"
#include "analysis/sweep/points.h"
#include "cli/terminal/progress_bar.h"
#include "cli/terminal/terminal.h"
#include "workloads/kinds/training/training.h"

namespace clustersim {
namespace {

std::string markdown_words(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|&#~$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string markdown_table(const std::vector<TextRow>& table, const std::string& align) {
  const std::size_t columns = table.front().size();
  std::string all;
  for (const TextRow& row : table) {
    for (std::size_t i = 0; i < columns; ++i) all += fmt::format("| {} ", i < row.size() ? markdown_words(row[i]) : "");
    all += "|\n";
    if (&row != &table.front()) continue;
    for (std::size_t i = 0; i < columns; ++i) all += i < align.size() && align[i] == 'r' ? "|--:" : "|---";
    all += "|\n";
  }
  return all;
}

std::string page_as_markdown(const StudyPage& page) {
  std::string all;
  const auto add = [&all](const std::string& block) { all += (all.empty() ? "" : "\n") + block; };
  for (const auto& [text, table, align, code] : page.sections) {
    if (!text.empty()) add(markdown_words(text) + '\n');
    if (!table.empty()) add(markdown_table(table, align));
    if (!code.empty()) add("```yaml\n" + printable_lines(code) + "```\n");
  }
  return all;
}

std::string page_as_csv(const StudyPage& page) {
  const std::size_t rows = page.records.size();
  DataTable table;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const auto& [name, value, metric] : flat_results(page.records[row])) {
      const auto* text = std::get_if<std::string>(&value);
      auto column = std::ranges::find(table.columns, name, &DataColumn::name);
      if (column == table.columns.end()) {
        column = table.columns.insert(column, {name, "", "", std::vector(rows, not_known)});
        if (text != nullptr) column->values = std::vector<std::string>(rows);
      }
      if (text != nullptr) std::get<std::vector<std::string>>(column->values)[row] = *text;
      if (text == nullptr) std::get<std::vector<double>>(column->values)[row] = std::get<double>(value);
    }
  }
  return csv_heading(table) + csv_rows(table);
}

std::string evidence_in_brief(const Figures& job) {
  const std::string grade = shown(job, "evidence.grade");
  return grade + (grade == "measured" ? "." : ". " + texts_at(job, "evidence.reasons").front());
}

}  // namespace

std::string page_as_text(const StudyPage& page) {
  std::string all;
  for (const auto& [text, table, align, code] : page.sections) {
    if (!all.empty()) all += '\n';
    for (const std::string& line : wrapped(text, line_width)) all += line + '\n';
    if (!table.empty()) all += text_table(table, align, 2);
    if (!code.empty()) all += '\n' + printable_lines(code);
  }
  return all;
}

void StudyPage::say_trust(std::string_view opening, const Figures& job, std::string_view path) {
  const std::string interval = shown_interval(job, path);
  if (interval.empty()) return;
  say(fmt::format("{} {} (80% interval). Evidence: {}", opening, interval, evidence_in_brief(job)));
}

void StudyPage::add_trust_table(const std::string& job,
                                const std::vector<std::pair<std::string, const Figures*>>& by_design) {
  std::vector<TextRow> table{{"Design", "80% interval", "Evidence"}};
  std::string figure;
  for (const auto& [label, own] : by_design) {
    if (!known(*own, "interval")) continue;
    const auto [words, path] = block_of(*own).uncertain.at(0);
    table.push_back({label, shown_interval(*own, path), evidence_in_brief(*own)});
    figure = words;
  }
  if (table.size() > 1)
    sections.push_back({fmt::format("How far to trust the {} of '{}':", figure, job), table, "lll"});
}

void StudyOptions::check_format() const {
  const std::vector<std::string> formats{"table", "markdown", "csv", "json"};
  if (std::ranges::count(formats, format) == 0) {
    throw InputError(fmt::format("Unknown --format '{}'.{}", format, suggest(format, formats)));
  }
  if (json && format != "table" && format != "json") throw InputError("Give --json or --format, not both.");
}

std::vector<Argument> study_arguments(StudyOptions& options, const std::string& job_help, std::vector<Argument> own) {
  own.insert(own.begin(), {{"--format", "table, markdown, csv or json", &options.format, "FORMAT"},
                           {"--job", job_help, &options.job, "NAME"}});
  return scenario_arguments(options, own);
}

LoadedScenario load_for_study(const StudyOptions& options) {
  options.check_format();
  return load_scenario(options, {.sizing = false});
}

StudyProgress progress_bar(const ScenarioOptions& options) {
  return [bar = std::make_shared<ProgressBar>(options.caller->sees_progress)](double done) { bar->show(done, ""); };
}

void print_study(const StudyOptions& options, const Figures& study, StudyPage (*page_of)(const Figures&)) {
  options.caller->warn(texts_at(study, "warnings"));
  if (options.json || options.format == "json") {
    options.caller->print(json_text(study));
  } else if (options.format == "csv") {
    print_document(page_as_csv(page_of(study)));
  } else {
    print((options.format == "markdown" ? page_as_markdown : page_as_text)(page_of(study)));
  }
}

std::vector<std::string> split_at_commas(const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  for (const std::string& text : texts) {
    items.emplace_back();
    int depth = 0;
    for (const char letter : text) {
      depth += static_cast<int>(letter == '{') - static_cast<int>(letter == '}');
      if (letter == ',' && depth == 0) {
        items.emplace_back();
      } else if (letter != ' ' || !items.back().empty()) {
        items.back() += letter;
      }
    }
  }
  return items;
}

std::vector<int> counts_in(const std::vector<std::string>& texts, std::string_view option) {
  constexpr int most = 1 << 20;
  std::vector<int> counts;
  for (const std::string& text : split_at_commas(texts)) {
    assign({std::string(option), "", &counts.emplace_back()}, text);
    if (counts.back() < 1 || counts.back() > most) {
      throw InputError(fmt::format("{} needs numbers from 1 to {}, not {}.", option, whole(most), text));
    }
  }
  return counts;
}

std::string signed_percent(double share) {
  return std::abs(share) < 1e-3 ? "0%" : (share < 0 ? "-" : "+") + percent(std::abs(share));
}

std::string shown_throughput(const Figures& training) {
  return shown(training, known(training, "tokens_per_s") ? "tokens_per_s" : "samples_per_s");
}

std::string throughput_heading(const std::vector<Figures>& training) {
  const bool tokens = std::ranges::any_of(training, [](const Figures& row) { return known(row, "tokens_per_s"); });
  return tokens ? "Tokens/s" : "Samples/s";
}

std::string layout_cell(const Figures& training) {
  return short_layout(figures_under(training, "layout")) + (is_true(training, "fits") ? "" : " (DOES NOT FIT)");
}

bool is_ok(const Figures& row) { return shown(row, "status") == "ok"; }

const Figures& job_under(const Figures& design, std::string_view path, const std::string& job) {
  return figures_under(figures_under(design, path), job);
}

}  // namespace clustersim
