#include "cli/commands/verdict.h"

#include <fmt/format.h>

#include "analysis/report/report.h"
#include "analysis/verdict/tables.h"
#include "cli/commands/output_file.h"
#include "cli/terminal/terminal.h"

namespace clustersim {
namespace {

void add_worded(StudyPage& page, const WordedTable& table, const std::string& whose = "") {
  if (!table.rows.empty()) page.sections.push_back({table.title + whose + ':', table.rows, table.align});
}

// In `choose` a design holds its summary, and in `compare` it is one.
Figures summary_in(const Figures& design) {
  return known(design, "summary") ? figures_under(design, "summary") : design;
}

}  // namespace

std::vector<Argument> LimitOptions::after(std::vector<Argument> own) {
  own.insert(own.end(), {{"--days", "The longest that a training job may take", &days, "DAYS"},
                         {"--max-wait", "The longest that a job may wait, such as '10 min'", &wait, "TIME"},
                         {"--budget", "The highest capital cost, such as '2000000 USD'", &budget, "AMOUNT"},
                         {"--max-power", "The highest draw, such as '100 kW'", &power, "POWER"}});
  return own;
}

DesignLimits LimitOptions::limits(const std::string& currency) const {
  DesignLimits limits;
  if (days.value_or(1) <= 0) throw InputError("--days must be above 0.");
  if (days) limits.training_time = Seconds{*days * 86400};
  if (!wait.empty()) limits.wait = positive_option<Seconds>("--max-wait", wait);
  if (!power.empty()) limits.power = positive_option<Power>("--max-power", power);
  if (!budget.empty()) limits.budget = positive_option<Money>("--budget", budget, currency);
  return limits;
}

void say_verdict(StudyPage& page, const Figures& verdict) {
  const std::string text = shown(verdict, "text");
  const std::string headline = shown(verdict, "headline");
  page.say(headline);
  if (text != headline) page.say(text.substr(headline.size() + 1));
  std::vector<TextRow> flips{{"What", "How"}};
  for (const Figures& flip : list_at(verdict, "flips")) flips.push_back({shown(flip, "what"), shown(flip, "text")});
  if (flips.size() > 1) page.sections.push_back({"What would overturn it:", std::move(flips), "ll"});
}

void add_ranking(StudyPage& page, const Figures& verdict) {
  add_worded(page, ranking_table(verdict));
  add_worded(page, unranked_table(verdict));
}

void say_notes(StudyPage& page, const Figures& verdict) {
  if (const auto& notes = texts_at(verdict, "notes"); !notes.empty())
    page.say(fmt::format("{}", fmt::join(notes, " ")));
}

void add_finance(StudyPage& page, const Figures& study) {
  const std::string best = shown(study, "verdict.best");
  for (const Figures& design : list_at(study, "designs")) {
    if (!known(study, "verdict.best") || shown(design, "design") != best) continue;
    add_worded(page, bill_table(figures_under(summary_in(design), "cost")), ", of " + best);
    add_worded(page, cash_flow_table(figures_under(study, "verdict")));
  }
}

void write_study_report(const Caller& caller, const std::string& path, const std::vector<std::string>& inputs,
                        const Figures& study, const StudyPage& page) {
  std::vector<const Figures*> ran;
  for (const Figures& design : list_at(study, "designs")) {
    if (is_ok(design)) ran.push_back(&design);
  }
  Report report("What to buy", ran.size());
  for (const Figures* design : ran) report.add_summary(shown(*design, "design"), summary_in(*design));
  report.set_study(figures_under(study, "verdict"), texts_at(study, "warnings"), page_as_text(page));
  write_report_file(caller, path, inputs, report.html());
}

}  // namespace clustersim
