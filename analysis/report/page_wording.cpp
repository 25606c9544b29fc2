#include "analysis/report/page_wording.h"

#include <algorithm>

#include "analysis/results/summary.h"
#include "analysis/verdict/tables.h"
#include "analysis/verdict/verdict.h"
#include "workloads/operations/site/finance.h"

namespace clustersim {
namespace {

struct PageWording {
  std::string currency;

  std::string text(const Figures& figures, std::string_view path, const Metric& metric) const {
    if (!known(figures, path)) return shown(figures, path);
    if (!metric.headline.scale.empty()) return in_scale(number_at(figures, path), metric.headline.scale);
    return shown(figures, path) + (metric.unit == Unit::money ? ' ' + currency : "");
  }

  Figures words(const Figures& figures) const {
    Figures texts;
    for (const auto& [key, value, metric] : figures) {
      if (const auto* parts = std::get_if<Figures>(&value)) {
        texts.push_back({key, words(*parts)});
      } else if (const auto* rows = std::get_if<std::vector<Figures>>(&value)) {
        std::vector<Figures> list(rows->size());
        std::ranges::transform(*rows, list.begin(), [&](const Figures& row) { return words(row); });
        texts.push_back({key, std::move(list)});
      } else {
        texts.push_back(
            {key, std::holds_alternative<std::vector<std::string>>(value) ? value : text(figures, key, metric)});
      }
    }
    return texts;
  }

  // Those that are known. The parts of a statistic have the help of the whole.
  void add_headlines(std::vector<Figures>& rows, const Figures& figures, const std::string& prefix = "",
                     std::string_view outer_help = "") const {
    for (const auto& [key, value, metric] : figures) {
      const std::string_view help = metric.help.empty() ? outer_help : metric.help;
      if (const auto* parts = std::get_if<Figures>(&value)) add_headlines(rows, *parts, prefix + key + '.', help);
      const Headline& headline = metric.headline;
      if (headline.title.empty() || !known(figures, key)) continue;
      rows.push_back({figure("path", prefix + key),
                      figure("title", headline.title),
                      figure("help", help),
                      figure("place", headline.place),
                      figure("unless", headline.unless),
                      figure("better", static_cast<int>(metric.better)),
                      figure("scale", page_scale(metric, currency)),
                      {"value", value},
                      {"text", text(figures, key, metric)}});
    }
  }

  Figures of(const Figures& figures) const {
    std::vector<Figures> headlines;
    add_headlines(headlines, figures);
    for (Figures& row : headlines) row.push_back({"interval", shown_interval(figures, shown(row, "path"))});
    std::ranges::stable_sort(headlines, {}, [](const Figures& row) { return number_at(row, "place"); });
    return {{"words", words(figures)}, {"headlines", std::move(headlines)}};
  }
};

Figures verdict_on(const Figures& job, const Registry<JobKind>& kinds) {
  const JobBlock block = block_of(job, kinds);
  const WorkloadPtr blank = blank_workload(kinds, shown(job, "kind"));
  const KindTraits kind = blank ? blank->kind() : KindTraits{};
  Figures lines;
  for (const auto& [label, text] : block.lines) lines.push_back({label, text});
  std::vector<std::string> faults;
  for (const auto& [key, value, metric] : job) {
    if (!metric.fault.text.empty() && known(job, key) && is_true(job, key) == metric.fault.when)
      faults.emplace_back(metric.fault.text);
  }
  Figures work{{"kind", shown(job, "kind")}};
  for (const std::string_view key : kind.work_keys) {
    const Figure own = known(job, key) ? *find_figure(job, key) : Figure{};
    work.push_back({key_in_words(key, own.metric.unit), own.value});
  }
  return {{"action", block.action},
          {"faults", faults},
          {"success", block.success},
          {"lines", lines},
          {"work", work},
          {"ignores_hardware", kind.ignores_hardware},
          {"trust", trust_in_brief(job, block)}};
}

std::vector<Figures> page_tables(std::initializer_list<WordedTable> tables) {
  std::vector<Figures> all;
  for (const auto& [title, rows, align] : tables) {
    std::vector<Figures> cells(rows.size());
    std::ranges::transform(rows, cells.begin(), [](const auto& row) { return Figures{{"cells", row}}; });
    if (!rows.empty()) all.push_back({{"title", title}, {"align", align}, {"rows", std::move(cells)}});
  }
  return all;
}

}  // namespace

Figures with_wording(Figures summary, const Registry<JobKind>& kinds) {
  attach_summary_metrics(summary, kinds);
  const PageWording wording{shown(summary, "cost.currency")};
  Figures jobs = figures_under(summary, "jobs");
  for (Figure& named : jobs) {
    const auto& job = std::get<Figures>(named.value);
    named.value = joined(joined(job, wording.of(job)), {{"verdict", verdict_on(job, kinds)}});
  }
  std::erase_if(summary, [](const Figure& figure) { return figure.key == "jobs"; });
  return joined(joined(summary, wording.of(summary)), {{"jobs", jobs}});
}

Figures with_verdict_wording(const Figures& verdict) {
  std::vector<Figures> tiles;
  const auto add = [&](std::string title, std::string text) {
    if (!text.empty()) tiles.push_back({{"title", std::move(title)}, {"text", std::move(text)}});
  };
  if (known(verdict, "best")) {
    add("Price", filled(verdict, "{capital} {currency}"));
    add("Total over " + years_in_words(Seconds{number_at(verdict, "life_s")}),
        filled(verdict, "{total_cost} {currency}"));
    add("Renting everything", if_known(verdict, "{renting.total_cost} {currency}"));
    if (known(verdict, "runner_up")) add("Chance that it is best", chance_in_words(number_at(verdict, "probability")));
  }
  return joined(verdict, {{"tiles", tiles},
                          {"tables", page_tables({ranking_table(verdict), unranked_table(verdict)})},
                          {"finance", page_tables({cash_flow_table(verdict)})}});
}

std::vector<Figures> finance_tables(const Figures& summary) {
  const Figures& cost = figures_under(summary, "cost");
  return page_tables({bill_table(cost), cash_flow_table(cost)});
}

Figures page_scales() {
  Figures scales;
  for (const auto& [base, scale] : display_scales()) {
    std::vector<Figures> units;
    for (const auto& [from, size, name] : scale) units.push_back({{"from", from}, {"size", size}, {"name", name}});
    scales.push_back({std::string(base), std::move(units)});
  }
  return scales;
}

std::string page_scale(const Metric& metric, std::string_view currency) {
  if (metric.unit == Unit::money) return std::string(currency);
  return std::string(metric.headline.scale.empty() ? scale_of(metric.unit) : metric.headline.scale);
}

}  // namespace clustersim
