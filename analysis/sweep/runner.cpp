#include "analysis/sweep/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "analysis/files/hdf5/traced_run.h"
#include "scenarios/keys/registries.h"
#include "sim/cores.h"

namespace clustersim {

Figures outcome_of_run(const SweepPlan& plan, std::int64_t run, const std::string& traces, const Progress& progress) {
  const std::int64_t point = run / plan.identity.replications;
  const std::int64_t replication = run % plan.identity.replications;
  std::optional<StagedFile> trace;
  if (!traces.empty()) {
    const std::string name = fmt::format("point-{}-{}.h5", point, replication);
    trace.emplace(traces + '/' + name, '.' + name + ".tmp");
  }
  const auto without_result = [&](const std::string& status, const std::string& reason) {
    if (trace) std::remove(trace->destination().c_str());  // an earlier sweep's would pass for this run's
    return Figures{{"status", status}, {"reason", reason}};
  };
  // A full disk or a lack of memory says nothing about the point, and ends the sweep.
  try {
    const Figures summary = run_to_summary(plan.load(point, replication), trace ? &*trace : nullptr, progress);
    const std::string warnings = fmt::to_string(fmt::join(texts_at(summary, "warnings"), "\n"));
    return joined(flat_results(summary), {{"status", "ok"}, {"warnings", warnings}});
  } catch (const InputError& error) {
    return without_result("invalid", error.problem());
  } catch (const std::logic_error& error) {
    return without_result("failed", error.what());
  } catch (const std::overflow_error& error) {
    return without_result("failed", error.what());
  }
}

SweepRunner::SweepRunner(const SweepPlan& plan, Shard shard, std::string traces)
    : plan_(plan),
      shard_(shard),
      traces_(std::move(traces)),
      design_(design_columns(plan.sweep, shard)),
      done_(shard.size(plan.identity.runs())),
      outcomes_(done_.size()) {}

void SweepRunner::resume(Journal& journal, bool restart) {
  journal_ = &journal;
  // A key says what has changed when its value has.
  const Figures heading{{"a policy of your own, or a value that it names,", plan_.source.registries().version},
                        {"the scenario, a file that it names, an option or the program", plan_.identity.fingerprint},
                        {"--shard", fmt::format("{}/{}", shard_.index, shard_.count)},
                        {"--traces", traces_}};
  journal.resume(heading, restart, [&](std::int64_t row, const Figures& outcome) {
    if (row < 0 || row >= runs()) return;
    outcomes_.set(row, outcome);
    done_[row] = true;
  });
}

std::int64_t SweepRunner::runs_done() const { return std::count(done_.begin(), done_.end(), true); }

std::vector<std::int64_t> SweepRunner::rows_left() const {
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < runs(); ++row) {
    if (!done_[row]) rows.push_back(row);
  }
  return rows;
}

void SweepRunner::take(std::int64_t row, const Figures& outcome) {
  done_.at(row) = true;
  if (journal_ != nullptr) journal_->append(row, outcome);
  outcomes_.set(row, outcome);
}

SweepResult SweepRunner::run(int threads, const std::function<void(double)>& progress) && {
  const std::vector<std::int64_t> rows = rows_left();
  std::mutex mutex;
  double done = 0;
  const auto task = [&](std::size_t i) {
    double share = 0;
    const auto advance_to = [&](double now) { progress(done += now - std::exchange(share, now)); };
    const Figures outcome = outcome_of_run(plan_, shard_.run(rows[i]), traces_, [&](Time /*now*/, double now_done) {
      const std::scoped_lock lock(mutex);
      advance_to(now_done);
    });
    // At once, not in order: a run that is done should not be lost because an earlier one is slow.
    const std::scoped_lock lock(mutex);
    take(rows[i], outcome);
    advance_to(1);
    return Delivery{};
  };
  run_on_cores(rows.size(), task, threads);
  return sweep_result(plan_.identity, shard_, swept_table(plan_.sweep),
                      std::move(outcomes_).points_table(std::move(design_)), plan_.source.registries().job_kinds);
}

}  // namespace clustersim
