#include "analysis/studies/tune.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/study.h"
#include "cli/terminal/terminal.h"
#include "workloads/kinds/training/search/layout_space.h"

namespace clustersim {
namespace {

struct TuneOptions : StudyOptions {
  std::vector<std::string> kept;
  int top = 5;
  std::optional<int> trials;
};

TextRow tuned_row(std::string rank, const Figures& layout) {
  return {std::move(rank),
          shown(layout, "gpus"),
          shown(layout, "step_time_s"),
          shown_throughput(layout),
          shown(layout, "mfu"),
          shown(layout, "memory_bytes.total"),
          shown(layout, "time_to_train_s"),
          layout_cell(layout)};
}

StudyPage tune_page(const Figures& study) {
  StudyPage page{.records = list_at(study, "layouts")};
  const std::vector<Figures>& layouts = page.records;
  std::vector<TextRow> table{
      {"Rank", "GPUs", "Step", throughput_heading(layouts), "MFU", "Memory", "To train", "Layout"}};
  for (const Figures& layout : layouts) table.push_back(tuned_row(whole(std::ssize(table)), layout));
  const Figures& given = figures_under(study, "given");
  if (is_ok(given)) table.push_back(tuned_row("given", given));
  page.sections.push_back({fmt::format("The fastest layouts of '{}' on {}, of {} simulated:", shown(study, "job"),
                                       filled(study, "up to {gpus:GPU}"), shown(study, "trials")),
                           std::move(table), "rrrrrrrl"});
  page.say_trust("For the first, the step takes", figures_under(study, "first"), "step_time_s");
  if (known(study, "idle_reason")) page.say(filled(study, "The first leaves {idle_gpus:GPU} idle: {idle_reason}."));
  if (known(given, "reason")) page.say("The given layout does not run. " + shown(given, "reason"));
  if (number_at(study, "gap") > SearchRecord::gap_that_matters)
    page.say(
        filled(study, "A layout that was not simulated could be up to {gap} faster. A larger --trials tries more."));
  page.sections.push_back({.text = "For the first, give the job:", .code = shown(layouts.front(), "yaml")});
  return page;
}

// A job need not have a valid layout to be given one.
LoadedScenario load_for_tuning(const TuneOptions& options) {
  options.check_format();
  const ScenarioSource source = source_at(options.path, *options.caller);
  Overrides overrides = overrides_of(options);
  overrides.sizing = false;
  try {
    return source.load(overrides);
  } catch (const LocatedError&) {
    open_layouts(source, false, overrides);
    if (overrides.layers.empty()) throw;
    return source.load(overrides);
  }
}

void run_tune(const TuneOptions& options) {
  const LayoutSearch search{split_at_commas(options.kept), options.top, options.trials};
  const std::vector<std::string> keys(layout_keys.begin(), layout_keys.end());
  for (const std::string& key : search.kept) {
    if (std::ranges::count(keys, key) == 0)
      throw InputError(fmt::format("--keep: no key '{}'.{}", key, suggest(key, keys)));
  }
  if (search.top < 1 || search.trials.value_or(1) < 1) throw InputError("--top and --trials must be at least 1.");
  const LoadedScenario loaded = load_for_tuning(options);
  options.caller->warn(loaded.warnings);
  const Figures study = run_at(*loaded.written, [&] {
    return tune(loaded.scenario, job_to_study(loaded.scenario, options.job, "training"), search);
  });
  print_study(options, study, tune_page);
}

}  // namespace

Command tune_command(const Caller& caller) {
  const auto options = options_for<TuneOptions>(caller);
  return {"tune", "Find the fastest layouts of a training job that fit",
          study_arguments(*options, "The training job, if there are several",
                          {{"--top", "How many layouts to print", &options->top, "N"},
                           {"--keep", fmt::format("Leave these as the job has them: {}", fmt::join(layout_keys, ", ")),
                            &options->kept, "KEY,..."},
                           {"--trials", "The most layouts to simulate", &options->trials, "N"}}),
          [options] { run_tune(*options); }};
}

}  // namespace clustersim
