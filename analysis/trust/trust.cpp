#include "analysis/trust/trust.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "workloads/job/slowdown.h"

namespace clustersim {
namespace {

std::vector<Measurement> own_measurements(const Scenario& scenario, const std::string& kind) {
  std::vector<Measurement> measurements;
  for (const KeptOutPoint& point : scenario.simulation.kept_out) {
    if (point.kind != kind) continue;
    Measurement& own = measurements.emplace_back(Measurement{"own", point.figure, point.slowdown, point.shift});
    for (const auto& [name, word] : point.features) own.add_feature(name, word);
  }
  return measurements;
}

// Calibrated constants carry over to jobs that were not measured, where the built-in ones may have been the better.
double shift_carried_over(const Features& job, std::span<const Neighbour> own) {
  const auto nearest =
      std::ranges::find_if(own, [&](const Neighbour& one) { return one.shares(named(job, {"software"})); });
  return nearest == own.end() ? 0 : std::log(nearest->measurement->shift);
}

ErrorRange range_from(const Features& job, std::span<const Neighbour> published, std::span<const Neighbour> own) {
  ErrorRange range = published_range(published);
  const double shift = shift_carried_over(job, own);
  range = {range.low - std::max(shift, 0.0), range.high - std::min(shift, 0.0)};
  if (const double share = share_of_own(job, own); share > 0) {
    const ErrorRange narrow = own_range(own);
    range = {std::lerp(range.low, narrow.low, share), std::lerp(range.high, narrow.high, share)};
  }
  // What nothing checks is taken to be right within a factor of two.
  for (const UncheckedEffect& effect : job.effects) range.widen(std::log1p(effect.share));
  return range;
}

// How far other hashings, or another timing against its neighbours, could move the job's time.
double weigh_chance(Evidence& evidence, const Outcome& outcome, double hash) {
  const double neighbours = std::log(outcome.neighbour_slowdown().value_or(1));
  const auto mention = [&](double by, std::string_view cause) {
    if (by < 0.02) return;
    evidence.add(Grade::measured, fmt::format("Its interval allows {:.0f}% for {}.", 100 * std::expm1(by), cause));
  };
  mention(hash, "the luck of ECMP's hash");
  mention(neighbours, "how its traffic happens to meet that of other jobs");
  return std::hypot(hash, neighbours);
}

// The templates of a stream are taken to err together, each by its share of the GPU time. The largest gives the
// features.
std::optional<Trust> trust_in_examples(const Scenario& scenario, std::vector<SubmittedExample> examples,
                                       double hash_luck) {
  constexpr double bears_on_it = 0.05;
  std::ranges::stable_sort(examples, std::greater(), &SubmittedExample::share);
  std::optional<Trust> all;
  ErrorRange sum;
  double shares = 0;
  for (const auto& [job, outcome, share] : examples) {
    const std::optional<Trust> own = trust_in(scenario, job, outcome);
    if (!own) continue;
    if (own->ranges.empty()) return own;
    if (!all || share >= bears_on_it) {
      if (!all) all = Trust{own->features};
      const auto& [grade, reason] = own->evidence.reasons.front();
      all->evidence.add(grade, fmt::format("'{}' takes {} of its GPU time. {}", job.name, percent(share), reason));
    }
    sum = {sum.low + share * own->ranges.front().low, sum.high + share * own->ranges.front().high};
    shares += share;
  }
  if (!all) return std::nullopt;
  all->features.figures.resize(1);
  all->ranges = {{sum.low / shares, sum.high / shares}};
  all->ranges.front().widen(weigh_chance(all->evidence, {}, hash_luck));
  return all;
}

// Leaves the lesser of each pair of numbers in `low`, and the greater in `high`.
void put_in_order(Figures& low, Figures& high) {
  for (std::size_t i = 0; i < low.size(); ++i) {
    if (auto* parts = std::get_if<Figures>(&low[i].value)) {
      put_in_order(*parts, std::get<Figures>(high[i].value));
    } else if (known(high, low[i].key) && number_or_zero(low, low[i].key) > number_or_zero(high, low[i].key)) {
      std::swap(low[i].value, high[i].value);
    }
  }
}

Figures bounds_of(Metrics& metrics, const Workload* workload, const JobResult& job, const Trust& trust) {
  const auto at_end = [&](bool slow) {
    Slowdown slowdown{.slow = slow};
    for (const ErrorRange& range : trust.ranges) slowdown.times.push_back(std::exp(slow ? range.high : range.low));
    if (trust.ranges.empty()) slowdown.times = {1};
    return metrics.collect([&] {
      if (workload != nullptr) workload->report_if_slower(metrics, job.outcome, job.bill, slowdown);
    });
  };
  Figures low = at_end(false);
  Figures high = at_end(true);
  put_in_order(low, high);
  return metrics.collect([&] {
    metrics.add("low", low, "One real run in ten is below these.");
    metrics.add("high", high, "One in ten is above these.");
  });
}

}  // namespace

double hash_luck_of(const Result& result, std::size_t job) {
  const std::optional<Seconds> mean = result.by_job[job].achieved.user_time;
  double squares = 0;
  for (const Result& hashing : result.hashings) {
    const std::optional<Seconds> time = hashing.by_job[job].achieved.user_time;
    if (time && mean) squares += std::pow(std::log(*time / *mean), 2);
  }
  return squares > 0 ? eighty_percent * std::sqrt(squares / static_cast<double>(result.hashings.size())) : 0;
}

std::optional<Trust> trust_in(const Scenario& scenario, const Job& job, const Outcome& outcome, double hash_luck) {
  const Workload& workload = *job.workload;
  std::optional<Features> features = workload.features(outcome);
  if (!features) return trust_in_examples(scenario, workload.examples(outcome), hash_luck);
  Trust trust{std::move(*features)};
  if (!scenario.collectives.tuned) {
    trust.evidence.add(Grade::unmeasured,
                       "With 'calibration: none' it runs on a textbook machine, as no real job does.");
    return trust;
  }

  const std::vector<Measurement> own_points = own_measurements(scenario, job.kind);
  for (const std::string_view figure : trust.features.figures) {
    std::vector<Neighbour> published =
        neighbours_of(trust.features, published_measurements(workload.kind().evidence), figure);
    std::erase_if(published,
                  [&](const Neighbour& one) { return one.measurement->source == scenario.simulation.without_source; });
    if (published.empty()) return std::nullopt;
    const std::vector<Neighbour> own = neighbours_of(trust.features, own_points, figure);
    trust.ranges.push_back(range_from(trust.features, published, own));
    if (trust.ranges.size() > 1) continue;
    if (share_of_own(trust.features, own) >= 0.5) {
      weigh_own(trust.evidence, own);
    } else {
      weigh_published(trust.evidence, trust.features, published);
    }
  }
  weigh_unchecked(trust.evidence, trust.features);
  const double chance = weigh_chance(trust.evidence, outcome, hash_luck);
  for (ErrorRange& range : trust.ranges) range.widen(chance);
  return trust;
}

void report_trust(Metrics& metrics, const Workload* workload, const JobResult& job, const Trust& trust) {
  metrics.add("interval", when(metrics.gives(!trust.ranges.empty()), bounds_of(metrics, workload, job, trust)),
              "Of a training job, a service, a collective or a stream of them that got work done: its [80% prediction "
              "interval](models/intervals.md), under the results' own keys. Null with `calibration: none`.");
  std::vector<std::string> reasons;
  reasons.reserve(trust.evidence.reasons.size());
  for (const auto& [grade, sentence] : trust.evidence.reasons) reasons.push_back(sentence);
  metrics.group("evidence", "[How well measurements support it](models/intervals.md#evidence).", [&] {
    metrics.add("grade", name_of(trust.evidence.grade()),
                "`measured` if measurements resemble it; `extrapolated` if they cover its parts, but not this mix or "
                "scale; or `unmeasured`.");
    metrics.add("reasons", reasons, "A list of sentences, the most serious first.");
    metrics.group("features", "What it was compared with measurements by, each as a text.", [&] {
      for (const Feature& feature : trust.features.all) metrics.add(feature.name, text_of(feature), "");
    });
  });
}

std::string text_of(const Feature& feature) {
  return feature.amount > 0 ? fmt::format("{:.5g}", feature.amount) : feature.word;
}

}  // namespace clustersim
