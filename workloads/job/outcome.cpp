#include "workloads/job/outcome.h"

#include <algorithm>
#include <array>

namespace clustersim {
namespace {

void report_interruptions(Metrics& metrics, const Outcome& outcome) {
  metrics.add("failures", outcome.failures, "How often a failure stopped it.", Better::less);
  metrics.add("preemptions", outcome.preemptions, "How often it was preempted.", Better::less);
  metrics.add("lost_s", outcome.lost, "The time spent restarting, or on work that was lost.", Better::less);
  metrics.add("requeued_s", outcome.requeued(), "The time without GPUs since its first start.", Better::less);
  metrics.add("mtbf_s", outcome.mtbf, "The mean time between failures of its hardware.", Better::more);
}

}  // namespace

const char* name_of(JobStatus status) {
  constexpr std::array names = {"not-submitted", "waiting", "running", "completed", "timed-out", "failed"};
  return names[static_cast<std::size_t>(status)];
}

void GpuTypes::add(const GpuType& type) {
  if (std::ranges::find(all, type) == all.end()) all.push_back(type);
}

std::vector<std::string> GpuTypes::names() const {
  std::vector<std::string> names;
  for (const GpuType& type : all) {
    if (std::ranges::find(names, type.name) == names.end()) names.push_back(type.name);
  }
  return names;
}

std::optional<Seconds> Outcome::wait() const {
  if (submit == Time::never()) return std::nullopt;
  return start == Time::never() ? response : (start - submit).seconds();
}

Seconds Outcome::completion() const {
  return end == Time::never() && demand > worked() ? response + (demand.value_or(Seconds{}) - worked()) : response;
}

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
  metrics.add("status", name_of(outcome.status),
              "`completed` with all its work done; `timed-out` at its `time_limit`, counted from its latest start; "
              "`failed`, if given up after too many [failures](models/failures.md); or where `simulation.until` found "
              "it: `running`, `waiting` or `not-submitted`.");
  metrics.add("progress", outcome.progress, "The share of its work that was done.", Unit::share, Better::more);
  metrics.add("submit_s", outcome.submit, "When it joined the queue.");
  metrics.add("start_s", outcome.start, "When it first started.");
  metrics.add("end_s", outcome.end, "When it ended.", Better::less);
  metrics.add("wait_s", outcome.wait(), "From submission to start, or to the end of a run in which it never started.",
              Better::less, Compared{"Wait", "", "none"});
  metrics.add("gpus", outcome.gpus, "How many it asked for. A job that never held any lacks the next five keys.");
  if (job.workload && metrics.gives(outcome.figures.has_value())) job.workload->report(metrics, outcome);
  if (outcome.figures) metrics.extend(*outcome.figures);
  if (metrics.gives(outcome.gpus > 0 && outcome.start != Time::never())) {
    if (!metrics.has("gpu_types")) {
      metrics.add("gpu_types", outcome.gpu_types.names(),
                  "A list of the GPUs that it held, such as `h100-sxm`, the MIG instance `h100-sxm 1g.10gb` or the "
                  "time slice `h100-sxm 1/4`.");
    }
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
              "[Its own GPU time](models/cost.md#what-a-job-costs) at the cost of owning, or its bill from the cloud.",
              Better::less, Headline{99, "Cost of its work"});
  metrics.add("cost_per_million_tokens", bill.cost_per_million_tokens, "For a million of those tokens.", Better::less);
}

}  // namespace clustersim
