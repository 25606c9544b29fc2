#include "sim/network/link_history.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace clustersim {

void LinkHistory::Timeline::add(Bytes bytes, Time start, Time end, Time first_bin) {
  constexpr std::size_t most_stretches = 64;  // which take about as much memory as the bins
  if (bytes == Bytes{}) return;
  if (binned_) return binned_->add(bytes.value, start, end);
  stretches_.push_back({bytes, start, end});
  if (stretches_.size() < most_stretches) return;
  binned_ = std::make_unique<Series>(first_bin, most_bins);
  for (const Stretch& one : std::exchange(stretches_, {})) binned_->add(one.bytes.value, one.start, one.end);
}

LinkHistory::LinkHistory(Time first_bin, int wanted, std::span<const int> tiers, std::size_t budget)
    : first_bin_(first_bin),
      width_(first_bin),
      followed_(32 * static_cast<std::size_t>(wanted)),
      tiers_(tiers),
      budget_(budget) {}

Time LinkHistory::bin_width(Time length) {
  while ((length.ns() - 1) / width_.ns() >= most_bins) width_ = width_ * 2;
  return width_;
}

void LinkHistory::keep(std::int64_t job, std::shared_ptr<const Demand> demand, Timeline timeline) {
  if (!forgotten_.empty()) {
    Demand known;
    std::ranges::copy_if(*demand, std::back_inserter(known), [this](LinkWeight use) { return knows(use.link); });
    demand = std::make_shared<const Demand>(std::move(known));
  }
  if (demand->empty()) return;
  held_ += demand->size();
  entries_.push_back({job, std::move(demand), std::move(timeline)});
}

// A link that has carried nothing yet stays, since nothing of it would be lost.
void LinkHistory::prune(std::span<const Bytes> bytes, std::span<const Bandwidth> capacities) {
  if (held_ <= budget_) return;
  forgotten_.resize(bytes.size());
  std::map<int, std::vector<std::pair<Seconds, LinkId>>> by_tier;
  for (LinkId link = 0; link < std::ssize(bytes); ++link) {
    if (knows(link) && bytes[link] > Bytes{})
      by_tier[tiers_[link]].emplace_back(Seconds{} - bytes[link] / capacities[link], link);
  }
  for (auto& [tier, links] : by_tier) {
    if (links.size() <= followed_) continue;
    std::ranges::nth_element(links, links.begin() + static_cast<std::ptrdiff_t>(followed_));
    for (const auto& [busy, link] : std::span(links).subspan(followed_)) forgotten_[link] = true;
  }
  held_ = 0;
  for (Entry& entry : std::exchange(entries_, {})) keep(entry.job, std::move(entry.demand), std::move(entry.timeline));
  budget_ = std::max(budget_, 2 * held_);
}

void LinkHistory::Row::spread(Timeline::Stretch stretch, Time width) {
  const std::int64_t to = std::max<std::int64_t>(stretch.end.ns(), 1);
  const std::int64_t from = std::min(stretch.start.ns(), to - 1);
  const double per_ns = stretch.bytes.value / static_cast<double>(to - from);
  for (std::int64_t at = from; at < to;) {
    const std::int64_t bin = std::min(at / width.ns(), most_bins - 1);
    const std::int64_t inside = bin == most_bins - 1 ? to - at : std::min(to - at, width.ns() - at % width.ns());
    bins[bin] += per_ns * static_cast<double>(inside);
    first = std::min(first, bin);
    end = std::max(end, bin + 1);
    at += inside;
  }
}

// A timeline's bins have doubled from the same first width, so each lies within one final bin.
void LinkHistory::Row::add(const Timeline& timeline, Time width) {
  for (const Timeline::Stretch& stretch : timeline.stretches_) spread(stretch, width);
  for (std::int64_t bin = 0; timeline.binned_ && bin < std::ssize(timeline.binned_->bins()); ++bin) {
    const Time start = timeline.binned_->width() * bin;
    const Bytes bytes{timeline.binned_->bins()[bin]};
    if (bytes != Bytes{}) spread({bytes, start, start + Time::from_ns(1)}, width);
  }
}

void LinkHistory::Row::add(const Row& other, double weight) {
  for (std::int64_t bin = other.first; bin < other.end; ++bin) bins[bin] += other.bins[bin] * weight;
  first = std::min(first, other.first);
  end = std::max(end, other.end);
}

void LinkHistory::Row::move_to(Bins& shares, std::int64_t job) {
  constexpr Bytes rounding{1e-3};
  Bytes owed;  // a bin that had too much taken out passes that on
  for (std::int64_t bin = first; bin < end; ++bin) {
    const Bytes bytes = Bytes{bins[bin]} + owed;
    owed = std::min(bytes, Bytes{});
    if (bytes <= rounding) continue;
    std::vector<Share>& own = shares[std::min(bin, std::ssize(shares) - 1)];
    const auto named = own.begin() + static_cast<std::ptrdiff_t>(std::min(own.size(), most_jobs_in_a_bin));
    own.insert(std::find_if(own.begin(), named, [&](const Share& other) { return other.bytes < bytes; }), {job, bytes});
    if (own.size() <= most_jobs_in_a_bin) continue;
    own[most_jobs_in_a_bin].job = other_jobs;
    if (own.size() == most_jobs_in_a_bin + 1) continue;
    own[most_jobs_in_a_bin].bytes += own.back().bytes;
    own.pop_back();
  }
  clear();
}

void LinkHistory::Row::clear() {
  if (first < end) std::fill(bins.begin() + first, bins.begin() + end, 0);
  first = most_bins;
  end = 0;
}

std::vector<LinkHistory::Bins> LinkHistory::shares(std::span<const LinkId> links, Time length) {
  const Time width = bin_width(length);
  std::vector<Bins> shares(links.size(), Bins((length.ns() - 1) / width.ns() + 1));
  std::vector<Row> of_job(links.size());
  Row of_route;
  std::ranges::stable_sort(entries_, {}, &Entry::job);
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    auto use = entry->demand->begin();
    for (std::size_t i = 0; i < links.size() && use != entry->demand->end(); ++i) {
      if (use->link < links[i])
        use = std::ranges::lower_bound(use, entry->demand->end(), links[i], {}, &LinkWeight::link);
      if (use == entry->demand->end() || use->link != links[i]) continue;
      if (of_route.end == 0) of_route.add(entry->timeline, width);
      of_job[i].add(of_route, use->weight);
    }
    of_route.clear();
    if (entry + 1 != entries_.end() && entry[1].job == entry->job) continue;
    for (std::size_t i = 0; i < links.size(); ++i) of_job[i].move_to(shares[i], entry->job);
  }
  return shares;
}

}  // namespace clustersim
