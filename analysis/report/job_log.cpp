// Every job of a shared cluster, for the page to zoom into.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/report/charts.h"

namespace clustersim {
namespace {

// What a sample keeps besides its even share: the longest waits of each stretch of the run.
constexpr std::size_t log_stretches = 200;
constexpr std::size_t longest_waits_kept = 10;

class TracedJobs {
 public:
  explicit TracedJobs(const StoredFile& trace)
      : trace_(trace), makespan_(trace.makespan().value), tick_(std::pow(10, std::floor(std::log10(makespan_)) - 7)) {
    trace.each_row("jobs", [&](const DataRow& row) { read_job(row); });
    std::ranges::sort(jobs_, {}, [](const Logged& job) { return std::pair(job.submit, job.id); });
  }

  std::vector<ChartTable> tables(std::size_t most_bytes) const {
    if (!is_shared_) return {};
    constexpr std::size_t fewest_bytes_a_job = 12;
    std::size_t stride = 1 + (jobs_.size() * fewest_bytes_a_job / most_bytes);
    std::vector<ChartTable> tables = job_tables(stride);
    while (bytes_of(tables) > most_bytes && stride < jobs_.size()) tables = job_tables(stride *= 2);
    if (stride == 1) {
      tables.push_back(held_table());
      if (bytes_of(tables) > most_bytes) tables.pop_back();
    }
    ChartTable& log = tables.emplace_back("log", std::vector<std::string>{"tick_s", "jobs", "stride"});
    log.add({tick_, std::ssize(jobs_), static_cast<std::int64_t>(stride)});
    return tables;
  }

 private:
  // Times are in ticks.
  struct Logged {
    std::int64_t id, submit, wait, run, gpus;  // `run` is -1 if it never started
    const std::string *name, *user, *status;
  };

  std::int64_t ticks(double time) const {
    return std::llround(std::fmax(0, std::fmin(time, makespan_)) / tick_);  // what never came is at the end
  }

  void read_job(const DataRow& row) {
    // A stream or a replay holds no GPUs itself.
    if (row.integer("gpus") == 0 || std::isnan(row.real("submit_s"))) return;
    const bool started = !std::isnan(row.real("start_s"));
    const std::int64_t submit = ticks(row.real("submit_s"));
    const std::int64_t start = ticks(row.real(started ? "start_s" : "end_s"));
    const auto text = [&](std::string_view column) { return &*texts_.insert(row.text(column)).first; };
    jobs_.push_back({row.integer("job"), submit, start - submit, started ? ticks(row.real("end_s")) - start : -1,
                     row.integer("gpus"), text("name"), text("user"), text("status")});
    is_shared_ = is_shared_ || row.integer("parent") >= 0 || start > submit;
  }

  // The least wait that is among the longest of its stretch.
  std::vector<std::int64_t> long_waits() const {
    std::vector<std::multiset<std::int64_t>> longest(log_stretches);
    for (const Logged& job : jobs_) {
      std::multiset<std::int64_t>& waits = longest[stretch_of(job)];
      waits.insert(job.wait);
      if (waits.size() > longest_waits_kept) waits.erase(waits.begin());
    }
    std::vector<std::int64_t> least(log_stretches);
    std::ranges::transform(longest, least.begin(),
                           [](const auto& waits) { return waits.empty() ? 0 : *waits.begin(); });
    return least;
  }

  std::size_t stretch_of(const Logged& job) const {
    return static_cast<std::size_t>(job.submit) * log_stretches / static_cast<std::size_t>(ticks(makespan_) + 1);
  }

  // `id` and `submit` are differences from the row before.
  std::vector<ChartTable> job_tables(std::size_t stride) const {
    ChartTable table =
        ChartTable::packed("log_jobs", {"id", "submit", "wait", "run", "gpus", "name", "user", "status"});
    const std::vector<std::int64_t> long_wait = stride > 1 ? long_waits() : std::vector<std::int64_t>(log_stretches);
    std::vector<std::size_t> kept(log_stretches);
    Logged last{};
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const Logged& job = jobs_[i];
      const std::size_t stretch = stretch_of(job);
      const bool is_long = job.wait > long_wait[stretch] ||
                           (job.wait == long_wait[stretch] && kept[stretch]++ < longest_waits_kept);  // of many alike
      if (i % stride != 0 && !is_long) continue;
      table.add(
          {job.id - last.id, job.submit - last.submit, job.wait, job.run, job.gpus, *job.name, *job.user, *job.status});
      last = job;
    }
    if (stride > 1) return {table};
    ChartTable requeues = ChartTable::packed("log_requeues", {"id", "start", "length"});
    trace_.each_row("interruptions", [&](const DataRow& row) {
      const std::int64_t start = ticks(row.real("start_s"));
      requeues.add({row.integer("job"), start, ticks(row.real("end_s")) - start});
    });
    return {table, requeues};
  }

  // `id` is a difference from the row before. A block begins `after` its job's start, and ends `before` its job's end.
  ChartTable held_table() const {
    std::map<std::int64_t, const Logged*> by_id;
    for (const Logged& job : jobs_) by_id[job.id] = &job;
    ChartTable table = ChartTable::packed("log_held", {"id", "gpu", "gpus", "after", "before"});
    std::int64_t last = 0;
    each_held_block(trace_, [&](const HeldBlock& block) {
      const auto found = by_id.find(block.job);
      if (found == by_id.end()) return;
      const Logged& job = *found->second;
      const std::int64_t start = job.submit + job.wait;
      table.add({job.id - last, block.gpu, block.gpus, ticks(block.start) - start, start + job.run - ticks(block.end)});
      last = job.id;
    });
    return table;
  }

  const StoredFile& trace_;
  double makespan_;
  double tick_;  // in seconds
  std::set<std::string> texts_;
  std::vector<Logged> jobs_;
  bool is_shared_ = false;
};

}  // namespace

std::vector<ChartTable> job_log_tables(const StoredFile& trace, std::size_t most_bytes) {
  return trace.makespan().value > 0 ? TracedJobs(trace).tables(most_bytes) : std::vector<ChartTable>{};
}

}  // namespace clustersim
