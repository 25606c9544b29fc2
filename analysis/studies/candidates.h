#pragma once

#include <limits>

#include "analysis/studies/choose.h"

// How `choose` tries its designs.
namespace clustersim {

struct Candidate {
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  void decide(std::string new_status, std::string why) {
    std::tie(status, reason) = std::pair(std::move(new_status), std::move(why));
  }

  Design design;
  std::string name;
  Figures identity;
  std::string status;  // empty until it is decided
  std::string reason;
  Money capital{not_known};
  double cost = unbounded;  // the present value of its total; until it has run, the least that this can be
  double time = unbounded;  // `user_time`

  // Once it has run.
  std::optional<Result> result;
  Figures summary;
  std::optional<Contender> contender;
  std::string yaml;
};

// What became of the designs, which the `overrides` leave room for. With `Choosing::smallest`, of one in each family.
std::vector<Candidate> try_designs(const ScenarioSource& workload, const Overrides& overrides, const Choosing& choosing,
                                   const std::vector<Design>& designs, const StudyProgress& progress);

// How many of a design's GPUs its jobs need at once.
std::int64_t gpus_needed(const Contender& design);

}  // namespace clustersim
