#include "cli/summary/sweep.h"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <csignal>
#include <filesystem>

#include "analysis/results/json.h"
#include "analysis/sweep/runner.h"
#include "cli/commands/output_file.h"
#include "cli/commands/scenario.h"
#include "cli/commands/sweep_output.h"
#include "cli/terminal/progress_bar.h"
#include "cli/terminal/text.h"

namespace clustersim {
namespace {

struct SweepOptions : ScenarioOptions {
  SweepOutput output;
  std::string traces;
  std::string shard = "0/1";
  std::optional<int> threads;
  bool restart = false;
  bool dry_run = false;
};

Shard shard_option(const std::string& text) {
  Shard shard{-1, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, shard.index).ptr;
  const bool whole = *slash == '/' && std::from_chars(slash + 1, end, shard.count).ptr == end;
  if (whole && shard.index >= 0 && shard.index < shard.count && shard.count <= most_sweep_runs) return shard;
  throw InputError(fmt::format("--shard needs I/N with I from 0 to N - 1, such as 0/4, not '{}'.", text));
}

// Absolute, so that a sweep that resumes from another directory goes on with the same one.
std::string trace_directory(const std::string& path) {
  if (path.empty()) return "";
  make_directory(path);
  return std::filesystem::canonical(path);
}

extern "C" void say_how_to_resume(int signal) {
  constexpr std::string_view message = "\nInterrupted. The same command goes on from the runs that are done.\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

SweepResult run_with_progress(SweepRunner runner, int threads, const Caller& caller) {
  const auto before = static_cast<double>(runner.runs_done());
  const std::int64_t runs = runner.runs();
  const auto start = std::chrono::steady_clock::now();
  ProgressBar bar(caller.sees_progress);
  return std::move(runner).run(threads, [&](double done) {
    const Seconds elapsed{std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
    const double left = static_cast<double>(runs) - before - done;
    std::string note =
        fmt::format("{} of {}", whole(static_cast<std::int64_t>(before + done + 1e-6)), counted(runs, "run"));
    if (done > 0) note += fmt::format(", {} left", human(Seconds{std::ceil(elapsed.value * left / done)}));
    bar.show((before + done) / static_cast<double>(runs), note);
  });
}

void sweep_scenario(const SweepOptions& options) {
  if (!options.sweep_case.empty()) throw InputError("--case is for the other commands: a sweep runs all its cases.");
  const Shard shard = shard_option(options.shard);
  const int threads = options.threads.value_or(0);
  if (options.threads && (threads < 1 || threads > 4096)) throw InputError("--jobs needs a number from 1 to 4096.");
  const SweepPlan plan = plan_sweep(source_at(options.path, *options.caller), overrides_of(options));
  options.caller->warn(plan.warnings);
  options.output.check(plan.inputs);
  if (options.dry_run && options.json) return options.caller->print(json_text(identity_figures(plan.identity, shard)));
  if (options.dry_run) return options.caller->print(sweep_title(plan.identity, shard) + '\n');

  SweepRunner runner(plan, shard, trace_directory(options.traces));
  std::optional<Journal> journal;
  if (!options.output.file.empty()) {
    runner.resume(journal.emplace(options.output.file + ".partial"), options.restart);
    if (runner.runs_done() > 0) {
      options.caller->tell(
          fmt::format("Resuming with {} of {} done.", whole(runner.runs_done()), counted(runner.runs(), "run")));
    }
    if (handles_signals() && std::signal(SIGINT, say_how_to_resume) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  }
  if (options.caller->share_sweep) options.caller->share_sweep(runner, plan.identity.fingerprint);
  const SweepResult result = run_with_progress(std::move(runner), threads, *options.caller);
  options.output.write(result);
  if (journal) journal->remove();
  print_sweep(result, options.json, *options.caller);
}

}  // namespace

Command sweep_command(const Caller& caller) {
  const auto options = options_for<SweepOptions>(caller);
  std::vector<Argument> own = options->output.arguments();
  own.insert(own.end(), {{"--traces", "Write a trace of each run in this directory", &options->traces, "DIR"},
                         {"-j,--jobs", "Run this many at once, not one on each core", &options->threads, "N"},
                         {"--shard", "Run only part I of N, from 0, for merge", &options->shard, "I/N"},
                         {"--restart", "Discard the runs of an unfinished sweep", &options->restart},
                         {"--dry-run", "Check the sweep and count its runs", &options->dry_run}});
  return {"sweep", "Run a scenario at every point of its sweep", scenario_arguments(*options, own),
          [options] { sweep_scenario(*options); }};
}

}  // namespace clustersim
