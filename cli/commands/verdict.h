#pragma once

#include "analysis/verdict/contender.h"
#include "cli/commands/study.h"

// What the commands that give a verdict have in common.
namespace clustersim {

struct LimitOptions {
  std::optional<double> days;
  std::string wait, budget, power;

  bool any() const { return days || !wait.empty() || !budget.empty() || !power.empty(); }
  // The command's `own` arguments, and then these.
  std::vector<Argument> after(std::vector<Argument> own);
  // Throws InputError.
  DesignLimits limits(const std::string& currency) const;
};

// What to buy, how sure that is, and what would overturn it.
void say_verdict(StudyPage& page, const Figures& verdict);
void add_ranking(StudyPage& page, const Figures& verdict);
void say_notes(StudyPage& page, const Figures& verdict);
// The bill of materials and the cash flow of the best of a study's `designs`.
void add_finance(StudyPage& page, const Figures& study);

// Writes a study's verdict and its designs as a report.
void write_study_report(const Caller& caller, const std::string& path, const std::vector<std::string>& inputs,
                        const Figures& study, const StudyPage& page);

}  // namespace clustersim
