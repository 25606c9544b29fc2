#include "analysis/results/standing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace clustersim {
namespace {

constexpr std::array<std::string_view, 4> role_names{"training", "demand", "queue", "other"};

JobRole role_of(const Job& job, const Achievement& achieved) {
  if (job.workload->kind().spreads()) return JobRole::training;
  if (job.workload->kind().growth == KindTraits::Growth::shorter_queue) return JobRole::queue;
  return achieved.follows_arrivals ? JobRole::demand : JobRole::other;
}

double gpus_needed(JobRole role, const Outcome& outcome, Seconds makespan) {
  if (role == JobRole::training || role == JobRole::demand) return outcome.whole_gpus;
  if (outcome.charges.gpu_time <= Seconds{}) return 0;
  return outcome.charges.gpu_time / (role == JobRole::queue ? outcome.response * bearable_queue_load : makespan);
}

// A service with replicas to spare needs no more when it is slower, and one near its SLO needs many more.
double replicas_exponent(const Figures& service, const ErrorRange& error) {
  constexpr double steepest = 2;
  if (!known(service, "interval")) return 1;
  if (!known(service, "interval.high.replicas")) return steepest;
  const double more = number_at(service, "interval.high.replicas") / number_at(service, "replicas");
  return std::clamp(std::log(more) / error.high, 0.0, steepest);
}

void add_error(JobStanding& standing, const Job& job, const std::optional<Trust>& trust, const Figures& figures) {
  if (!trust && job.workload->traits().ignores_hardware) return;
  if (trust && !trust->ranges.empty()) {
    standing.error = trust->ranges.front();
  } else {
    standing.error.widen(std::log(2));  // as for anything that no measurement checks
  }
  if (!trust) {
    standing.features = {{"gpu", shown(figures, "gpu_types"), 1}};
    return;
  }
  for (const Feature& feature : trust->features.all)
    standing.features.push_back({std::string(feature.name), text_of(feature), feature.weight});
}

// A queue's waits grow faster than its jobs' run times, and its need for GPUs does not.
void count_queueing(JobStanding& queue, const Figures& figures) {
  const auto change = [&](const std::string& end, const std::string& key) {
    return std::log(number_at(figures, fmt::format("interval.{}.{}.mean", end, key)) /
                    number_at(figures, key + ".mean"));
  };
  const ErrorRange speed = queue.error;
  queue.error = {change("low", "job_completion_s"), change("high", "job_completion_s")};
  if (!known(figures, "job_run_s") || queue.error.low >= 0 || queue.error.high <= 0) return;
  queue.gpus_exponent = change("high", "job_run_s") / queue.error.high;
  queue.time_exponent = queue.error.low / speed.low;
}

std::string failure_of(const JobResult& job, const Figures& figures) {
  if (known(figures, "fits") && !is_true(figures, "fits"))
    return fmt::format("'{}' does not fit in GPU memory", job.name);
  if (job.achieved.failing.empty() && !job.achieved.user_time) return fmt::format("'{}' gets nothing done", job.name);
  return job.achieved.failing;
}

void check_site(Standing& standing, const SiteSpec& site, const Accounts& accounts) {
  const Power peak = accounts.peak_power_with_cooling();
  if (site.power_limit && std::isnan(peak.value)) {
    standing.exceeded = "its power is not known";
  } else if (site.power_limit && peak > *site.power_limit * (1 + 1e-6)) {
    standing.exceeded =
        fmt::format("it draws up to {} with its cooling, and the site has {}", human(peak), human(*site.power_limit));
    standing.excess = peak / *site.power_limit - 1;
  } else if (site.racks && accounts.racks() > *site.racks) {
    standing.exceeded = fmt::format("it needs {} racks, and the site has {}", accounts.racks(), *site.racks);
    standing.excess = accounts.racks() / *site.racks - 1;
  }
}

void report_job_standing(Metrics& metrics, const JobStanding& job) {
  metrics.add("name", job.name, "The job's.");
  metrics.add("role", role_names.at(static_cast<std::size_t>(job.role)),
              "`training`, `demand` for a service that keeps up with given arrivals, `queue` for a stream or a replay, "
              "or `other`.");
  metrics.add("work", job.work, "A text that is the same for jobs that are fair to compare.");
  metrics.add("failing", job.failing, "Why no design on which it runs like this will do, or empty.");
  metrics.add("unconfirmed", job.unconfirmed, "A replay's waits in words, unless the run reproduces its log's.");
  metrics.add("gpus", job.gpus, "The GPUs that it needs.");
  metrics.add("gpus_offered", job.gpus_offered, "Those that it keeps busy for good, if its work keeps coming.");
  metrics.add("gpu_types", job.gpu_types, "A list of those that it ran on.");
  metrics.add("gpus_exponent", job.gpus_exponent, "The power of a slowdown by which that need grows.");
  metrics.add("time_exponent", job.time_exponent, "The power of a speed-up by which `user_time_s` shrinks.");
  metrics.add("rented", job.rented, "Whether it ran in the cloud.");
  metrics.add("user_time_s", job.user_time, "How long its user waits for a piece of work; in training, a sample.");
  metrics.add("wait_s", job.wait, "What `--max-wait` limits. Null if it was still waiting at the end.");
  metrics.add("time_to_finish_s", job.time_to_finish, "What `--days` limits.");
  metrics.add("error_low", job.error.low, "The logarithm of real over predicted time, at its interval's low end.");
  metrics.add("error_high", job.error.high, "The same at the high end.");
  metrics.rows("features", "What its error has in common with that on another design.", job.features,
               [&](const JobStanding::Likeness& feature) {
                 metrics.add("name", feature.name, "As in `evidence.features`.");
                 metrics.add("value", feature.value, "As a text.");
                 metrics.add("weight", feature.weight, "The distance that a difference in it makes.");
               });
}

JobStanding job_standing_in(const Figures& row) {
  const auto time = [&](std::string_view key) { return when(known(row, key), Seconds{number_or_zero(row, key)}); };
  JobStanding job{.name = shown(row, "name"),
                  .role = static_cast<JobRole>(std::ranges::find(role_names, shown(row, "role")) - role_names.begin()),
                  .work = shown(row, "work"),
                  .failing = shown(row, "failing"),
                  .unconfirmed = if_known(row, "{unconfirmed}"),
                  .gpus = number_at(row, "gpus"),
                  .gpus_offered = number_at(row, "gpus_offered"),
                  .gpus_exponent = number_at(row, "gpus_exponent"),
                  .time_exponent = number_at(row, "time_exponent"),
                  .gpu_types = texts_at(row, "gpu_types"),
                  .rented = is_true(row, "rented"),
                  .user_time = time("user_time_s"),
                  .wait = time("wait_s"),
                  .time_to_finish = time("time_to_finish_s"),
                  .error = {number_at(row, "error_low"), number_at(row, "error_high")}};
  for (const Figures& feature : list_at(row, "features"))
    job.features.push_back({shown(feature, "name"), shown(feature, "value"), number_at(feature, "weight")});
  return job;
}

}  // namespace

double Standing::gpus_of(std::span<const std::string> types) const {
  double sum = 0;
  for (const auto& [type, gpus] : gpus_by_group) sum += std::ranges::count(types, type) > 0 ? gpus : 0;
  return sum;
}

Standing standing_of(const Scenario& scenario, const Result& result, std::span<const std::optional<Trust>> trusts,
                     const Figures& figures) {
  Standing standing{.utilization = scenario.site.utilization};
  check_site(standing, scenario.site, result.accounts);
  for (const auto& [name, group] : scenario.cluster.nodes) {
    if (group.has_whole_gpus())
      standing.gpus_by_group.emplace_back(group.server.gpu.name, static_cast<double>(group.count) * group.server.gpus);
  }
  for (std::size_t i = 0; i < trusts.size(); ++i) {
    const Job& job = scenario.jobs[i];
    const auto& [name, outcome, achieved, bill] = result.by_job[i];
    const auto& own = std::get<Figures>(figures[i].value);
    const JobRole role = role_of(job, achieved);
    JobStanding one{.name = name,
                    .role = role,
                    .work = job.kind + ' ' + job.workload->traits().work,
                    .failing = failure_of(result.by_job[i], own),
                    .unconfirmed = achieved.unconfirmed,
                    .gpus = gpus_needed(role, outcome, result.makespan),
                    .gpus_offered = role == JobRole::demand && !is_true(own, "in_cloud")
                                        ? outcome.whole_gpus
                                        : achieved.gpus_offered.value_or(0),
                    .gpu_types = texts_at(own, "gpu_types"),
                    .rented = is_true(own, "in_cloud"),
                    .user_time = achieved.user_time,
                    .wait = achieved.queue_wait,
                    .time_to_finish = achieved.time_to_finish};
    add_error(one, job, trusts[i], own);
    if (one.error.high == 0) one.time_exponent = 0;
    if (one.error.high > 0) one.gpus_exponent = role == JobRole::demand ? replicas_exponent(own, one.error) : 1;
    if (known(own, "interval.high.job_completion_s.mean")) count_queueing(one, own);
    standing.jobs.push_back(std::move(one));
  }
  return standing;
}

void report_standing(Metrics& metrics, const Standing& standing) {
  metrics.add("exceeded", standing.exceeded, "How the cluster exceeds `site.power_limit` or `site.racks`, or empty.");
  metrics.add("excess", standing.excess, "By how much of that limit.", Unit::share);
  metrics.add("utilization", standing.utilization, "`site.utilization`.", Unit::share);
  metrics.rows("by_group", "A list of the node groups that have whole GPUs.", standing.gpus_by_group,
               [&](const auto& group) {
                 metrics.add("gpu", group.first, "Its GPU's name.");
                 metrics.add("gpus", group.second, "How many it has.");
               });
  metrics.rows("by_job", "A list, in the order of `jobs`.", standing.jobs,
               [&](const JobStanding& job) { report_job_standing(metrics, job); });
}

std::optional<Standing> standing_in(const Figures& summary) {
  if (!known(summary, "standing")) return std::nullopt;
  const Figures& figures = figures_under(summary, "standing");
  Standing standing{shown(figures, "exceeded"), number_at(figures, "excess"),
                    when(known(figures, "utilization"), number_or_zero(figures, "utilization"))};
  for (const Figures& row : list_at(figures, "by_group"))
    standing.gpus_by_group.emplace_back(shown(row, "gpu"), number_at(row, "gpus"));
  for (const Figures& row : list_at(figures, "by_job")) standing.jobs.push_back(job_standing_in(row));
  return standing;
}

}  // namespace clustersim
