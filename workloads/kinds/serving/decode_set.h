#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "workloads/kinds/serving/token_gaps.h"

namespace clustersim {

// Sequences that decode together. It keeps their sums and the order in which they finish, so that an iteration costs
// the same however many they are.
class DecodeSet {
 public:
  struct Removed {
    Request* request;
    double context;  // fractional under speculation, which advances by its mean
  };

  DecodeSet(TokenGaps& gaps, std::pmr::memory_resource* memory);

  std::int64_t size() const { return std::ssize(members_); }
  bool empty() const { return members_.empty(); }
  double context() const { return context_; }
  double growth() const { return growth_; }  // tokens an iteration
  double output_to_come() const { return final_context_ - context_; }
  std::int64_t iterations_to_finish() const { return members_.front().finishes - iteration_; }  // of the first
  std::span<Request* const> joining() const { return gaps_.joining(); }
  const Request& first_to_finish() const { return *members_.front().request; }

  // The request makes the rest of its tokens in so many iterations.
  void add(Request& request, std::int64_t iterations);
  void deliver(const Deliveries& deliveries) { gaps_.deliver(deliveries); }
  void advance(std::int64_t iterations);

  bool has_finished() const { return !empty() && iterations_to_finish() == 0; }
  Removed take_finished();
  Removed take_newest();
  Removed take_last();  // whichever is cheapest to take

 private:
  struct Member {
    std::int64_t finishes;
    std::int64_t id;
    std::int64_t joined;
    Request* request;

    auto operator<=>(const Member&) const = default;
    double tokens_in(std::int64_t iterations) const;
  };

  std::pmr::vector<Member> members_;  // a heap with the first to finish on top
  BatchGaps gaps_;
  std::int64_t iteration_ = 0;
  double context_ = 0, final_context_ = 0;
  double growth_ = 0;
};

}  // namespace clustersim
