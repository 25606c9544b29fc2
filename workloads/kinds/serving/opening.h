#pragma once

#include <cstdint>

#include "workloads/kinds/serving/batch_shape.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// How a replica takes in the first requests of a closed loop. Clients that start at one instant, and get answers of one
// length, would otherwise come back together for ever, and queue behind each other each time. Services that mix prefill
// with decode were measured out of step. Those that prefill first stay in step, as they were measured.
struct Opening {
  std::int64_t clients = 0;  // the requests before this id are first ones; 0 when there is nothing to spread
  double most_tokens = 0;    // of such prompts in an iteration
  double least_prompts = 0;  // so that the last is in before the first answer ends

  bool holds_back(const Request& next, std::int64_t tokens, const BatchShape& planned) const {
    return next.id < clients && planned.prefills >= least_prompts &&
           planned.prefill_tokens + static_cast<double>(tokens) > most_tokens;
  }
};

Opening opening_of(const ServingWorkload& service, const RandomStream& random);

}  // namespace clustersim
