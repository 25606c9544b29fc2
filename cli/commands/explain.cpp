#include "analysis/studies/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>

#include "analysis/studies/upgrades.h"
#include "analysis/studies/what_if.h"
#include "cli/commands/study.h"

namespace clustersim {
namespace {

struct ExplainOptions : StudyOptions {
  std::vector<std::string> prices;
};

bool is_layout(const Figures& repair) { return shown(repair, "kind") == name_of(RepairKind::layout); }

std::string faster_in_words(double gain) {
  return gain < 1 ? percent(gain) + " faster" : fmt::format("{:.1f} times as fast", 1 + gain);
}

void say_repairs(StudyPage& page, const Figures& study, const std::string& whose) {
  const std::vector<Figures>& repairs = list_at(study, "repairs");
  if (repairs.empty()) return;
  const auto made = std::ranges::count_if(repairs, std::not_fn(is_layout));
  const Figures& first = repairs.front();
  page.say(made > 1 ? fmt::format("Before buying anything, make {} repairs. Together they make {} {}.", made, whose,
                                  faster_in_words(number_at(study, "repaired_gain")))
                    : fmt::format("Before buying anything: {}. That makes {} {}.", shown(first, "change"), whose,
                                  faster_in_words(number_at(first, "gain"))));
  if (repairs.size() == 1) return;
  std::vector<TextRow> table{{"Repair", "Gain", "Alone", "Change"}};
  for (const Figures& row : repairs) {
    table.push_back({shown(row, "kind"), signed_percent(number_at(row, "gain")),
                     known(row, "gain_alone") ? signed_percent(number_at(row, "gain_alone")) : "-",
                     shown(row, "change")});
  }
  page.sections.push_back({"", std::move(table), "lrrl"});
  page.say(
      "A repair's gain is with the others made, layouts aside. Alone, it may gain less: one fault can hide another.");
}

// The words that open the advice on hardware.
std::string state_of_system(const std::vector<Figures>& repairs) {
  const bool layouts = std::ranges::any_of(repairs, is_layout);
  if (std::ranges::all_of(repairs, is_layout)) return layouts ? "With the layout as written, the" : "The";
  return layouts ? "Once repaired, but with the layout as written, the" : "Once repaired, the";
}

StudyPage explain_page(const Figures& study) {
  StudyPage page{.records = list_at(study, "upgrades")};
  if (!is_ok(study)) {
    page.say("The bottleneck is memory_size: it does not run as it is, and does with twice the GPU memory.");
    page.say(shown(study, "reason"));
    page.records = {infeasible_row({{"resource", "memory_size"}}, shown(study, "reason"))};
    return page;
  }
  const Figures& top = page.records.front();
  std::string whose = figures_under(study, "baseline.jobs").size() > 1 ? "the jobs" : "the job";
  if (known(study, "job")) whose = filled(study, "'{job}'");
  say_repairs(page, study, whose);
  const std::vector<Figures>& repairs = list_at(study, "repairs");
  if (number_or_zero(top, "gain") >= least_gain) {
    page.say(state_of_system(repairs) + filled(top, " bottleneck is {resource}: with {change}, ") + whose +
             filled(top, " would be {gain} faster."));
  } else {
    page.say(fmt::format("There is no {}bottleneck: no doubling makes {} 1% faster.", repairs.empty() ? "" : "other ",
                         whose));
  }
  const std::string currency = if_known(study, " {baseline.cost.currency}");
  std::vector<TextRow> table{{"Resource", "Gain", "Cost" + currency, "Gain a million", "Value", "Upgrade"}};
  for (const Figures& row : page.records) {
    const bool valued = known(row, "value_rank");
    table.push_back({shown(row, "resource"), is_ok(row) ? signed_percent(number_at(row, "gain")) : "-",
                     shown(row, "cost"), valued ? signed_percent(number_at(row, "gain_per_cost") * 1e6) : "-",
                     valued ? '#' + shown(row, "value_rank") : "-",
                     shown(row, "change") + (is_ok(row) ? "" : ". It does not run: " + shown(row, "reason"))});
  }
  page.sections.push_back({"", std::move(table), "lrrrrl"});
  page.say(
      fmt::format("Value ranks the gain for the cost. Unless --price says otherwise, an upgrade costs as much again "
                  "as the parts that provide it. {}",
                  price_caveat));
  std::ranges::transform(repairs, std::inserter(page.records, page.records.begin()), [](const Figures& repair) {
    return joined(
        {{"resource", shown(repair, "kind")}, {"change", shown(repair, "change")}, {"status", "ok"}},
        {*find_figure(repair, "gain"), *find_figure(repair, "gain_alone"), *find_figure(repair, "job_gains")});
  });
  return page;
}

std::map<std::string, Money> upgrade_prices(const std::vector<std::string>& texts, const std::string& currency) {
  std::vector<std::string> resources;
  for (const Upgrade& upgrade : upgrades()) resources.emplace_back(upgrade.resource);
  std::map<std::string, Money> prices;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    const std::string resource = text.substr(0, equals);
    if (equals == std::string::npos) throw InputError("--price needs RESOURCE=AMOUNT, such as 'nic=50000 USD'.");
    if (std::ranges::count(resources, resource) == 0) {
      throw InputError(fmt::format("--price: no resource '{}'.{}", resource, suggest(resource, resources)));
    }
    prices[resource] = positive_option<Money>("--price", text.substr(equals + 1), currency);
  }
  return prices;
}

void run_explain(const ExplainOptions& options) {
  const LoadedScenario loaded = load_for_study(options);
  const std::map<std::string, Money> prices = upgrade_prices(options.prices, loaded.currency);
  const Figures study =
      run_at(*loaded.written, [&] { return explain(loaded.scenario, options.job, prices, progress_bar(options)); });
  print_study(options, study, explain_page);
}

}  // namespace

Command explain_command(const Caller& caller) {
  const auto options = options_for<ExplainOptions>(caller);
  return {"explain", "Name what to repair and the bottleneck, and rank upgrades by gain and by value",
          study_arguments(*options, "The job whose gain counts; by default all",
                          {{"--price", "What an upgrade costs, such as 'nic=50000 USD'. May be repeated",
                            &options->prices, "RESOURCE=AMOUNT"}}),
          [options] { run_explain(*options); }};
}

}  // namespace clustersim
