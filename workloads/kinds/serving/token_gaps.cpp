#include "workloads/kinds/serving/token_gaps.h"

#include <algorithm>
#include <utility>

namespace clustersim {

void TokenGaps::deliver(Request& request, Time now) {
  const Time last = std::exchange(request.last_token, now);
  if (last == Time::never()) return;
  request.longest_gap = std::max(request.longest_gap, now - last);
  if (counts(request)) all_.window().add((now - last).seconds().value);
}

BatchGaps::BatchGaps(TokenGaps& service, std::pmr::memory_resource* memory)
    : service_(&service), joining_(memory), peaks_(memory) {
  constexpr std::size_t usual_peaks = 16;
  peaks_.reserve(usual_peaks);
}

void BatchGaps::join(Request& request) {
  request.first_shared_gap = -1;
  joining_.push_back(&request);
}

void BatchGaps::note_gap(Time gap) {
  while (!peaks_.empty() && peaks_.back().gap <= gap) peaks_.pop_back();
  peaks_.push_back({gaps_noted_++, gap});
}

void BatchGaps::deliver(const Deliveries& deliveries) {
  const auto& [first, last, count, gap, step, gaps] = deliveries;
  service_->all_.window().add((first - last_).seconds().value, counted_);
  note_gap(first - last_);
  for (Request* request : joining_) {
    service_->deliver(*request, first);
    request->first_shared_gap = gaps_noted_;
    if (service_->counts(*request)) ++counted_;
  }
  joining_.clear();
  last_ = last;
  if (count == 1) return;
  if (!gaps.empty()) {
    for (const Seconds one : gaps) service_->all_.window().add(one.value, counted_);
    return note_gap(Time::nearest(std::ranges::max(gaps)));
  }
  service_->all_.window().add_evenly(gap.value, step.value, count - 1, counted_);
  note_gap(Time::nearest(std::max(gap, gap + step * static_cast<double>(count - 2))));
}

void BatchGaps::leave(Request& request) {
  if (request.first_shared_gap < 0) {
    std::erase(joining_, &request);
    return;
  }
  if (service_->counts(request)) --counted_;
  request.last_token = last_;
  const auto longest = std::ranges::lower_bound(peaks_, request.first_shared_gap, {}, &Peak::number);
  if (longest != peaks_.end()) request.longest_gap = std::max(request.longest_gap, longest->gap);
}

}  // namespace clustersim
