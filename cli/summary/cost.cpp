#include <fmt/core.h>

#include "cli/summary/sections.h"
#include "cli/terminal/text.h"
#include "workloads/operations/site/finance.h"

namespace clustersim {
namespace {

// "12 USD a year", or nothing when the figure is not known.
std::string money_phrase(const Figures& figures, std::string_view path, const Figures& cost, std::string_view rest) {
  return known(figures, path) ? fmt::format("{} {}{}", shown(figures, path), shown(cost, "currency"), rest) : "";
}

std::string site_group_in_words(const Figures& group, const Figures& site) {
  if (!known(group, "server_peak_power_w")) return "";
  const bool slowed = number_at(group, "gpu_clock") < 1;
  return listed({filled(group, "{server_idle_power_w} to {server_peak_power_w} a server"),
                 slowed ? filled(group, "GPUs held to {gpu_peak_power_w} and {gpu_clock} of their clock") : "",
                 filled(group, "{supplies} x {supply_rating_w} supplies"),
                 filled(group, "{servers_per_rack} to a rack at {rack_power_w} and {rack_amps} A ") +
                     filled(site, "({volts} V, {phases}-phase)")});
}

std::string life_in_words(const Figures& cost) { return years_in_words(Seconds{number_at(cost, "life_s")}); }

std::string break_even_in_words(const Figures& cost) {
  if (!known(cost, "rent_total") || !known(cost, "total")) return "";
  if (number_or_zero(cost, "capital") == 0 && known(cost, "break_even_utilization")) {
    return filled(cost, "nothing is bought; running it beats renting above {break_even_utilization} use");
  }
  std::string when = "never pays at this use";
  if (known(cost, "break_even_s")) {
    const Seconds time{number_at(cost, "break_even_s")};
    when = fmt::format("pays after {} months{}", human(12 * (time / one_year)),
                       time.value > number_at(cost, "life_s") ? " (beyond its life)" : "");
  }
  const bool reachable = known(cost, "break_even_utilization") && number_at(cost, "break_even_utilization") <= 1;
  return fmt::format("{} {}; over {} it {}", number_or_zero(cost, "owned_gpus") > 0 ? "the purchase" : "owning", when,
                     life_in_words(cost),
                     reachable ? filled(cost, "needs {break_even_utilization} use") : "costs more at any use");
}

std::string run_cost_in_words(const Figures& cost) {
  if (!known(cost, "idle")) return "";
  const std::string run = money_phrase(cost, "run", cost, "");
  if (number_at(cost, "idle") == 0) return run + ", all of it charged to jobs";
  if (number_at(cost, "idle") > 0) return run + ", of which " + money_phrase(cost, "idle", cost, " for idle GPUs");
  return run + filled(cost, "; its jobs are charged more, at prices set for {charged_utilization} use");
}

}  // namespace

std::vector<JobBlock::Line> power_lines(const Figures& summary) {
  const Figures& cluster = figures_under(summary, "cluster");
  const Figures& site = figures_under(summary, "site");
  if (site.empty()) return {};
  if (!known(cluster, "energy_j")) return {{"Draw", "not known: give each GPU a 'power_limit'"}};
  std::vector<JobBlock::Line> lines{
      {"Draw",
       listed({if_known(cluster, "mean {mean_power_w}"), if_known(cluster, "idle {idle_power_w}"),
               if_known(cluster, "peak {peak_power_w}"), if_any(cluster, "of which the network {network_power_w}")})},
      {"Energy", filled(cluster, "{energy_j}, of which {idle_energy_j} outside jobs; ") +
                     filled(site, "{energy_j} with cooling")},
      {"Site", filled(site, "{racks:rack}, {cooling} cooling at PUE {pue}, up to {peak_power_w} at the meter")}};
  for (const auto& [name, group, metric] : figures_under(site, "groups")) {
    lines.push_back({shortened(name, 12), site_group_in_words(std::get<Figures>(group), site)});
  }
  return lines;
}

std::vector<JobBlock::Line> cost_lines(const Figures& summary) {
  const Figures& cost = figures_under(summary, "cost");
  if (cost.empty()) return {};
  const auto money = [&](std::string_view key, std::string_view rest) { return money_phrase(cost, key, cost, rest); };
  const auto with_parts = [&](std::string_view key, std::string_view rest, std::string_view parts) {
    return money(key, rest) + (number_or_zero(cost, key) > 0 ? ": " + shown_parts(cost, parts) : "");
  };
  const std::string life = " over " + life_in_words(cost);
  const Figures& cloud = figures_under(summary, "cloud");
  return {
      {"Capital", with_parts("capital", "", "capital_parts")},
      {"Owned", if_any(cost, "{owned_gpus:GPU}, there already: no purchase, but power and upkeep")},
      {"Running", with_parts("running_per_year", " a year", "running_parts")},
      {cloud.empty() ? "Owning" : "Hybrid", listed({money("total", life + filled(cost, " at {utilization} use")),
                                                    money("per_gpu_hour", " a used GPU-hour")})},
      {"Resale", number_or_zero(cost, "resale") > 0 ? money("resale", " at the end, taken off the total") : ""},
      {"Discounted", number_or_zero(cost, "discount_rate") > 0
                         ? listed({money("present_value", filled(cost, " at {discount_rate} a year")),
                                   money("rent_present_value", " to rent")})
                         : ""},
      {"This run", run_cost_in_words(cost)},
      {"Renting", listed({money("rent_total", life), money("rent_per_gpu_hour", " a GPU-hour")})},
      {"Break-even", break_even_in_words(cost)},
      {"Bursts", cloud.empty() ? ""
                               : fmt::format("{} in the cloud for {} GPU-hours, billed {}", filled(cloud, "{jobs:job}"),
                                             human(Seconds{number_at(cloud, "gpu_time_s")} / one_hour),
                                             money_phrase(cloud, "bill", cost, ""))},
      {"Needs", shown(cost, "unpriced")},
      {"Prices", if_known(cost, "built-in ones are estimates from {prices_as_of}; put in your own quotes")}};
}

std::vector<JobBlock::Line> job_cost_lines(const Figures& job, const Figures& summary) {
  const Figures& cost = figures_under(summary, "cost");
  std::vector<JobBlock::Line> lines;
  if (number_or_zero(job, "energy_j") > 0) {
    lines.push_back({"Energy", shown(job, "energy_j") + if_known(job, ", {energy_per_token_j} a token")});
  }
  if (number_or_zero(job, "cost") > 0) {
    lines.push_back(
        {"Cost",
         listed({money_phrase(job, "cost", cost, ""),
                 money_phrase(job, "cost_per_million_tokens", cost, " a million tokens"),
                 is_true(job, "in_cloud") ? "in the cloud" : if_known(cost, "priced for {charged_utilization} use")})});
  }
  return lines;
}

}  // namespace clustersim
