#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/network/transfer.h"
#include "sim/results/series.h"

namespace clustersim {

// Whose bytes crossed a link, and when. Which links are the busiest is known only at the end, so it keeps each route's
// bytes over time with the route's links, and adds them up then.
class LinkHistory {
 public:
  static constexpr std::int64_t most_bins = 256;
  static constexpr std::size_t most_jobs_in_a_bin = 8;
  static constexpr std::int64_t other_jobs = -1;

  // The bytes of one connection of a route.
  class Timeline {
   public:
    void add(Bytes bytes, Time start, Time end, Time first_bin);  // or takes them out again
    bool empty() const { return stretches_.empty() && !binned_; }

   private:
    friend class LinkHistory;
    struct Stretch {
      Bytes bytes;
      Time start, end;
    };

    std::vector<Stretch> stretches_;
    std::unique_ptr<Series> binned_;  // in place of many stretches
  };

  struct Share {
    std::int64_t job;
    Bytes bytes;
  };
  using Bins = std::vector<std::vector<Share>>;  // in each, the largest first

  // It will be asked about `wanted` links of each tier. Past `budget` links of routes, it keeps only the busier ones.
  LinkHistory(Time first_bin, int wanted, std::span<const int> tiers, std::size_t budget = 4'000'000);

  Time first_bin() const { return first_bin_; }
  Time bin_width(Time length);  // of a run that has lasted this long, which never decreases

  void keep(std::int64_t job, std::shared_ptr<const Demand> demand, Timeline timeline);
  // Gives up the links that have been least busy so far, if it holds too much.
  void prune(std::span<const Bytes> bytes, std::span<const Bandwidth> capacities);
  bool knows(LinkId link) const { return forgotten_.empty() || !forgotten_[link]; }

  // For each of the links, which are in ascending order.
  std::vector<Bins> shares(std::span<const LinkId> links, Time length);

 private:
  struct Entry {
    std::int64_t job;
    std::shared_ptr<const Demand> demand;
    Timeline timeline;
  };
  // Bytes in the final bins, of which only `first` to `end` are in use.
  struct Row {
    std::vector<double> bins = std::vector<double>(most_bins);
    std::int64_t first = most_bins, end = 0;

    void spread(Timeline::Stretch stretch, Time width);
    void add(const Timeline& timeline, Time width);
    void add(const Row& other, double weight);
    void move_to(Bins& shares, std::int64_t job);
    void clear();
  };

  Time first_bin_, width_;
  std::size_t followed_;  // of each tier
  std::span<const int> tiers_;
  std::size_t budget_;
  std::size_t held_ = 0;
  std::vector<Entry> entries_;
  std::vector<bool> forgotten_;  // by link; empty until it prunes
};

}  // namespace clustersim
