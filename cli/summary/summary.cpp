#include "cli/summary/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "cli/summary/sections.h"
#include "cli/terminal/text.h"

namespace clustersim {

namespace {

constexpr std::size_t most_job_blocks = 8;
constexpr std::size_t most_job_rows = 40;
constexpr int widest_name = 24;

std::string titled_section(const std::string& title, const std::vector<JobBlock::Line>& lines = {}) {
  constexpr std::size_t label_width = 12;  // so that sections line up with each other
  std::vector<TextRow> rows;
  for (auto [label, text] : lines) {
    label.resize(std::max(label.size(), label_width), ' ');
    if (!text.empty()) rows.push_back({label, text});
  }
  return text_table({{title}}) + text_table(rows, "ll", 2);
}

std::string summary_headline(const Figures& summary) {
  const Figures& jobs = figures_under(summary, "jobs");
  std::map<std::string, int> unfinished;
  for (const Figure& job : jobs) ++unfinished[shown(std::get<Figures>(job.value), "status")];
  unfinished.erase("completed");
  const auto in_words = [](const auto& with_status) { return whole(with_status.second) + ' ' + with_status.first; };
  const std::string counts = listed(unfinished, in_words);

  const std::string name = shown(summary, "name");
  return titled_section(fmt::format("{}{}{} {}", name.empty() ? "" : name + ": ", counted(std::ssize(jobs), "job"),
                                    counts.empty() ? "" : " (" + counts + ")",
                                    filled(summary, "on {cluster.gpus:GPU}, {makespan_s} of simulated time")));
}

std::string oversubscription_in_words(const Figures& cluster) {
  const double ratio = number_or_zero(cluster, "oversubscription");
  if (ratio <= 1) return "";
  const bool idle = shown(cluster, "uplinks_used") == "no";
  return fmt::format("{}:1 oversubscribed{}", human(ratio), idle ? ", but no traffic reached the uplinks" : "");
}

std::string cluster_section(const Figures& cluster) {
  std::vector<std::string> groups;
  std::vector<std::string> uses;
  for (const auto& [name, value, metric] : figures_under(cluster, "node_groups")) {
    const auto& group = std::get<Figures>(value);
    const std::string server = if_known(group, "{server}");
    const std::string gpu = if_known(group, "{gpu}");
    groups.push_back(fmt::format("{} x {}{}", shown(group, "count"), server.empty() ? name : server,
                                 gpu.empty() ? "" : " (" + gpu + ")") +
                     if_known(group, " at speed {speed}"));
    uses.push_back(known(group, "allocation") ? name + filled(group, " {allocation} held") : "");
  }
  return titled_section("Cluster",
                        {{"Nodes", listed(groups)},
                         {"GPU time", filled(cluster, "{allocation} held by jobs, {compute_utilization} computing")},
                         {"By group", uses.size() > 1 ? listed(uses) : ""},
                         {"Account", gpu_time_in_words(cluster)},
                         {"Failures", failures_in_words(cluster)},
                         {"Fabric", oversubscription_in_words(cluster)}});
}

// From the job's start to its end, or to the end of the simulation.
std::string time_running(const Figures& job, Seconds makespan) {
  if (!known(job, "start_s")) return "-";
  const Seconds end = known(job, "end_s") ? Seconds{number_at(job, "end_s")} : makespan;
  return human(end - Seconds{number_at(job, "start_s")});
}

std::string job_outcome(const Figures& job, Seconds makespan) {
  const std::string status = shown(job, "status");
  if (status == "not-submitted") return "not yet submitted";
  if (status == "waiting") return "still waiting in the queue";
  if (!known(job, "start_s")) return shown(job, "status");
  const std::string time = time_running(job, makespan);
  if (status == "completed") return "completed in " + time;
  return fmt::format("{} after {}, {} done", status == "running" ? "still running" : status, time,
                     shown(job, "progress"));
}

std::string job_section(const Figure& named, Seconds makespan, const Figures& summary) {
  const auto& job = std::get<Figures>(named.value);
  const std::string title = listed({named.key + filled(job, ": {kind}") + if_any(job, " on {gpus:GPU}"),
                                    if_any(job, "waited {wait_s}"), job_outcome(job, makespan)});
  std::vector<JobBlock::Line> lines = block_of(job).lines;
  lines.insert(lines.begin(), {"GPU", listed(texts_at(job, "gpu_types"))});
  std::ranges::move(interruption_lines(job), std::back_inserter(lines));
  std::ranges::move(job_cost_lines(job, summary), std::back_inserter(lines));
  return titled_section(title, lines);
}

std::string job_table(std::span<const Figure> jobs, Seconds makespan) {
  std::vector<TextRow> rows{{"Job", "Kind", "GPUs", "Type", "Status", "Wait", "Run", ""}};
  const std::size_t count = std::min(jobs.size(), most_job_rows);
  std::set<std::string> types;
  for (const auto& [name, value, metric] : jobs.first(count)) {
    const auto& job = std::get<Figures>(value);
    const std::string type = listed(texts_at(job, "gpu_types"));
    if (!type.empty()) types.insert(type);
    const JobBlock block = block_of(job);
    rows.push_back({shortened(name, 16), shortened(shown(job, "kind"), 10), shown(job, "gpus"),
                    shortened(type, widest_name), shown(job, "status"), shown(job, "wait_s"),
                    time_running(job, makespan), listed({block.gist, trust_in_brief(job, block)})});
  }
  // One type is named once, which leaves the rows their room.
  if (types.size() <= 1) std::ranges::for_each(rows, [](TextRow& row) { row.erase(row.begin() + 3); });
  std::string table = text_table(rows, types.size() > 1 ? "llrllrrl" : "llrlrrl");
  if (types.size() == 1) table += text_table({{"All on " + *types.begin()}});
  if (std::ranges::any_of(jobs, [](const Figure& job) { return known(std::get<Figures>(job.value), "interval"); }))
    table += "The percentages at the end are the 80% interval of a step, a token or an operation.\n";
  if (count < jobs.size()) table += fmt::format("... and {} more, which --json lists\n", jobs.size() - count);
  return table;
}

std::string busiest_link_table(const std::vector<Figures>& links) {
  std::vector<TextRow> rows{{"From", "To", "Tier", "Alike", "Carried", "Mean", "Peak"}};
  for (const Figures& link : links) {
    rows.push_back({shortened(shown(link, "from"), widest_name), shortened(shown(link, "to"), widest_name),
                    shown(link, "tier"), shown(link, "links"), shown(link, "bytes"), shown(link, "mean_load"),
                    shown(link, "peak_load")});
  }
  return "Busiest links, by load\n" + text_table(rows, "lllrrrr", 2);
}

}  // namespace

std::string summary_text(const Figures& summary) {
  std::string text = summary_headline(summary) + '\n' + cluster_section(figures_under(summary, "cluster"));
  const Figures& queue = figures_under(summary, "cluster.queue");
  if (const auto lines = queue_lines(queue); !lines.empty())
    text += '\n' + titled_section("Queue", lines) + queue_table(queue);

  const Seconds makespan{number_or_zero(summary, "makespan_s")};
  const Figures& jobs = figures_under(summary, "jobs");
  if (jobs.size() > most_job_blocks) {
    text += '\n' + job_table(jobs, makespan);
  } else {
    for (const Figure& job : jobs) text += '\n' + job_section(job, makespan, summary);
  }

  const std::vector<Figures>& links = list_at(summary, "cluster.busiest_links");
  if (!links.empty()) text += '\n' + busiest_link_table(links);
  if (const auto lines = power_lines(summary); !lines.empty()) text += '\n' + titled_section("Power", lines);
  if (const auto lines = cost_lines(summary); !lines.empty()) text += '\n' + titled_section("Cost", lines);
  return text;
}

StoredSummary stored_summary(const StoredFile& trace) {
  return trace.with_summary([](Figures summary) {
    attach_summary_metrics(summary, builtin_job_kinds());
    return StoredSummary{summary_text(summary), std::get<std::vector<std::string>>(figure_at(summary, "warnings"))};
  });
}

}  // namespace clustersim
