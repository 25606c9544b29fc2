#include "analysis/studies/scale.h"

#include "cli/commands/study.h"

namespace clustersim {
namespace {

struct ScaleOptions : StudyOptions {
  std::vector<std::string> gpus;
  bool strong = false, weak = false;
};

TextRow scaling_row(const Figures& row) {
  if (!is_ok(row)) return {shown(row, "gpus"), "-", "-", "-", "-", "-", "does not run", "-"};
  const std::string part = shown(row, "limited_by");
  return {shown(row, "gpus"),
          shown(row, "global_batch"),
          shown(row, "step_time_s"),
          shown_throughput(row),
          shown(row, "mfu"),
          shown(row, "efficiency"),
          known(row, "limited_by") ? key_in_words(part) + ' ' + shown(row, "losses." + part) : "-",
          layout_cell(row)};
}

StudyPage scale_page(const Figures& study) {
  StudyPage page;
  for (const auto& [mode, title] : {std::pair{"strong", "Strong scaling of '{job}', with the same batch:"},
                                    {"weak", "Weak scaling of '{job}', with the same batch for each GPU:"}}) {
    const std::vector<Figures>& rows = list_at(study, mode);
    if (rows.empty()) continue;
    std::vector<TextRow> table{
        {"GPUs", "Batch", "Step", throughput_heading(rows), "MFU", "Efficiency", "Lost most to", "Layout"}};
    std::vector<TextRow> reasons{{"GPUs", "Why it does not run"}};
    for (const Figures& row : rows) {
      table.push_back(scaling_row(row));
      if (!is_ok(row)) reasons.push_back({shown(row, "gpus"), shown(row, "reason")});
      page.records.push_back(joined({{"scaling", mode}}, row));
    }
    page.sections.push_back({filled(study, title), std::move(table), "rrrrrrll"});
    if (reasons.size() > 1) page.sections.push_back({"", std::move(reasons), "rl"});
    for (const Figures& row : rows) {
      if (number_or_zero(row, "gap") > 0)
        page.say(filled(row, "On {gpus:GPU}, a layout that was not simulated could be up to {gap} faster."));
    }
  }
  page.say("Efficiency is the throughput of each GPU, against that of the smallest count that runs.");
  return page;
}

void run_scale(const ScaleOptions& options) {
  const Scaling scaling{counts_in(options.gpus, "--gpus"), options.strong || !options.weak,
                        options.weak || !options.strong};
  const LoadedScenario loaded = load_for_study(options);
  const Figures study = run_at(*loaded.written, [&] {
    return scale(loaded.scenario, job_to_study(loaded.scenario, options.job, "training"), scaling,
                 progress_bar(options));
  });
  print_study(options, study, scale_page);
}

}  // namespace

Command scale_command(const Caller& caller) {
  const auto options = options_for<ScaleOptions>(caller);
  return {
      "scale", "Show how a training job scales over counts of GPUs",
      study_arguments(*options, "The training job, if there are several",
                      {{"--gpus", "The counts; by default from 1/8 of the job's to 8 times", &options->gpus, "N,..."},
                       {"--strong", "Only strong scaling: the same batch", &options->strong},
                       {"--weak", "Only weak scaling: the same batch for each GPU", &options->weak}}),
      [options] { run_scale(*options); }};
}

}  // namespace clustersim
