#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "sim/results/statistics.h"
#include "workloads/kinds/serving/request.h"

namespace clustersim {

// The ends of a batch's consecutive iterations. Each gives all its sequences a token, or under speculation a few.
struct Deliveries {
  Time first, last;
  std::int64_t count = 1;
  Seconds gap, step;                // from the first to the second, and by how much each later gap is longer
  std::span<const Seconds> gaps{};  // in place of those two, where they are uneven
};

// The gaps between the tokens of a service's requests. It also keeps each request's `last_token` and `longest_gap`.
class TokenGaps {
 public:
  // Requests that arrive before `warm` are left out of the statistic.
  explicit TokenGaps(Time warm) : warm_(warm) {}

  void set_warm(Time warm) { warm_ = warm; }
  void deliver(Request& request, Time now);
  std::optional<Statistic> statistic() const { return all_.all().statistic(); }
  void close_window(double weight) { all_.close_window(weight); }

 private:
  friend class BatchGaps;

  bool counts(const Request& request) const { return request.arrival >= warm_; }

  Time warm_;
  Weighted<Histogram> all_;
};

// The same for sequences that decode together. After their first delivery here they share every gap, so a delivery
// costs the same however many they are, and a request is brought up to date only when it leaves.
class BatchGaps {
 public:
  BatchGaps(TokenGaps& service, std::pmr::memory_resource* memory);

  std::span<Request* const> joining() const { return joining_; }
  void join(Request& request);
  void deliver(const Deliveries& deliveries);
  void leave(Request& request);

 private:
  struct Peak {
    std::int64_t number;
    Time gap;
  };

  void note_gap(Time gap);

  TokenGaps* service_;
  std::pmr::vector<Request*> joining_;  // who have had no delivery here
  std::int64_t counted_ = 0;            // of the others, those in the statistic
  Time last_;
  // The gaps that no later one has matched. The first from any number on is the longest since then.
  std::pmr::vector<Peak> peaks_;
  std::int64_t gaps_noted_ = 0;
};

}  // namespace clustersim
