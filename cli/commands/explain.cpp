#include "analysis/studies/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/studies/upgrades.h"
#include "cli/commands/study.h"

namespace clustersim {
namespace {

struct ExplainOptions : StudyOptions {
  std::vector<std::string> prices;
};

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
  page.say(known(study, "bottleneck") ? filled(top, "The bottleneck is {resource}: with {change}, ") + whose +
                                            filled(top, " would be {gain} faster.")
                                      : fmt::format("There is no bottleneck: no doubling makes {} 1% faster.", whose));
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
      run_at(*loaded.written, [&] { return explain(loaded.scenario, options.job, prices, progress_bar()); });
  print_study(options, study, explain_page);
}

}  // namespace

Command explain_command() {
  const auto options = std::make_shared<ExplainOptions>();
  return {"explain", "Name the bottleneck, and rank upgrades by gain and by value",
          study_arguments(*options, "The job whose gain counts; by default all",
                          {{"--price", "What an upgrade costs, such as 'nic=50000 USD'. May be repeated",
                            &options->prices, "RESOURCE=AMOUNT"}}),
          [options] { run_explain(*options); }};
}

}  // namespace clustersim
