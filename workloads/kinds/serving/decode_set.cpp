#include "workloads/kinds/serving/decode_set.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace clustersim {

DecodeSet::DecodeSet(TokenGaps& gaps, std::pmr::memory_resource* memory) : members_(memory), gaps_(gaps, memory) {
  constexpr std::size_t small_batch = 16;
  members_.reserve(small_batch);
}

double DecodeSet::Member::tokens_in(std::int64_t iterations) const {
  return static_cast<double>(request->output_tokens - request->generated) * static_cast<double>(iterations) /
         static_cast<double>(finishes - joined);
}

void DecodeSet::add(Request& request, std::int64_t iterations) {
  members_.push_back(
      {.finishes = iteration_ + iterations, .id = request.id, .joined = iteration_, .request = &request});
  gaps_.join(request);
  context_ += static_cast<double>(request.context());
  final_context_ += static_cast<double>(request.input_tokens + request.output_tokens);
  growth_ += members_.back().tokens_in(1);
  std::ranges::push_heap(members_, std::greater{});
}

void DecodeSet::advance(std::int64_t iterations) {
  iteration_ += iterations;
  context_ += growth_ * static_cast<double>(iterations);
}

DecodeSet::Removed DecodeSet::take_finished() {
  std::ranges::pop_heap(members_, std::greater{});
  return take_last();
}

DecodeSet::Removed DecodeSet::take_newest() {
  // It rises to the top of the heap as if it finished first, and leaves from there.
  const auto newest = std::ranges::max_element(members_, {}, &Member::id);
  const std::int64_t finishes = std::exchange(newest->finishes, -1);
  std::push_heap(members_.begin(), newest + 1, std::greater{});
  std::ranges::pop_heap(members_, std::greater{});
  members_.back().finishes = finishes;
  return take_last();
}

DecodeSet::Removed DecodeSet::take_last() {
  const Member member = members_.back();
  members_.pop_back();
  gaps_.leave(*member.request);
  const double made = member.tokens_in(iteration_ - member.joined);
  const double context = static_cast<double>(member.request->context()) + made;
  context_ = empty() ? 0 : context_ - context;
  final_context_ -= static_cast<double>(member.request->input_tokens + member.request->output_tokens);
  growth_ = empty() ? 0 : growth_ - member.tokens_in(1);
  member.request->generated += static_cast<std::int64_t>(made);
  return {member.request, context};
}

}  // namespace clustersim
