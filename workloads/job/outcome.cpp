#include "workloads/job/outcome.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace clustersim {
namespace {

const char* status_name(JobStatus status) {
  constexpr std::array names = {"not-submitted", "waiting", "running", "completed", "timed-out", "failed"};
  return names[static_cast<std::size_t>(status)];
}

Time wait_of(const Outcome& outcome) {
  return outcome.start == Time::never() ? Time::never() : outcome.start - outcome.submit;
}

Figure::Value time_figure(Time time) { return time == Time::never() ? Figure::Value() : time.seconds().value; }

Figure::Value optional_figure(std::optional<double> number) {
  return number ? Figure::Value(*number) : Figure::Value();
}

// A Run knows nothing of the time and the work that interruptions lost.
void cover_all_runs(Figures& figures, const Outcome& outcome) {
  double steps = 0;
  for (auto& [key, value] : figures) {
    if (key == "goodput") value = optional_figure(outcome.goodput());
    if (key == "steps") steps = static_cast<double>(std::get<std::int64_t>(value));
    if (key == "steps_done") value = std::int64_t{std::llround(outcome.progress * steps)};
    if (key != "time_to_train_s") continue;
    value = outcome.progress > 0 ? Figure::Value(outcome.elapsed.seconds().value / outcome.progress) : Figure::Value();
  }
}

TableSchema jobs_schema() {
  return {"jobs",
          "One job, in the order in which they ended",
          {id_column("job", "The job's id: the scenario's jobs from 0 in file order, then those of streams"),
           id_column("parent", "The stream that submitted it, or -1"),
           code_column("name", "job"),
           code_column("kind", "kind"),
           code_column("user", "user"),
           code_column("status", "status"),
           id_column("priority", "Higher goes first"),
           id_column("gpus", "How many GPUs it asked for"),
           seconds_column("submit_s", "Submitted; NaN if never"),
           seconds_column("start_s", "Started; NaN if never"),
           seconds_column("end_s", "Ended; NaN if never"),
           seconds_column("wait_s", "From submission to start; NaN if it never started"),
           {"progress", ColumnType::real, "1", "The share of its work that was done"},
           seconds_column("gpu_time_s", "Time held, in seconds of whole GPUs"),
           id_column("failures", "How often a failure interrupted it"),
           id_column("preemptions", "How often it was preempted"),
           seconds_column("lost_s", "Time spent restarting, or on work that was lost"),
           {"goodput", ColumnType::real, "1", "The share of the time since its start that went to work that was kept"},
           {"neighbour_slowdown", ColumnType::real, "1", "Its time over its time alone; NaN if not known"},
           {"energy_j", ColumnType::real, "J", "Of its share of the cluster's servers; 0 if their power is not known"},
           {"cloud_bill", ColumnType::real, "1", "What the cloud billed for it, in the scenario's currency"}}};
}

}  // namespace

std::optional<double> Outcome::goodput() const {
  if (gpus == 0 || elapsed == Time()) return std::nullopt;
  return std::min(1.0, useful / elapsed.seconds());
}

std::optional<double> Outcome::neighbour_slowdown() const {
  if (!neighbour_delay || held.seconds() <= *neighbour_delay) return std::nullopt;
  return held.seconds() / (held.seconds() - *neighbour_delay);
}

Figures job_figures(const Job& job, const Outcome& outcome) {
  Figures figures{{"kind", job.kind},
                  {"status", status_name(outcome.status)},
                  {"progress", outcome.progress},
                  {"submit_s", time_figure(outcome.submit)},
                  {"start_s", time_figure(outcome.start)},
                  {"end_s", time_figure(outcome.end)},
                  {"wait_s", time_figure(wait_of(outcome))},
                  {"gpus", outcome.gpus}};
  figures.insert(figures.end(), outcome.figures.begin(), outcome.figures.end());
  if (outcome.gpus == 0 || outcome.start == Time::never()) return figures;
  if (std::ranges::count(figures, "goodput", &Figure::key) == 0) {
    figures.push_back({"goodput", optional_figure(outcome.goodput())});
  }
  if (outcome.failures + outcome.preemptions > 0) cover_all_runs(figures, outcome);
  figures.push_back({"neighbour_slowdown", optional_figure(outcome.neighbour_slowdown())});
  figures.push_back({"in_cloud", outcome.charges.cloud_jobs > 0});
  figures.push_back(
      {"interruptions", Figures{{"failures", std::int64_t{outcome.failures}},
                                {"preemptions", std::int64_t{outcome.preemptions}},
                                {"lost_s", outcome.lost.value},
                                {"requeued_s", (outcome.elapsed - outcome.held).seconds().value},
                                {"mtbf_s", outcome.mtbf ? Figure::Value(outcome.mtbf->value) : Figure::Value()}}});
  return figures;
}

Figures figures_of_kind(const Figures& job) {
  return {std::ranges::find(job, "gpus", &Figure::key) + 1, std::ranges::find(job, "neighbour_slowdown", &Figure::key)};
}

JobTable::JobTable(Trace& trace) : trace_(trace), table_(trace.table(jobs_schema(), TraceLevel::summary)) {}

void JobTable::add(std::int64_t id, std::int64_t parent, const Job& job, const Outcome& outcome) {
  if (!table_) return;
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  table_.add({id,
              parent,
              trace_.code("job", job.name),
              trace_.code("kind", job.kind),
              trace_.code("user", job.user),
              trace_.code("status", status_name(outcome.status)),
              job.priority,
              outcome.gpus,
              time_cell(outcome.submit),
              time_cell(outcome.start),
              time_cell(outcome.end),
              time_cell(wait_of(outcome)),
              outcome.progress,
              outcome.gpu_time.value,
              outcome.failures,
              outcome.preemptions,
              outcome.lost.value,
              outcome.goodput().value_or(unknown),
              outcome.neighbour_slowdown().value_or(unknown),
              outcome.charges.energy.value,
              outcome.charges.cloud_bill.value});
}

}  // namespace clustersim
