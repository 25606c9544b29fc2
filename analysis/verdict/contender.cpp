#include "analysis/verdict/contender.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "scenarios/language/catalog.h"
#include "workloads/operations/site/finance.h"

namespace clustersim {
namespace {

std::string lowest_grade(const Figures& summary) {
  for (const char* grade : {"unmeasured", "extrapolated", "measured"}) {
    const auto has_it = [&](const Figure& job) {
      return shown(std::get<Figures>(job.value), "evidence.grade") == grade;
    };
    if (std::ranges::any_of(figures_under(summary, "jobs"), has_it)) return grade;
  }
  return "";
}

std::string missed_target(const JobStanding& job, const DesignLimits& limits, Seconds life) {
  if (!job.failing.empty()) return job.failing;
  if (limits.wait && !job.wait) return fmt::format("'{}' is still waiting when the run ends", job.name);
  if (limits.wait && job.wait > limits.wait) return fmt::format("'{}' waits for {}", job.name, human(*job.wait));
  const Seconds time = job.time_to_finish.value_or(Seconds{});
  if (time > life) return fmt::format("'{}' takes {}, which is more than the cluster's life", job.name, human(time));
  return time > limits.training_time.value_or(life) ? fmt::format("'{}' takes {}", job.name, human(time)) : "";
}

// A run ends, and so works off any backlog. The cluster's users do not stop coming.
std::string overload(const Contender& design) {
  double gpus = 0;
  bool waited = false;
  for (const JobStanding& job : design.standing.jobs) {
    gpus += job.gpus_offered;
    waited = waited || (job.gpus_offered > 0 && job.wait > Seconds{});
  }
  if (!waited || gpus <= design.gpus) return "";
  return fmt::format("its services and queues ask for {} GPUs on average, and it has {}", human(gpus),
                     human(design.gpus));
}

// What keeps their totals from buying the same, or nothing.
std::string difference_between(const Contender& a, const Contender& b) {
  const auto same = [](const JobStanding& x, const JobStanding& y) { return x.name == y.name && x.work == y.work; };
  if (a.currency != b.currency) return "currency";
  if (a.life != b.life) return "life (site.life)";
  if (a.standing.utilization != b.standing.utilization) return "utilization (site.utilization)";
  if (a.discount_rate != b.discount_rate) return "discount rate (site.discount_rate)";
  return std::ranges::is_permutation(a.standing.jobs, b.standing.jobs, same) ? "" : "work";
}

}  // namespace

void Contender::set_utilization(double use) {
  if (utilization <= 0) return;
  const double more = use / utilization - 1;
  const double discount = present_value(terms(), {}, Money{1} / life, {}).value;  // of any cost that is spread evenly
  total += cost.use * more / discount;
  cost.use += cost.use * more;
  rent_present_value += (rent_present_value - cost.cloud) * more;
  rent_total = rent_present_value / discount;
  utilization = use;
}

std::vector<std::string> design_labels(std::span<const NamedFile> designs) {
  std::vector<std::string> labels;
  const auto is_distinct = [&](const std::string& label) {
    return !label.empty() && std::ranges::count(labels, label) == 1;
  };
  for (std::size_t choice = 0; choice < 4 && (choice == 0 || !std::ranges::all_of(labels, is_distinct)); ++choice) {
    labels.clear();
    for (const auto& [name, path] : designs) {
      const std::string stem = std::filesystem::path(path).stem();
      labels.push_back(std::array{name, stem, path, fmt::format("{}: {}", labels.size() + 1, stem)}.at(choice));
    }
  }
  return labels;
}

Contender contender_of(std::string name, const Figures& summary) {
  const std::optional<Standing> standing = standing_in(summary);
  Contender design{.name = std::move(name), .hardware = cluster_in_words(summary)};
  if (!standing) {
    design.objection = {"not-comparable",
                        "its trace is from an earlier version, and lacks what a verdict needs: run it again"};
    return design;
  }
  const auto number = [&](std::string_view path) {
    return known(summary, path) ? number_at(summary, path) : not_known;
  };
  design.gpus = number("cluster.gpus");
  design.has_speed = std::ranges::any_of(figures_under(summary, "cluster.node_groups"), [](const Figure& group) {
    return known(std::get<Figures>(group.value), "speed");
  });
  design.peak_power = Power{number("cluster.peak_power_w")};
  design.currency = shown(summary, "cost.currency");
  design.capital = Money{number("cost.capital")};
  design.resale = Money{number("cost.resale")};
  design.total = Money{number("cost.total")};
  design.rent_total = Money{number("cost.rent_total")};
  design.rent_present_value = Money{number("cost.rent_present_value")};
  design.cost = {Money{number("cost.present_value_parts.purchase")}, Money{number("cost.present_value_parts.use")},
                 Money{number("cost.present_value_parts.cloud")}, Money{number("cost.present_value_parts.other")}};
  design.life = Seconds{number("cost.life_s")};
  design.discount_rate = number("cost.discount_rate");
  design.utilization = number("cost.utilization");
  const std::vector<std::string>& unpriced = texts_at(summary, "cost.unpriced");
  design.unpriced = unpriced.empty() ? "a 'power_limit' for each GPU" : listed(unpriced);
  design.evidence = lowest_grade(summary);
  design.standing = *standing;
  return design;
}

Contender mean_contender(std::span<const Contender> runs) {
  Contender mean = runs.front();
  const auto average = [&](const auto& part_of) {
    auto sum = part_of(mean) * 0;
    for (const Contender& run : runs) sum += part_of(run);
    part_of(mean) = sum / static_cast<double>(runs.size());
  };
  for (const auto money : {&Contender::total, &Contender::rent_total, &Contender::rent_present_value})
    average([&](auto& run) -> auto& { return run.*money; });
  average([](auto& run) -> auto& { return run.cost.use; });
  average([](auto& run) -> auto& { return run.cost.cloud; });
  average([](auto& run) -> auto& { return run.utilization; });
  for (std::size_t i = 0; i < mean.standing.jobs.size(); ++i) {
    JobStanding& job = mean.standing.jobs[i];
    average([&](auto& run) -> auto& { return run.standing.jobs[i].gpus; });
    for (const auto time : {&JobStanding::user_time, &JobStanding::wait, &JobStanding::time_to_finish}) {
      Seconds sum;
      double count = 0;
      for (const Contender& run : runs) {
        sum += (run.standing.jobs[i].*time).value_or(Seconds{});
        count += (run.standing.jobs[i].*time) ? 1 : 0;
      }
      job.*time = when(count > 0, sum / count);
    }
    const auto fails = [&](const Contender& run) { return !run.standing.jobs[i].failing.empty(); };
    const bool mostly = 2 * std::ranges::count_if(runs, fails) >= std::ssize(runs);
    job.failing = mostly ? std::ranges::find_if(runs, fails)->standing.jobs[i].failing : "";
  }
  return mean;
}

std::optional<Objection> objection_to(const Contender& design, const DesignLimits& limits) {
  if (design.objection) return design.objection;
  if (limits.budget && design.capital > *limits.budget) {
    return Objection{"over-limit",
                     fmt::format("it costs {} {}, which is {} over the budget", human(design.capital.value),
                                 design.currency, human((design.capital - *limits.budget).value)),
                     design.capital / *limits.budget - 1};
  }
  if (limits.power && std::isnan(design.peak_power.value)) return Objection{"over-limit", "its power is not known"};
  if (limits.power && design.peak_power > *limits.power * (1 + 1e-6))
    return Objection{"over-limit", "it draws up to " + human(design.peak_power), design.peak_power / *limits.power - 1};
  if (!design.standing.exceeded.empty())
    return Objection{"over-limit", design.standing.exceeded, design.standing.excess};
  for (const JobStanding& job : design.standing.jobs) {
    if (std::string missed = missed_target(job, limits, design.life); !missed.empty())
      return Objection{"misses-target", std::move(missed)};
  }
  if (std::string crowded = overload(design); !crowded.empty()) return Objection{"misses-target", std::move(crowded)};
  if (design.cost.all() > Money{}) return std::nullopt;
  return Objection{"unpriced", "its total cost is not known. Give it " + design.unpriced};
}

std::vector<std::string> unlike_warnings(std::span<const Contender> designs) {
  std::vector<std::string> warnings;
  const auto first = std::ranges::find_if(designs, [](const Contender& one) { return !one.objection; });
  for (const Contender& design : designs) {
    const std::string difference = design.objection ? "" : difference_between(design, *first);
    if (difference == "work") {
      warnings.push_back(fmt::format("the jobs of '{}' differ from those of '{}', so more than the design is compared",
                                     design.name, first->name));
    } else if (!difference.empty()) {
      warnings.push_back(fmt::format("'{}' has another {} than '{}', so their total costs do not buy the same work",
                                     design.name, difference, first->name));
    }
  }
  return warnings;
}

void set_unlike_aside(std::vector<Contender>& designs) {
  std::vector<Contender*> ran;
  for (Contender& design : designs) {
    if (!design.objection) ran.push_back(&design);
  }
  if (ran.empty()) return;
  const auto like = [&](const Contender* one) {
    return std::ranges::count_if(ran, [&](const Contender* other) { return difference_between(*one, *other).empty(); });
  };
  const Contender* usual = *std::ranges::max_element(ran, {}, like);
  const bool most_agree = 2 * like(usual) > std::ssize(ran);
  for (Contender* design : ran) {
    const auto unlike = [&](const Contender* other) { return !difference_between(*design, *other).empty(); };
    if (most_agree && !unlike(usual)) continue;
    const Contender& other = unlike(usual) ? *usual : **std::ranges::find_if(ran, unlike);
    design->objection = {"not-comparable",
                         fmt::format("its {} differs from that of {}", difference_between(*design, other), other.name)};
  }
}

std::string server_in_words(const std::string& server, const std::string& gpu) {
  const std::string own_gpu = catalog_gpu_of(server);
  const bool named_by_user = own_gpu.empty() && server != "custom" && server != "plain";
  if (named_by_user) return fmt::format("{} with {}", server, gpu);
  return own_gpu == gpu ? server : gpu + " server";
}

std::string cluster_in_words(const Figures& summary) {
  const std::string groups = listed(figures_under(summary, "cluster.node_groups"), [](const Figure& named) {
    const auto& group = std::get<Figures>(named.value);
    return filled(group, "{count} x ") + server_in_words(shown(group, "server"), shown(group, "gpu")) +
           (is_true(group, "owned") ? " already owned" : "");
  });
  return groups + filled(summary, " ({cluster.gpus:GPU})");
}

}  // namespace clustersim
