#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/verdict/flips.h"

namespace clustersim {

// What to buy. `compare`, `choose` and the report all take theirs from `judge`.
struct Verdict {
  struct Row {
    Contender design;                             // ranked, unless it has an objection
    double speed = not_known, value = not_known;  // over those of the best
    double chance = 0;
    std::optional<Seconds> time;
    double gpus_for_training = not_known;
    bool close = false;
  };

  const Row* best() const { return merit ? &rows.front() : nullptr; }
  const Row* runner_up() const { return merit && rows.size() > 1 && !rows[1].design.objection ? &rows[1] : nullptr; }

  Criteria criteria;
  std::optional<Merit> merit;  // none when no design is ranked
  std::vector<Row> rows;       // the best first
  bool too_close_to_call = false;
  double in_time = 1;
  std::vector<Flip> flips;
};

// The designs' names are distinct. Their order does not matter.
Verdict judge(std::vector<Contender> designs, const Criteria& criteria);

// The `verdict` of a study's JSON, with its words.
Figures verdict_figures(const Verdict& verdict);
std::string chance_in_words(double chance);

}  // namespace clustersim
