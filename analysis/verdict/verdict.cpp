#include "analysis/verdict/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

// Those further down have next to no chance, and would only slow the draws.
constexpr std::size_t most_contestants = 16;

// Brings a design's run to what its whole life would be like, and gives it its objection if there is one.
void examine(Contender& design, const Criteria& criteria) {
  design.objection = objection_to(design, criteria.limits);
  if (design.objection) return;
  const Merit merit(design, criteria);
  if (merit.mixed() ? merit.gpus_for_training(design) <= 0 : !leave_room_for_services(design))
    design.objection = {"misses-target", "its services and queues leave no GPUs for training"};
  design.objection = objection_to(design, criteria.limits);
  // The run leaves GPUs idle as each job ends, and the figure of merit does not.
  if (!design.objection && merit.mixed() && !design.standing.utilization)
    design.set_utilization(merit.utilization(design));
}

// Takes out of `designs` those that can be ranked, the cheapest first, and gives the rest their objections.
std::vector<Contender> take_eligible(std::vector<Contender>& designs, const Criteria& criteria) {
  for (Contender& design : designs) std::ranges::sort(design.standing.jobs, {}, &JobStanding::name);
  set_unlike_aside(designs);
  for (Contender& design : designs) examine(design, criteria);
  const auto rest =
      std::ranges::stable_partition(designs, [](const Contender& one) { return one.objection.has_value(); });
  std::vector<Contender> eligible(rest.begin(), rest.end());
  designs.erase(rest.begin(), rest.end());
  std::ranges::sort(eligible, {}, [](const Contender& one) { return std::pair(one.cost.all(), one.name); });
  return eligible;
}

// A bid that is just over the budget or the power may be the one to negotiate.
std::optional<Flip> flip_by_limit(std::vector<Contender> ranked, Contender outsider, Criteria criteria) {
  const Objection objection = std::exchange(outsider.objection, std::nullopt).value_or(Objection{});
  if (objection.excess <= 0) return std::nullopt;
  outsider.standing.exceeded.clear();
  criteria.limits = {criteria.limits.training_time, criteria.limits.wait};
  examine(outsider, criteria);
  if (outsider.objection) return std::nullopt;
  ranked.push_back(outsider);
  const Decision decision = Contest(ranked, Merit(ranked.front(), criteria), std::nullopt).decide();
  const std::size_t own = ranked.size() - 1;
  if (std::ranges::count(decision.close, own) == 0) return std::nullopt;
  return Flip{
      "limit", outsider.name, objection.excess, ranked[decision.best.value_or(own)].name,
      fmt::format("{} {} if it may exceed its limit by {}: {}.", outsider.name,
                  decision.best == own ? "wins" : "is too close to call", percent(objection.excess), objection.reason)};
}

void rank(Verdict& verdict, std::vector<Contender> designs, const std::vector<Contender>& outsiders) {
  const Merit& merit = verdict.merit.emplace(designs.front(), verdict.criteria);
  const auto score = [&](const Contender& design) { return merit.score(design, design.cost.all()); };
  std::ranges::stable_sort(designs, std::greater(), score);
  const auto contestants = static_cast<std::ptrdiff_t>(std::min(designs.size(), most_contestants));
  const Contest contest({designs.begin(), designs.begin() + contestants}, merit, verdict.criteria.limits.budget);
  const Decision decision = contest.decide();
  const std::size_t best = decision.best.value_or(0);
  for (std::size_t i = 0; i < designs.size(); ++i) {
    const Contender& design = designs[i];
    Verdict::Row row{.design = design,
                     .speed = merit.judged().empty() ? not_known : merit.speed(design) / merit.speed(designs[best]),
                     .value = score(design) / score(designs[best]),
                     .chance = i < decision.chances.size() ? decision.chances[i] : 0,
                     .time = merit.time(design),
                     .gpus_for_training = merit.mixed() ? merit.gpus_for_training(design) : not_known,
                     .close = i != best && std::ranges::count(decision.close, i) > 0};
    verdict.rows.insert(i == best ? verdict.rows.begin() : verdict.rows.end(), std::move(row));
  }
  verdict.too_close_to_call = designs.size() > 1 && (decision.close.size() > 1 || decision.chances[best] < 0.5);
  verdict.in_time = decision.in_time;
  verdict.flips = flips_of(contest, best, when<std::size_t>(designs.size() > 1, best == 0 ? 1 : 0));
  for (const Contender& outsider : outsiders) {
    if (std::optional<Flip> flip = flip_by_limit(contest.designs(), outsider, verdict.criteria))
      verdict.flips.push_back(std::move(*flip));
  }
}

}  // namespace

Verdict judge(std::vector<Contender> designs, const Criteria& criteria) {
  Verdict verdict{criteria};
  if (std::vector<Contender> eligible = take_eligible(designs, criteria); !eligible.empty())
    rank(verdict, std::move(eligible), designs);
  for (Contender& design : designs) verdict.rows.push_back({std::move(design)});
  return verdict;
}

}  // namespace clustersim
