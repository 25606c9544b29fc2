#include "analysis/verdict/contest.h"

#include <algorithm>
#include <cmath>

#include "analysis/verdict/errors.h"

namespace clustersim {
namespace {

constexpr int contest_draws = 2000;
// A rival that is at least as good in this share of the draws is too close to call.
constexpr double close_share = 0.25;

bool as_good_as(double score, double other) { return score > 0 && score >= other * (1 - 1e-9); }

}  // namespace

Contest::Contest(std::vector<Contender> designs, Merit merit, std::optional<Money> budget)
    : designs_(std::move(designs)), merit_(std::move(merit)), budget_(budget) {
  for (std::size_t job = 0; job < designs_.front().standing.jobs.size(); ++job) {
    std::vector<const JobStanding*> on_designs(designs_.size());
    std::ranges::transform(designs_, on_designs.begin(), [&](const Contender& one) { return &one.standing.jobs[job]; });
    slowdowns_.push_back(draw_slowdowns(on_designs, contest_draws));
  }
}

Money Contest::cost_of(std::size_t design, const Variation& change) const {
  const auto& [purchase, use, cloud, other] = designs_[design].cost;
  return purchase * (design == change.design ? change.price : 1) + use * change.use + cloud + other;
}

// As predicted, without a draw.
std::vector<double> Contest::scores(const Variation& change, std::optional<int> draw) const {
  std::vector<double> all(designs_.size());
  std::vector<double> slowdowns(slowdowns_.size());
  for (std::size_t i = 0; i < designs_.size(); ++i) {
    const bool changed = i == change.design;
    if (changed && !affords(designs_[i].capital * change.price)) continue;
    for (std::size_t job = 0; job < slowdowns.size(); ++job) {
      const double faster = changed ? std::pow(change.speed, designs_[i].standing.jobs[job].time_exponent) : 1;
      slowdowns[job] = (draw ? slowdowns_[job][*draw][i] : 1) / faster;
    }
    all[i] = merit_.score(designs_[i], cost_of(i, change), slowdowns);
  }
  return all;
}

// Whether another is predicted to be both cheaper and better.
bool Contest::is_beaten(std::size_t design, const Variation& change, const std::vector<double>& predicted) const {
  for (std::size_t i = 0; i < designs_.size(); ++i) {
    if (cost_of(i, change) <= cost_of(design, change) && predicted[i] > predicted[design]) return true;
  }
  return predicted[design] <= 0;
}

Decision Contest::decide(const Variation& change) const {
  const std::vector<double> predicted = scores(change, std::nullopt);
  const auto leader = static_cast<std::size_t>(std::ranges::max_element(predicted) - predicted.begin());
  Decision decision{.chances = std::vector<double>(designs_.size())};
  if (predicted[leader] <= 0) return decision;

  std::vector<int> as_good(designs_.size()), in_time(designs_.size());
  for (int draw = 0; draw < contest_draws; ++draw) {
    const std::vector<double> real = scores(change, draw);
    const double top = std::ranges::max(real);
    const auto winners =
        static_cast<double>(std::ranges::count_if(real, [&](double one) { return as_good_as(one, top); }));
    for (std::size_t i = 0; i < real.size(); ++i) {
      decision.chances[i] += as_good_as(real[i], top) ? 1 / winners : 0;
      as_good[i] += as_good_as(real[i], real[leader]) ? 1 : 0;
      in_time[i] += real[i] > 0 ? 1 : 0;
    }
  }
  for (double& chance : decision.chances) chance /= contest_draws;

  std::size_t best = leader;
  decision.close = {leader};
  for (std::size_t i = 0; i < designs_.size(); ++i) {
    if (i == leader || as_good[i] < close_share * contest_draws) continue;
    decision.close.push_back(i);
    if (cost_of(i, change) < cost_of(best, change) && !is_beaten(i, change, predicted)) best = i;
  }
  decision.best = best;
  decision.in_time = in_time[best] / static_cast<double>(contest_draws);
  return decision;
}

}  // namespace clustersim
