#include "workloads/performance/collectives/concurrent_groups.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace clustersim {

const ConcurrentGroups::Sorting& ConcurrentGroups::sorting(GroupOp operation) {
  if (const auto known = sortings_.find(operation); known != sortings_.end()) return known->second;
  Sorting sorting;
  std::vector<int> of_group(gpus_.count());
  std::unordered_map<const GroupShapes::Options*, int> numbers;  // only looked up
  for (int group = 0; group < gpus_.count(); ++group) {
    const auto [entry, added] = numbers.try_emplace(&shapes_.options(gpus_[group], operation), std::ssize(numbers));
    if (added) sorting.options.push_back(entry->first);
    of_group[group] = entry->second;
  }
  for (const auto& [other, alike] : sortings_) {
    if (*alike.of_group == of_group) sorting.of_group = alike.of_group;
  }
  if (!sorting.of_group) sorting.of_group = std::make_shared<const std::vector<int>>(std::move(of_group));
  return sortings_.emplace(operation, std::move(sorting)).first->second;
}

ConcurrentGroups::Choice ConcurrentGroups::choose(GroupOp operation, Bytes size) {
  Choice choice{&sorting(operation)};
  for (const GroupShapes::Options* options : choice.sorting->options) {
    choice.timings.push_back(&Communicator::best_of(options->candidates, size).timing);
    choice.bytes = std::max(choice.bytes, size * choice.timings.back()->share);
  }
  choice.parts.reserve(choice.timings.size());
  for (const Timing* timing : choice.timings) {
    const Bytes bytes = size * timing->share;
    choice.parts.push_back({timing->demand.get(), bytes == choice.bytes ? 1 : bytes / choice.bytes});
  }
  return choice;
}

// Its demand only names the pattern.
Transfer ConcurrentGroups::Choice::transfer(int options, Bandwidth rate_alone, Bytes size) const {
  return timings[options]->on_links(rate_alone).transfer(size);
}

Bandwidth ConcurrentGroups::route(const Choice& choice, int group) {
  const int options = (*choice.sorting->of_group)[group];
  return shapes_.route(gpus_[group], *choice.sorting->options[options], *choice.parts[options].pattern, links_);
}

// Leaves the weights in `sums_`. With `routed`, it also keeps each group's links.
ConcurrentGroups::Sum ConcurrentGroups::add_up(const Choice& choice, std::vector<Routed>* routed) {
  Sum sum{choice.sorting->of_group, choice.parts};
  links_.clear();
  for (int group = 0; group < gpus_.count(); ++group) {
    const int options = (*sum.of_group)[group];
    const std::size_t start = links_.size();
    const Bandwidth rate = route(choice, group);
    const double connections = sum.parts[options].connections;
    for (const auto& [link, weight] : std::span(links_).subspan(start)) sums_.add(link, weight * connections);
    sum.unlike.try_emplace({options, rate}, group);
    routed != nullptr ? routed->push_back({links_.size(), rate}) : links_.clear();
  }
  return sum;
}

const ConcurrentGroups::Sum* ConcurrentGroups::kept(const Choice& choice) const {
  const auto known = std::ranges::find_if(
      kept_, [&](const Sum& sum) { return sum.of_group == choice.sorting->of_group && sum.parts == choice.parts; });
  return known != kept_.end() ? &*known : nullptr;
}

const ConcurrentGroups::Sum& ConcurrentGroups::sum(const Choice& choice) {
  if (const Sum* known = kept(choice)) return *known;
  Sum sum = add_up(choice, nullptr);
  sum.demand = std::make_shared<const Demand>(sums_.take());
  return kept_.emplace_back(std::move(sum));
}

Transfer ConcurrentGroups::together(GroupOp operation, Bytes size) {
  const Choice choice = choose(operation, size);
  const Sum& all = sum(choice);
  Transfer whole{all.demand, choice.bytes};
  for (const auto& [kind, group] : all.unlike) {
    const Transfer own = choice.transfer(kind.first, kind.second, size);
    whole.latency = std::max(whole.latency, own.latency);
    whole.limit = std::min(whole.limit, own.limit / choice.parts[kind.first].connections);
  }
  return whole;
}

const std::vector<Seconds>& ConcurrentGroups::times(GroupOp operation, Bytes size) {
  if (const auto known = times_.find({operation, size}); known != times_.end()) return known->second;
  const Choice choice = choose(operation, size);
  std::vector<Routed> routed;
  routed.reserve(gpus_.count());
  Sum sum = add_up(choice, &routed);
  std::map<std::pair<int, Bandwidth>, Transfer> transfers;
  for (const auto& [kind, group] : sum.unlike) transfers.emplace(kind, choice.transfer(kind.first, kind.second, size));

  const std::span<const Bandwidth> capacities = shapes_.cluster().capacities();
  std::vector<Seconds>& times = times_[{operation, size}];
  times.reserve(routed.size());
  std::size_t next = 0;
  for (const auto& [end, rate_alone] : routed) {
    const Transfer& own = transfers.at({(*sum.of_group)[times.size()], rate_alone});
    Seconds wire = own.bytes / own.limit;
    for (; next < end; ++next) {
      const auto [link, weight] = links_[next];
      if (weight > 0) wire = std::max(wire, choice.bytes * sums_[link] / capacities[link]);
    }
    times.push_back(wire + own.latency);
  }
  sum.demand = std::make_shared<const Demand>(sums_.take());
  if (kept(choice) == nullptr) kept_.push_back(std::move(sum));
  return times;
}

Transfer ConcurrentGroups::fastest(GroupOp operation, Bytes size) {
  const Choice choice = choose(operation, size);
  const auto time = [&](const auto& one) {
    const auto [options, rate_alone] = one.first;
    const Transfer own = choice.transfer(options, rate_alone, size);
    return std::pair(own.time_at(rate_alone), one.second);
  };
  const auto& [kind, group] = *std::ranges::min_element(sum(choice).unlike, {}, time);
  Transfer transfer = choice.transfer(kind.first, kind.second, size);
  links_.clear();
  route(choice, group);
  transfer.demand = shared_demand(links_);
  return transfer;
}

void ConcurrentGroups::mark_shapes_as_used() const {
  for (const auto& [operation, sorting] : sortings_) {
    for (const GroupShapes::Options* options : sorting.options) options->shape->used = true;
  }
}

ConcurrentGroups& GroupPlanner::of(EqualGroups gpus) {
  auto& [key, entry] = *entries_.try_emplace(std::move(gpus)).first;
  entry.used = true;
  return entry.groups ? *entry.groups : entry.groups.emplace(shapes_, work_, key);
}

void GroupPlanner::forget_unused() {
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.used; });
  for (auto& [gpus, entry] : entries_) {
    entry.used = false;
    if (entry.groups) entry.groups->mark_shapes_as_used();
  }
  shapes_.forget_unused();
}

}  // namespace clustersim
