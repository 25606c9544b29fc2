#include "cli/summary/cost.h"

#include <fmt/core.h>

#include "cli/terminal/text.h"
#include "workloads/operations/site/spec.h"

namespace clustersim {
namespace {

// The pattern with the figure in place of its {}, or nothing when the figure is not known.
std::string phrase_of(const Figures& figures, std::string_view path, std::string_view pattern) {
  return known(figures, path) ? fmt::format(fmt::runtime(pattern), shown(figures, path)) : "";
}

std::string money_phrase(const Figures& figures, std::string_view path, const Figures& cost, std::string_view rest) {
  return known(figures, path) ? fmt::format("{} {}{}", shown(figures, path), shown(cost, "currency"), rest) : "";
}

std::string site_group_in_words(const Figures& group, const Figures& site) {
  if (!known(group, "server_peak_power_w")) return "";
  const bool slowed = number_at(group, "gpu_clock") < 1;
  return listed(
      {fmt::format("{} to {} a server", shown(group, "server_idle_power_w"), shown(group, "server_peak_power_w")),
       slowed ? fmt::format("GPUs held to {} and {} of their clock", shown(group, "gpu_peak_power_w"),
                            shown_percent(group, "gpu_clock"))
              : "",
       fmt::format("{} x {} supplies", shown(group, "supplies"), shown(group, "supply_rating_w")),
       fmt::format("{} to a rack at {} and {} A ({} V, {}-phase)", shown(group, "servers_per_rack"),
                   shown(group, "rack_power_w"), shown(group, "rack_amps"), shown(site, "volts"),
                   shown(site, "phases"))});
}

std::string life_in_words(const Figures& cost) {
  const std::string years = human(Seconds{number_at(cost, "life_s")} / one_year);
  return years + (years == "1" ? " year" : " years");
}

std::string break_even_in_words(const Figures& cost) {
  if (!known(cost, "rent_total") || !known(cost, "total")) return "";
  std::string when = "never pays at this use";
  if (known(cost, "break_even_s")) {
    const Seconds time{number_at(cost, "break_even_s")};
    when = fmt::format("pays after {} months{}", human(12 * (time / one_year)),
                       time.value > number_at(cost, "life_s") ? " (beyond its life)" : "");
  }
  const bool reachable = known(cost, "break_even_utilization") && number_at(cost, "break_even_utilization") <= 1;
  return fmt::format(
      "owning {}; over {} it {}", when, life_in_words(cost),
      reachable ? fmt::format("needs {} use", shown_percent(cost, "break_even_utilization")) : "costs more at any use");
}

}  // namespace

std::vector<JobBlock::Line> power_lines(const Figures& summary) {
  const Figures& cluster = figures_under(summary, "cluster");
  const Figures& site = figures_under(summary, "site");
  if (site.empty()) return {};
  if (!known(cluster, "energy_j")) return {{"Draw", "not known: give each GPU a 'power_limit'"}};
  const bool networked = number_or_zero(cluster, "network_power_w") > 0;
  std::vector<JobBlock::Line> lines{
      {"Draw", listed({phrase_of(cluster, "mean_power_w", "mean {}"), phrase_of(cluster, "idle_power_w", "idle {}"),
                       phrase_of(cluster, "peak_power_w", "peak {}"),
                       networked ? phrase_of(cluster, "network_power_w", "of which the network {}") : ""})},
      {"Energy", fmt::format("{}, of which {} outside jobs; {} with cooling", shown(cluster, "energy_j"),
                             shown(cluster, "idle_energy_j"), shown(site, "energy_j"))},
      {"Site", fmt::format("{}, {} cooling at PUE {}, up to {} at the meter", shown_count(site, "racks", "rack"),
                           shown(site, "cooling"), shown(site, "pue"), shown(site, "peak_power_w"))}};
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
    return known(cost, key) ? fmt::format("{}: {}", money(key, rest), shown_parts(cost, parts)) : "";
  };
  const std::string life = " over " + life_in_words(cost);
  const std::string use = known(cost, "total") ? fmt::format(" at {} use", shown_percent(cost, "utilization")) : "";
  const Figures& cloud = figures_under(summary, "cloud");
  return {{"Capital", with_parts("capital", "", "capital_parts")},
          {"Running", with_parts("running_per_year", " a year", "running_parts")},
          {cloud.empty() ? "Owning" : "Hybrid",
           listed({money("total", life + use), money("per_gpu_hour", " a used GPU-hour")})},
          {"Renting", listed({money("rent_total", life), money("rent_per_gpu_hour", " a GPU-hour")})},
          {"Break-even", break_even_in_words(cost)},
          {"Bursts", cloud.empty()
                         ? ""
                         : fmt::format("{} in the cloud for {} GPU-hours, billed {}", shown_count(cloud, "jobs", "job"),
                                       human(Seconds{number_at(cloud, "gpu_time_s")} / one_hour),
                                       money_phrase(cloud, "bill", cost, ""))},
          {"Needs", shown(cost, "unpriced")},
          {"Prices", phrase_of(cost, "prices_as_of", "built-in ones are estimates from {}; put in your own quotes")}};
}

std::vector<JobBlock::Line> job_cost_lines(const Figures& job, const Figures& summary) {
  const Figures& cost = figures_under(summary, "cost");
  std::vector<JobBlock::Line> lines;
  if (number_or_zero(job, "energy_j") > 0) {
    lines.push_back({"Energy", listed({shown(job, "energy_j"), phrase_of(job, "energy_per_token_j", "{} a token")})});
  }
  if (number_or_zero(job, "cost") > 0) {
    lines.push_back({"Cost", listed({money_phrase(job, "cost", cost, ""),
                                     money_phrase(job, "cost_per_million_tokens", cost, " a million tokens"),
                                     shown(job, "in_cloud") == "yes" ? "in the cloud" : ""})});
  }
  return lines;
}

}  // namespace clustersim
