#include "workloads/job/outcome.h"

#include <algorithm>
#include <array>

namespace clustersim {
namespace {

const char* status_name(JobStatus status) {
  constexpr std::array names = {"not-submitted", "waiting", "running", "completed", "timed-out", "failed"};
  return names[static_cast<std::size_t>(status)];
}

void report_interruptions(Metrics& metrics, const Outcome& outcome) {
  metrics.add("failures", outcome.failures, "How often a failure stopped it.", Better::less);
  metrics.add("preemptions", outcome.preemptions, "How often it was preempted.", Better::less);
  metrics.add("lost_s", outcome.lost, "The time spent restarting, or on work that was lost.", Better::less);
  metrics.add("requeued_s", outcome.elapsed - outcome.held, "The time without GPUs since its first start.",
              Better::less);
  metrics.add("mtbf_s", outcome.mtbf, "The mean time between failures of its hardware.", Better::more);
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
           number_column("progress", "The share of its work that was done"),
           seconds_column("gpu_time_s", "Time held, in seconds of whole GPUs"),
           id_column("failures", "How often a failure interrupted it"),
           id_column("preemptions", "How often it was preempted"),
           seconds_column("lost_s", "Time spent restarting, or on work that was lost"),
           number_column("goodput", "The share of the time since its start that went to work that was kept"),
           number_column("neighbour_slowdown", "Its time over its time alone; NaN if not known"),
           number_column("energy_j", "Of its share of the cluster's servers; 0 if their power is not known", "J"),
           number_column("cloud_bill", "What the cloud billed for it, in the scenario's currency")}};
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

void report_job(Metrics& metrics, const Job& job, const Outcome& outcome, const JobBill& bill) {
  metrics.add("kind", job.kind,
              "What it is. A job that started also has the keys of its kind, as of its last restart.");
  metrics.add("status", status_name(outcome.status),
              "`completed` with all its work done; `timed-out` at its `time_limit`, counted from its latest start; "
              "`failed`, if given up after too many [failures](models/failures.md); or where `simulation.until` found "
              "it: `running`, `waiting` or `not-submitted`.");
  metrics.add("progress", outcome.progress, "The share of its work that was done.", Unit::share, Better::more);
  metrics.add("submit_s", outcome.submit, "When it joined the queue.");
  metrics.add("start_s", outcome.start, "When it first started.");
  metrics.add("end_s", outcome.end, "When it ended.", Better::less);
  metrics.add("wait_s", outcome.wait(), "From submission to start.", Better::less, Compared{"Wait", "", "none"});
  metrics.add("gpus", outcome.gpus, "How many it asked for. A job that never held any lacks the next four keys.");
  if (job.workload && metrics.gives(outcome.figures.has_value())) job.workload->report(metrics, outcome);
  if (outcome.figures) metrics.extend(*outcome.figures);
  if (metrics.gives(outcome.gpus > 0 && outcome.start != Time::never())) {
    if (!metrics.has("goodput")) {
      metrics.add("goodput", outcome.goodput(),
                  "The share of the time from its first start to its end that went to work that was kept.", Unit::share,
                  Better::more);
    }
    metrics.add("neighbour_slowdown", outcome.neighbour_slowdown(),
                "Its time over that on the same GPUs with the network and storage to itself. Null for `fixed` jobs and "
                "services, and for a contending job with jitter.",
                Better::less);
    metrics.add("in_cloud", outcome.charges.cloud_jobs > 0,
                "Whether it [ran on rented GPUs](models/cost.md#bursting-to-the-cloud).");
    metrics.group("interruptions", "What stopped it, and what that cost.",
                  [&] { report_interruptions(metrics, outcome); });
  }
  metrics.add("energy_j", bill.energy,
              "Its GPUs' [share of their servers](models/cost.md#power) while it held them, without cooling.",
              Better::less);
  metrics.add("energy_per_token_j", bill.energy_per_token, "For each token that it learns from or generates.",
              Better::less);
  metrics.add("cost", bill.cost,
              "Its GPU-hours at the cost of owning, weighted by the price of its servers; or its bill from the cloud.",
              Better::less, Headline{99, "Cost of its work"});
  metrics.add("cost_per_million_tokens", bill.cost_per_million_tokens, "For a million of those tokens.", Better::less);
}

JobTable::JobTable(Trace& trace) : trace_(trace), table_(trace.table(jobs_schema(), TraceLevel::summary)) {}

void JobTable::add(std::int64_t id, std::int64_t parent, const Job& job, const Outcome& outcome) {
  if (!table_) return;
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
              outcome.wait().value_or(Seconds{not_known}).value,
              outcome.progress,
              outcome.charges.gpu_time.value,
              outcome.failures,
              outcome.preemptions,
              outcome.lost.value,
              outcome.goodput().value_or(not_known),
              outcome.neighbour_slowdown().value_or(not_known),
              outcome.charges.energy.value,
              outcome.charges.cloud_bill.value});
}

}  // namespace clustersim
