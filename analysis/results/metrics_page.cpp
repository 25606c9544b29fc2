#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/results/summary.h"

namespace clustersim {
namespace {

constexpr std::string_view metrics_introduction = R"(# Metrics

Every key of the summary that `clustersim run --json` prints. `clustersim schema --metrics` writes this page from their
declarations. The terminal, the report and a sweep's columns show the same figures, and
[studies](commands.md#studies) define the keys that they add.

Numbers are in base units, and shares run from 0 to 1. What is not known, or never came, is `null`. `NAME` stands for any
name. A statistic has `mean`, `p50`, `p90`, `p99` and `max`. Percentiles are nearest-rank, exact up to 100,000 samples
and within 0.05% beyond.

`simulation.warm_up` leaves the first stretch of time out of GPU time, the queue and the rates behind costs, with the
jobs submitted in it. Requests that come in it count in a service's totals and throughput, but not in its latencies,
attainment or goodput. The trace, link loads, energy and the cloud's bill cover the whole run.
)";

std::string unit_cell(Unit unit, bool statistic) {
  std::string name(symbol_of(unit));
  if (name == "1") name = unit == Unit::share ? "share" : "";
  return listed({unit == Unit::money ? "money" : name, statistic ? "statistic" : ""});
}

class MetricsPage {
 public:
  void add_section(const std::string& title, const Figures& figures) {
    text += fmt::format("\n## {}\n\n| Key | Unit | Better | Meaning |\n|---|---|---|---|\n", title);
    add_rows(figures, "", title);
  }

  std::string text{metrics_introduction};

 private:
  // A group that shares many figures with an earlier one has a single row for those.
  void add_rows(Figures figures, const std::string& prefix, const std::string& place) {
    constexpr int most_repeated = 4;
    const auto is_repeated = [&](const Figure& figure) { return places_.contains({figure.key, figure.metric.help}); };
    if (std::ranges::count_if(figures, is_repeated) > most_repeated) {
      const Figure& first = *std::ranges::find_if(figures, is_repeated);
      const Figure& last = *std::ranges::find_if(std::views::reverse(figures), is_repeated);
      text += fmt::format("| `{}{}` to `{}` | | | As in {}. |\n", prefix, first.key, last.key,
                          places_[{first.key, first.metric.help}]);
      std::erase_if(figures, is_repeated);
    }
    for (const auto& [key, value, metric] : figures) {
      places_.try_emplace({key, metric.help}, place);
      const auto* rows = std::get_if<std::vector<Figures>>(&value);
      const Figures* parts = rows != nullptr ? rows->data() : std::get_if<Figures>(&value);
      const bool statistic = parts != nullptr && find_figure(*parts, "p99") != nullptr;
      const std::string path = prefix + key + (rows != nullptr ? "[]" : "");
      if (key != Metrics::any_name) {
        const char* better = std::array{"less", "", "more"}[static_cast<int>(metric.better) + 1];
        text += fmt::format("| `{}` | {} | {} | {} |\n", path, unit_cell(metric.unit, statistic), better, metric.help);
      }
      if (parts != nullptr && !statistic) add_rows(*parts, path + '.', '`' + path + '`');
    }
  }

  std::map<std::pair<std::string, std::string_view>, std::string> places_;  // where a key first had this help
};

}  // namespace

std::string metrics_page(const Registry<JobKind>& kinds) {
  MetricsPage page;
  const Figures summary = listed_summary();
  Figures top = summary;
  for (Figure& figure : top) figure.value = {};
  page.add_section("The run", top);
  for (const Figure& group : summary) {
    if (const Figures& parts = figures_under(summary, group.key); !parts.empty())
      page.add_section('`' + group.key + '`', parts);
  }
  page.add_section("Every job", listed_job());
  for (const auto& [name, kind] : kinds) {
    Metrics own(true);
    kind.make()->report(own, {});
    page.add_section(fmt::format("`{}` jobs", name), own.take());
    const Figures job = listed_job(kind.make());
    const auto key_of = [](const Figure& figure) { return '`' + figure.key + '`'; };
    if (const Figures& bounded = figures_under(job, "interval.low"); !bounded.empty())
      page.text += fmt::format("\nIts `interval` has {}.\n", listed(bounded, key_of));
  }
  return page.text;
}

}  // namespace clustersim
