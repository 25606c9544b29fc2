#pragma once

#include <string>
#include <vector>

#include "analysis/studies/study.h"
#include "cli/commands/scenario.h"
#include "cli/terminal/text.h"
#include "sim/results/wording.h"

// What the commands that make many runs have in common.
namespace clustersim {

// A study's result for a person, and for a spreadsheet.
struct StudyPage {
  // Each of its members may be empty.
  struct Section {
    std::string text;
    std::vector<TextRow> table;  // the first row is the heading
    std::string align;
    std::string code;
  };

  std::vector<Section> sections;
  std::vector<Figures> records;  // the rows of the CSV

  void say(std::string text) { sections.push_back({std::move(text)}); }
  // The interval of a job's figure after the `opening` words, and its evidence, if it has them.
  void say_trust(std::string_view opening, const Figures& job, std::string_view path);
  // The same for one job on several designs, by their labels.
  void add_trust_table(const std::string& job, const std::vector<std::pair<std::string, const Figures*>>& by_design);
};

std::string page_as_text(const StudyPage& page);

struct StudyOptions : ScenarioOptions {
  std::string job;
  std::string format = "table";

  // Throws InputError when the format is unknown, or given beside --json.
  void check_format() const;
};

// Those of `scenario_arguments`, --format and --job, then the command's `own`.
std::vector<Argument> study_arguments(StudyOptions& options, const std::string& job_help, std::vector<Argument> own);

// With every `auto` left open.
LoadedScenario load_for_study(const StudyOptions& options);

// The bar is erased when the last copy is gone.
StudyProgress progress_bar(const ScenarioOptions& options);

// Prints the study's warnings, and then the study as JSON or its page in the chosen format.
void print_study(const StudyOptions& options, const Figures& study, StudyPage (*page_of)(const Figures&));

// Options that may be repeated or hold commas. They throw InputError.
std::vector<std::string> split_at_commas(const std::vector<std::string>& texts);
std::vector<int> counts_in(const std::vector<std::string>& texts, std::string_view option);

inline constexpr std::string_view price_caveat = "The catalog's prices are dated estimates: put in your own quotes.";

// Cells.
std::string signed_percent(double share);  // "+4.2%"
std::string shown_throughput(const Figures& training);
std::string throughput_heading(const std::vector<Figures>& training);
std::string layout_cell(const Figures& training);
bool is_ok(const Figures& row);

// A job's name may have a dot, so it is no part of a path. Empty when there is no such job.
const Figures& job_under(const Figures& design, std::string_view path, const std::string& job);

}  // namespace clustersim
