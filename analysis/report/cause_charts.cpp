// Whose traffic filled a link, what made requests slow, and what jobs waited for.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "analysis/report/charts.h"

namespace clustersim {
namespace {

// The keys with the greatest weights, the greatest first.
template <class Key>
std::vector<Key> heaviest(const std::map<Key, double>& weights, std::size_t most) {
  std::vector<Key> keys;
  keys.reserve(weights.size());
  for (const auto& [key, weight] : weights) keys.push_back(key);
  std::ranges::stable_sort(keys, std::greater(), [&](const Key& key) { return weights.at(key); });
  keys.resize(std::min(keys.size(), most));
  return keys;
}

class CauseCharts {
 public:
  CauseCharts(const StoredFile& trace, Seconds warm_up, std::size_t most_lines)
      : trace_(trace), warm_up_(warm_up.value), makespan_(trace.makespan().value), most_lines_(most_lines) {
    trace.each_row("jobs", [&](const DataRow& row) {
      const bool counts = row.integer("gpus") > 0 && row.real("submit_s") >= warm_up_;
      jobs_[row.integer("job")] = {&*texts_.insert(row.text("name")).first,
                                   &*texts_.insert(row.text("status")).first,
                                   row.real("submit_s"),
                                   row.real("start_s"),
                                   row.real("end_s"),
                                   counts};
    });
  }

  // Each tier's busiest link comes before any tier's second.
  ChartTable link_traffic() const {
    std::map<std::int64_t, BusyLink> links;
    std::map<std::string, std::map<std::int64_t, double>> busy_by_tier;
    trace_.each_row("series/link_traffic", [&](const DataRow& row) {
      BusyLink& link = links[row.integer("link")];
      link.name = row.text("from") + " → " + row.text("to");
      const double length = row.real("end_s") - row.real("start_s");
      link.uses.push_back({row.integer("job"), row.real("start_s"), row.real("load") * length});
      link.width = std::max(link.width, length);
      busy_by_tier[row.text("tier")][row.integer("link")] += link.uses.back().busy;
    });
    std::vector<std::tuple<std::size_t, double, std::string, std::int64_t>> order;
    for (const auto& [tier, busy] : busy_by_tier) {
      for (std::size_t rank = 0; const std::int64_t link : heaviest(busy, most_lines_))
        order.emplace_back(rank++, -busy.at(link), tier, link);
    }
    std::ranges::sort(order);
    order.resize(std::min(order.size(), most_lines_));
    ChartTable table("link_traffic", {"link", "tier", "job", "start_s", "end_s", "load"});
    for (const auto& [rank, busy, tier, link] : order) add_link(table, links.at(link), tier);
    return table;
  }

  ChartTable latency_parts() const {
    constexpr std::array parts{"overhead_s", "queue_s", "prefill_s", "kv_transfer_s", "preempted_s", "decode_s"};
    using Parts = std::array<float, parts.size()>;
    std::map<std::int64_t, std::vector<Parts>> by_job;
    trace_.each_row("requests", [&](const DataRow& row) {
      const std::int64_t id = row.integer("job");
      if (row.text("outcome") != "completed" || row.real("arrival_s") < warm_up_) return;
      if (by_job.size() == most_lines_ && !by_job.contains(id)) return;
      std::ranges::transform(parts, by_job[id].emplace_back().begin(),
                             [&](const char* part) { return static_cast<float>(row.real(part)); });
    });
    ChartTable table("latency_parts", {"job", "id", "one_in", "part", "mean_s"});
    for (auto& [id, requests] : by_job) {
      std::ranges::stable_sort(requests, std::greater(),
                               [](const Parts& own) { return std::reduce(own.begin(), own.end()); });
      for (const std::int64_t one_in : {1, 10, 100}) {
        const std::int64_t count = divided_up(std::ssize(requests), one_in);
        for (std::size_t part = 0; part < parts.size(); ++part) {
          double sum = 0;
          for (const Parts& own : std::span(requests).first(count)) sum += own[part];
          table.add({*job(id).name, id, one_in, parts[part], sum / static_cast<double>(count)});
        }
      }
    }
    return table;
  }

  ChartTable wait_reasons() const {
    constexpr std::array reasons{"no_free_gpus_s", "fragmentation_s", "quota_s", "reservation_s", "priority_s"};
    std::map<std::string, double> counts, totals;
    for (const auto& [id, own] : jobs_) counts[*own.name] += own.counts ? 1 : 0;
    std::map<std::pair<std::string, std::size_t>, double> means;
    trace_.each_row("waits", [&](const DataRow& row) {
      const TracedJob& own = job(row.integer("job"));
      for (std::size_t reason = 0; own.counts && reason < reasons.size(); ++reason) {
        const double share = row.real(reasons[reason]) / counts[*own.name];
        means[{*own.name, reason}] += share;
        totals[*own.name] += share;
      }
    });
    ChartTable table("wait_reasons", {"job", "names", "part", "mean_s"});
    for (const std::string& name : heaviest(totals, most_lines_)) {
      for (std::size_t reason = 0; reason < reasons.size(); ++reason)
        table.add({name, std::ssize(totals), reasons[reason], means[{name, reason}]});
    }
    return table;
  }

  // Of the jobs that were interrupted most often, timed from their submission. A job's later attempts may be left out.
  ChartTable attempts() const {
    constexpr std::int64_t most_attempts = 400;
    std::map<std::int64_t, double> stops;
    trace_.each_row("interruptions", [&](const DataRow& row) { ++stops[row.integer("job")]; });
    struct Next {
      std::int64_t attempt;
      double start;
    };
    std::map<std::int64_t, Next> shown;
    for (const std::int64_t id : heaviest(stops, most_lines_)) shown[id] = {0, job(id).start};
    ChartTable table("attempts", {"job", "id", "jobs", "attempt", "ending", "start_s", "end_s", "lost_s"});
    const auto add = [&](std::int64_t id, const Next& next, std::string_view ending, double end, double lost) {
      if (next.attempt >= most_attempts || !(end > next.start)) return;
      table.add({*job(id).name, id, std::ssize(stops), next.attempt, ending, next.start - job(id).submit,
                 end - job(id).submit, lost});
    };
    trace_.each_row("interruptions", [&](const DataRow& row) {
      const auto next = shown.find(row.integer("job"));
      if (next == shown.end()) return;
      add(next->first, next->second, row.text("cause"), row.real("start_s"), row.real("lost_s"));
      next->second = {next->second.attempt + 1, row.real("end_s")};
    });
    for (const auto& [id, next] : shown) add(id, next, *job(id).status, std::fmin(job(id).end, makespan_), not_known);
    return table;
  }

 private:
  static constexpr std::string_view others = "(others)";

  struct TracedJob {
    const std::string *name, *status;
    double submit, start, end;
    bool counts;  // in the queue's statistics
  };
  struct BusyLink {
    struct Use {
      std::int64_t job;
      double start, busy;  // `busy` is the load times the bin's length
    };

    std::string name;
    double width = 0;  // of a bin
    std::vector<Use> uses;
  };

  const TracedJob& job(std::int64_t id) const {
    const auto found = jobs_.find(id);
    if (found == jobs_.end()) trace_.refuse_as_damaged("a job is not in /jobs");
    return found->second;
  }

  // The name of each job's band: its own if they are few, and else its template's, or `others` for the small ones.
  std::map<std::int64_t, std::string> bands_of(const BusyLink& link) const {
    constexpr std::size_t most_bands = 12;
    std::map<std::int64_t, std::string> bands;
    std::map<std::string, double> busy;
    for (const BusyLink::Use& use : link.uses)
      busy[bands[use.job] = use.job < 0 ? others : *job(use.job).name] += use.busy;
    const std::vector<std::string> named = heaviest(busy, most_bands);
    for (auto& [id, name] : bands) {
      if (std::ranges::count(named, name) == 0) name = others;
      if (bands.size() <= most_bands && bands.size() > busy.size()) name += " (" + std::to_string(id) + ')';
    }
    return bands;
  }

  // With bins twice as wide.
  void add_link(ChartTable& table, const BusyLink& link, const std::string& tier) const {
    const std::map<std::int64_t, std::string> bands = bands_of(link);
    std::map<std::pair<std::int64_t, std::string_view>, double> busy;
    for (const BusyLink::Use& use : link.uses)
      busy[{std::llround(use.start / link.width) / 2, bands.at(use.job)}] += use.busy;
    for (const auto& [key, time] : busy) {
      const double start = 2 * link.width * static_cast<double>(key.first);
      const double end = std::min(makespan_, start + 2 * link.width);
      table.add({link.name, tier, key.second, start, end, time / (end - start)});
    }
  }

  const StoredFile& trace_;
  double warm_up_, makespan_;
  std::size_t most_lines_;
  std::set<std::string> texts_;
  std::map<std::int64_t, TracedJob> jobs_;
};

}  // namespace

std::vector<ChartTable> cause_charts(const StoredFile& trace, Seconds warm_up, std::size_t most_lines) {
  if (!trace.has("waits")) return {};
  const CauseCharts charts(trace, warm_up, most_lines);
  return {charts.link_traffic(), charts.latency_parts(), charts.wait_reasons(), charts.attempts()};
}

}  // namespace clustersim
