#include <algorithm>
#include <span>

#include "analysis/report/charts.h"
#include "sim/results/wording.h"

namespace clustersim {
namespace {

std::string trouble_of(const Figures& job) {
  std::vector<std::string> troubles = texts_at(job, "verdict.faults");
  if (shown(job, "status") != "completed") troubles.push_back(shown(job, "status"));
  if (number_or_zero(job, "timed_out") > 0) troubles.push_back(filled(job, "{timed_out:job} timed out"));
  return listed(troubles);
}

}  // namespace

ChartTable set_aside_jobs(Figures& worded_summary, std::size_t most_whole, std::size_t most_rows) {
  ChartTable table("further_jobs", {"name", "kind", "trouble", "result", "gpus", "wait", "end"});
  auto& jobs = std::get<Figures>(find_figure(worded_summary, "jobs")->value);
  if (jobs.size() <= most_whole) return table;
  const auto further = std::span(jobs).subspan(most_whole);
  std::ranges::stable_partition(further,
                                [](const Figure& job) { return !trouble_of(std::get<Figures>(job.value)).empty(); });
  for (const auto& [name, value, metric] : further.first(std::min(further.size(), most_rows))) {
    const auto& job = std::get<Figures>(value);
    const std::vector<Figures>& headlines = list_at(job, "headlines");
    table.add({name, shown(job, "kind"), trouble_of(job),
               headlines.empty() ? "" : filled(headlines.front(), "{title}: {text}"), shown(job, "words.gpus"),
               shown(job, "words.wait_s"), shown(job, "words.end_s")});
  }
  jobs.resize(most_whole);
  return table;
}

}  // namespace clustersim
