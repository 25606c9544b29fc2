#pragma once

#include <vector>

#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// A service's requests in the few numbers that an estimate of capacity needs. A *long* one is at the quantile that the
// SLO must cover.
struct TrafficSample {
  TrafficSample(const ServingWorkload& service, const RandomStream& random);

  double prompt_at(double quantile) const;

  double covered = 0;                // that quantile
  std::vector<double> prompts;       // in ascending order, without the tokens that an endless prefix cache would hold
  double prompt = 0;                 // their mean
  double pairs = 0;                  // of a query and a key, in the mean prompt
  double prompt_variation = 0;       // their variance over their squared mean
  double steps = 0, long_steps = 0;  // the iterations in which a request decodes
  double tokens_per_step = 1;
  double context = 0;       // of a sequence that decodes, on average over time
  double own_context = 0;   // the part of it that no other request shares
  double long_request = 0;  // in tokens of prompt and answer
};

}  // namespace clustersim
