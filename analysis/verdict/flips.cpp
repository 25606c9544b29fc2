#include "analysis/verdict/flips.h"

#include <fmt/format.h>

#include <cmath>

namespace clustersim {
namespace {

class FlipSearch {
 public:
  FlipSearch(const Contest& contest, std::size_t best) : contest_(contest), best_(best) {}

  void price(std::size_t design, double furthest) {
    const Contender& whose = contest_.designs()[design];
    Flip* flip = whose.capital > Money{} ? find("price", design, &Variation::price, furthest) : nullptr;
    if (flip == nullptr) return;
    const bool over_budget = !contest_.affords(whose.capital * (1 + flip->change));
    flip->text += fmt::format("the price of {} {} {}, to {} {}{}.", whose.name, flip->change > 0 ? "rises" : "falls",
                              percent(std::abs(flip->change)), human(whose.capital.value * (1 + flip->change)),
                              whose.currency, over_budget ? ", and so exceeds the budget" : "");
  }

  bool speed(std::size_t design, double furthest) {
    Flip* flip = find("software speed", design, &Variation::speed, furthest);
    if (flip == nullptr) return false;
    flip->text += fmt::format("the software runs {} {} on {} than predicted.", percent(std::abs(flip->change)),
                              flip->change > 0 ? "faster" : "slower", flip->design);
    return true;
  }

  void use(double furthest) {
    if (Flip* flip = find("utilization", best_, &Variation::use, furthest)) flip->text += use_in_words(flip->change);
  }

  // Rent grows with use, and so does only a part of the cost of owning.
  void renting() {
    const Contender& best = contest_.designs()[best_];
    const double factor =
        (best.cost.purchase + best.cost.other) / (best.rent_present_value - best.cost.use - best.cost.cloud);
    if (!(factor > 0 && factor * best.utilization <= 1)) return;
    flips.push_back(
        {"utilization", best.name, factor - 1, "",
         (factor < 1 ? "Renting everything wins if " : "Buying beats renting if ") + use_in_words(factor - 1)});
  }

  std::vector<Flip> flips;

 private:
  std::string use_in_words(double change) const {
    const double use = contest_.designs()[best_].utilization;
    return fmt::format("the GPUs are in use {} {} of the time, and not {}.", change < 0 ? "under" : "over",
                       percent(use * (1 + change)), percent(use));
  }

  // Adds the flip with the start of its text, if there is one between no change and a factor of `furthest`.
  Flip* find(std::string what, std::size_t design, double Variation::* factor, double furthest) {
    const auto best_at = [&](double share) {
      Variation change{design};
      change.*factor = std::pow(furthest, share);
      return contest_.decide(change).best;
    };
    if (best_at(1) == best_) return nullptr;
    double holds = 0, flipped = 1;
    for (int halving = 0; halving < 13; ++halving) {
      const double middle = (holds + flipped) / 2;
      (best_at(middle) == best_ ? holds : flipped) = middle;
    }
    const std::optional<std::size_t> winner = best_at(flipped);
    const std::string name = winner ? contest_.designs()[*winner].name : "";
    flips.push_back({std::move(what), contest_.designs()[design].name, std::pow(furthest, flipped) - 1, name,
                     winner ? name + " wins if " : "No design keeps to the limits if "});
    return &flips.back();
  }

  const Contest& contest_;
  std::size_t best_;
};

}  // namespace

std::vector<Flip> flips_of(const Contest& contest, std::size_t best, std::optional<std::size_t> runner_up) {
  constexpr double furthest = 20;
  FlipSearch search(contest, best);
  search.price(best, furthest);
  if (runner_up) search.price(*runner_up, 1 / furthest);
  if (!runner_up || !search.speed(*runner_up, furthest)) search.speed(best, 1 / furthest);
  if (const double use = contest.designs()[best].utilization; runner_up && use > 0) {
    search.use(1 / furthest);
    search.use(1 / use);
  }
  search.renting();
  return std::move(search.flips);
}

}  // namespace clustersim
