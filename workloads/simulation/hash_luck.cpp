#include "workloads/simulation/hash_luck.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clustersim {
namespace {

double mean_of_all(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// Of the hashings in which a job has achieved it.
template <class Value>
std::optional<Value> mean_achieved(std::span<const Result> hashings, std::size_t job,
                                   std::optional<Value> Achievement::* figure) {
  Value sum{};
  double count = 0;
  for (const Result& result : hashings) {
    const std::optional<Value>& value = result.by_job[job].achieved.*figure;
    sum += value.value_or(Value{});
    count += value ? 1 : 0;
  }
  return when(count > 0, sum / count);
}

// For each hashing, how much longer than expected the jobs take, as a mean share.
std::vector<double> excess_times(std::span<const Result> hashings) {
  std::vector<double> excess(hashings.size());
  const std::size_t jobs = hashings.front().by_job.size();
  for (std::size_t job = 0; job < jobs; ++job) {
    const Seconds mean = mean_achieved(hashings, job, &Achievement::user_time).value_or(Seconds{});
    for (std::size_t i = 0; i < hashings.size() && mean > Seconds{}; ++i) {
      excess[i] += (hashings[i].by_job[job].achieved.user_time.value_or(mean) / mean - 1) / static_cast<double>(jobs);
    }
  }
  return excess;
}

struct TimeSpread {
  std::string figure;
  std::size_t hashings = 0;
  Seconds expected, low, high;
};

// Of the time that the job's user cares about, or else of its end.
std::optional<TimeSpread> spread_of(const Job& job, std::size_t index, std::span<const Result> hashings) {
  const auto figures_in = [&](const Result& result) -> const Figures& {
    return std::get<Figures>(result.jobs[index].value);
  };
  const Figures& first = figures_in(hashings.front());
  if (job.workload->traits().ignores_hardware || !known(first, "start_s")) return std::nullopt;
  std::string_view path = job.workload->describe(first).time_path;
  if (!known(first, path)) path = "end_s";
  std::vector<double> times;
  for (const Result& result : hashings) {
    if (known(figures_in(result), path)) times.push_back(number_at(figures_in(result), path));
  }
  if (times.size() < hashings.size()) return std::nullopt;
  std::ranges::sort(times);
  const std::size_t tenth = times.size() / 10;
  return TimeSpread{std::string(path), times.size(), Seconds{mean_of_all(times)}, Seconds{times[tenth]},
                    Seconds{times[times.size() - 1 - tenth]}};
}

Figures figures_of_spread(const TimeSpread& spread) {
  Metrics metrics;
  const auto parts = [&] {
    metrics.add("figure", spread.figure, "Which of its times these describe.");
    metrics.add("expected_s", spread.expected, "Its mean over the hashings.", Better::less, SweepRank{5});
    metrics.add("low_s", spread.low, "One hashing in ten is faster.", Better::less);
    metrics.add("high_s", spread.high, "One hashing in ten is slower.", Better::less);
    metrics.add("hashings", spread.hashings, "How many were run.");
  };
  metrics.group("ecmp",
                "[The luck of the hash](models/network.md#ecmp), where traffic crosses switches that use ECMP. Its "
                "other figures are those of one typical hashing.",
                parts);
  return metrics.take();
}

}  // namespace

int hashings_wanted(std::span<const Result> hashings, Seconds effort) {
  constexpr double usual = 16, most = 64;
  constexpr Seconds budget{1}, too_long{2};
  constexpr double precise = 0.01;  // a standard error
  if (effort > too_long) return 1;
  const std::vector<double> excess = excess_times(hashings);
  const double squares = std::inner_product(excess.begin(), excess.end(), excess.begin(), 0.0);
  const bool settled = std::sqrt(squares) / static_cast<double>(hashings.size()) < precise;
  // Where a run is dear, a second one that comes out the same is enough.
  const double fewest = std::sqrt(squares) < precise / 10 ? 2 : 4;
  // A mean that is still uncertain is worth more time.
  return static_cast<int>(settled ? std::clamp(budget / effort, fewest, usual)
                                  : std::clamp(4 * budget / effort, fewest, most));
}

std::size_t typical_hashing(std::span<const Result> hashings, std::uint64_t seed) {
  const std::vector<double> excess = excess_times(hashings);
  std::optional<std::size_t> below, above;
  for (std::size_t i = 0; i < excess.size(); ++i) {
    std::optional<std::size_t>& nearest = excess[i] < 0 ? below : above;
    if (!nearest || std::abs(excess[i]) < std::abs(excess[*nearest])) nearest = i;
  }
  if (!below || !above) return 0;
  const double odds_of_below = excess[*above] / (excess[*above] - excess[*below]);
  return RandomStream(seed, "typical hashing").uniform() < odds_of_below ? *below : *above;
}

bool can_be_averaged(std::span<const Result> hashings) {
  const auto alike = [](const JobResult& a, const JobResult& b) {
    return a.achieved.unit == b.achieved.unit && a.achieved.user_time.has_value() == b.achieved.user_time.has_value();
  };
  return std::ranges::all_of(
      hashings, [&](const Result& one) { return std::ranges::equal(one.by_job, hashings.front().by_job, alike); });
}

Result with_hash_luck(const Scenario& scenario, Result shown, std::vector<Result> hashings) {
  for (std::size_t job = 0; job < scenario.jobs.size(); ++job) {
    Achievement& achieved = shown.by_job[job].achieved;
    achieved.rate = mean_achieved(hashings, job, &Achievement::rate);
    achieved.user_time = mean_achieved(hashings, job, &Achievement::user_time);
    achieved.time_to_finish = mean_achieved(hashings, job, &Achievement::time_to_finish);
    if (const std::optional<TimeSpread> spread = spread_of(scenario.jobs[job], job, hashings)) {
      auto& figures = std::get<Figures>(shown.jobs[job].value);
      figures = joined(std::move(figures), figures_of_spread(*spread));
    }
  }
  shown.hashings = std::move(hashings);
  return shown;
}

Figures listed_hash_luck() { return figures_of_spread({}); }

}  // namespace clustersim
