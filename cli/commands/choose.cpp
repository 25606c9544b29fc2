#include "analysis/studies/choose.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include "analysis/studies/typical_jobs.h"
#include "cli/commands/output_file.h"
#include "cli/commands/verdict.h"
#include "scenarios/language/catalog.h"

namespace clustersim {
namespace {

struct ChooseOptions : StudyOptions {
  std::string serve, finetune, method, precision;
  std::vector<std::string> servers, gpus, fabrics, nodes;
  std::optional<int> most_gpus;
  LimitOptions limits;
  std::string spare_memory, directory, report;
  bool ecc = false, exhaustive = false;

  bool names_a_model() const { return !serve.empty() || !finetune.empty(); }
};

// The heading, and the path in a job's results, of the time that its user cares about.
std::pair<std::string, std::string> time_column(const Figures& job) {
  const JobBlock block = block_of(job);
  if (!known(job, block.time_path)) return {"Ends at", "end_s"};
  return {std::string(block.time_heading), std::string(block.time_path)};
}

std::vector<TextRow> chosen_table(const Figures& study) {
  const auto lead = [&](const Figures& design) -> const Figures& {
    return job_under(design, "summary.jobs", shown(study, "job"));
  };
  const std::vector<Figures>& designs = list_at(study, "designs");
  const auto [heading, path] = time_column(lead(designs.front()));
  // A mixed workload's speed is that of all its training on the GPUs that are left.
  std::map<std::string, std::string> mixed_times;
  for (const Figures& row : list_at(study, "verdict.ranking")) {
    if (known(row, "training_gpus")) mixed_times[shown(row, "design")] = shown(row, "time_s");
  }
  const std::string currency = shown(study, "currency");
  std::vector<TextRow> table{{"", "Design", "Capital " + currency, "Total " + currency, "Peak kW",
                              mixed_times.empty() ? heading : "Trains in", "Speed"}};
  for (const Figures& design : designs) {
    const bool starred = is_true(study, "smallest") && is_true(design, "unbeaten");
    table.push_back({whole(std::ssize(table)), shown(design, "design") + (starred ? " *" : ""),
                     shown(design, "capital"), shown(design, "total_cost"),
                     known(design, "peak_power_w") ? human(number_at(design, "peak_power_w") / 1e3) : "-",
                     mixed_times.empty() ? shown(lead(design), path) : mixed_times[shown(design, "design")],
                     shown(design, "speed") + (is_true(design, "within_model_error") ? "x ~" : "x")});
  }
  if (known(study, "verdict.renting"))
    table.push_back({"", "Rent everything", "-", shown(study, "verdict.renting.total_cost")});
  return table;
}

std::vector<TextRow> needs_table(const Figures& study) {
  const std::string currency = shown(study, "currency");
  std::vector<TextRow> table{{"", "GPUs", "Needed", "Rent " + currency + "/h", "Rent in total", "Layout"}};
  for (const Figures& design : list_at(study, "designs")) {
    table.push_back({whole(std::ssize(table)), shown(design, "summary.cluster.gpus"), shown(design, "gpus_needed"),
                     shown(design, "rent_per_hour"), shown(design, "rent_total"),
                     block_of(job_under(design, "summary.jobs", shown(study, "job"))).layout});
  }
  return table;
}

// All of them when they are few; else for each kind of fate how many met it, and the cheapest one's reason.
std::vector<TextRow> others_table(const Figures& study) {
  const std::vector<Figures>& others = list_at(study, "others");
  std::vector<TextRow> table{{"Design", "Why not"}};
  if (is_true(study, "smallest")) {
    for (const Figures& design : others) table.push_back({shown(design, "design"), shown(design, "reason")});
    return table;
  }
  table = {{"Designs", "Fate", "For example"}};
  std::map<std::string, std::vector<const Figures*>> by_status;
  for (const Figures& design : others) by_status[shown(design, "status")].push_back(&design);
  for (const auto& [status, designs] : by_status) {
    const Figures& example = *(status == "over-limit" ? designs.front() : designs.back());
    table.push_back({whole(std::ssize(designs)), status, shown(example, "design") + ": " + shown(example, "reason")});
  }
  return table;
}

StudyPage choose_page(const Figures& study) {
  StudyPage page{.records = list_at(study, "designs")};
  const bool smallest = is_true(study, "smallest");
  if (known(study, "workload")) page.say(shown(study, "workload"));
  say_verdict(page, figures_under(study, "verdict"));
  if (!page.records.empty()) {
    page.sections.push_back(
        {smallest ? "The least that can be bought of each GPU, cheapest first. No other beats a * on cost and speed:"
                  : "No other design beats these on both total cost and speed:",
         chosen_table(study), "rlrrrrr"});
    page.sections.push_back(
        {"How many of their GPUs the work needs, and what renting just those costs:", needs_table(study), "rrrrrl"});
  }
  if (std::ranges::any_of(page.records, [](const Figures& design) { return is_true(design, "within_model_error"); })) {
    page.say("~ marks a gain over a cheaper design that is smaller than the model's measured error.");
  }
  say_notes(page, figures_under(study, "verdict"));
  std::vector<std::pair<std::string, const Figures*>> leads;
  for (const Figures& design : list_at(study, "designs"))
    leads.emplace_back(whole(std::ssize(leads) + 1), &job_under(design, "summary.jobs", shown(study, "job")));
  page.add_trust_table(shown(study, "job"), leads);
  std::vector<std::string> files;
  for (Figures& record : page.records) {
    if (known(record, "file")) files.push_back(shown(record, "file"));
    std::erase_if(record, [](const Figure& figure) { return figure.key == "summary"; });
  }
  const std::vector<Figures>& others = list_at(study, "others");
  if (!others.empty()) page.sections.push_back({"Left out:", others_table(study), smallest ? "ll" : "rll"});
  if (!smallest) add_finance(page, study);
  if (!page.records.empty()) {
    page.say(fmt::format("{} {}",
                         files.empty() ? "-o DIRECTORY writes a scenario for each." : "Wrote " + listed(files) + '.',
                         price_caveat));
  }
  page.records.insert(page.records.end(), others.begin(), others.end());
  return page;
}

void write_designs(Choice& choice, const std::filesystem::path& directory) {
  auto& designs = std::get<std::vector<Figures>>(find_figure(choice.study, "designs")->value);
  for (std::size_t i = 0; i < designs.size(); ++i) {
    std::string name =
        fmt::format("{}-{}x-{}", i + 1, number_at(designs[i], "gpus"), shown(designs[i], "gpu").substr(0, 64));
    std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
    const std::string path = directory / (name + ".yaml");
    write_output(path, choice.inputs, sealed(choice.scenarios[i], "choose"), "choose");
    designs[i].push_back({"file", path});
  }
}

Overrides choosing_overrides(const ChooseOptions& options) {
  const bool serves = !options.serve.empty();
  if (std::ranges::count(std::array{serves, !options.finetune.empty(), !options.path.empty()}, true) != 1) {
    throw InputError("Give one workload: a SCENARIO, --serve MODEL or --finetune MODEL.");
  }
  if (!options.method.empty() && options.finetune.empty()) throw InputError("--method goes with --finetune.");
  if (!options.precision.empty() && !options.names_a_model())
    throw InputError("--precision goes with --serve or --finetune.");
  Overrides overrides = overrides_of(options);
  const auto set = [&](const char* path, const std::string& value) {
    if (!value.empty()) overrides.sets.push_back(fmt::format("{}={}", path, value));
  };
  set("jobs.finetune.finetune", options.method);
  set(serves ? "jobs.serve.precision.weights" : "jobs.finetune.precision", options.precision);
  set("simulation.memory_headroom", options.spare_memory);
  return overrides;
}

Choosing choosing_of(const ChooseOptions& options, const std::string& currency) {
  const bool smallest = options.names_a_model();
  Choosing choosing{
      .space = {split_at_commas(options.servers), split_at_commas(options.gpus), split_at_commas(options.fabrics),
                counts_in(options.nodes, "--nodes"), options.most_gpus.value_or(smallest ? 72 : 1024)},
      .limits = options.limits.limits(currency),
      .ecc = options.ecc,
      .job = options.job,
      .exhaustive = options.exhaustive,
      .smallest = smallest};
  DesignSpace& space = choosing.space;
  std::ranges::sort(space.nodes);
  if (space.most_gpus < 1 || space.most_gpus > 1 << 20) throw InputError("--max-gpus must be from 1 to 1,048,576.");
  if (std::erase(space.gpus, "all") > 0 || (smallest && space.servers.empty() && space.gpus.empty())) {
    for (std::string& name : catalog_names("gpus")) space.gpus.push_back(std::move(name));
  }
  if (smallest && space.fabrics.empty()) space.fabrics = {"fat-tree"};

  return choosing;
}

void run_choose(const ChooseOptions& options) {
  options.check_format();
  const Overrides overrides = choosing_overrides(options);
  const ModelUse use = options.serve.empty() ? ModelUse::finetune : ModelUse::serve;
  const ScenarioSource workload =
      options.names_a_model() ? typical_workload(options.serve + options.finetune, use, options.caller->registries)
                              : source_at(options.path, *options.caller);
  const LoadedScenario loaded = load_workload(workload, overrides);
  const Choosing choosing = choosing_of(options, loaded.currency);
  if (!options.directory.empty()) make_directory(options.directory);
  if (!options.report.empty()) check_report_path(options.report, loaded.inputs);
  Choice choice = choose(workload, overrides, choosing, progress_bar(options));
  if (options.names_a_model())
    choice.study.push_back({"workload", workload_in_words(loaded.scenario.jobs.front(), use)});
  if (!options.directory.empty()) write_designs(choice, options.directory);
  if (!options.report.empty())
    write_study_report(*options.caller, options.report, choice.inputs, choice.study, choose_page(choice.study));
  print_study(options, choice.study, choose_page);
}

}  // namespace

Command choose_command(const Caller& caller) {
  const auto o = options_for<ChooseOptions>(caller);
  std::vector<Argument> arguments = study_arguments(
      *o, "The job whose speed counts; by default all",
      o->limits.after(
          {{"--serve", "In place of a scenario: which GPUs can serve this model", &o->serve, "MODEL"},
           {"--finetune", "In place of a scenario: which GPUs can fine-tune this model", &o->finetune, "MODEL"},
           {"--method", "With --finetune: full (the default), lora or qlora", &o->method, "METHOD"},
           {"--precision", "With --serve or --finetune: bf16 (the default), fp8, int4, ...", &o->precision,
            "PRECISION"},
           {"--server", "Servers to try; by default the catalog's", &o->servers, "SERVER,..."},
           {"--gpu", "GPUs to try in the servers that they are sold in, or 'all'", &o->gpus, "GPU,..."},
           {"--fabric", "Fabrics to try, each a kind or a YAML map", &o->fabrics, "FABRIC,..."},
           {"--nodes", "Counts of nodes to try; by default 1, 2, 4, ...", &o->nodes, "N,..."},
           {"--max-gpus", "The largest cluster: 1024, or 72 without a scenario", &o->most_gpus, "N"},
           {"--ecc", "Only GPUs whose memory has ECC", &o->ecc},
           {"--spare-memory", "The share of GPU memory to leave free, such as 20%", &o->spare_memory, "SHARE"},
           {"--exhaustive", "Simulate even the designs that a bound rules out", &o->exhaustive},
           {"-o,--output", "Write a scenario for each chosen design", &o->directory, "DIRECTORY"},
           {"--report", "Also write the verdict and the designs as an HTML page", &o->report, "FILE.html"}}));
  arguments.front().required = false;
  return {"choose", "Search the designs that can be bought, and say which to buy", arguments, [o] { run_choose(*o); }};
}

}  // namespace clustersim
