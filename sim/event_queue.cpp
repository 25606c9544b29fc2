#include "sim/event_queue.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "sim/supervision.h"

namespace clustersim {
namespace {

// Compares (time, order) without a branch, which in a heap would be mispredicted half of the time.
constexpr auto runs_later = [](const auto& a, const auto& b) {
  return a.time.ns() > b.time.ns() - static_cast<std::int64_t>(a.order > b.order);
};

// As std::push_heap would, but the entry is not first stored and then read back, which stalls the processor.
template <class Entry>
void sift_up(std::vector<Entry>& heap, std::size_t hole, const Entry entry) {
  for (; hole > 0 && runs_later(heap[(hole - 1) / 2], entry); hole = (hole - 1) / 2) heap[hole] = heap[(hole - 1) / 2];
  heap[hole] = entry;
}

// Puts the entry in place of the first one.
template <class Entry>
void sift_down(std::vector<Entry>& heap, const Entry entry) {
  const std::size_t last = heap.size() - 1;
  std::size_t hole = 0;
  for (std::size_t child = 1; child <= last; hole = child, child = 2 * hole + 1) {
    child += static_cast<std::size_t>(runs_later(heap[child], heap[std::min(child + 1, last)]));
    if (runs_later(heap[child], entry)) break;
    heap[hole] = heap[child];
  }
  heap[hole] = entry;
}

}  // namespace

EventId EventQueue::at(Time time, Action action, Phase phase) {
  if (time < now_) throw std::logic_error("an event was scheduled in the past");
  if (time == Time::never()) return {};
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const EventId event{free_slots_.back(), (static_cast<std::uint64_t>(phase) << 62U) | ++sequence_};
  free_slots_.pop_back();
  slots_[event.slot].action.swap(action);
  slots_[event.slot].order = event.order;
  // Most events schedule another, which takes the entry of the one that is running: half the work of a pop and a push.
  if (!heap_.empty() && cancelled(heap_.front())) {
    sift_down(heap_, {time, event.order, event.slot});
  } else {
    heap_.emplace_back();
    sift_up(heap_, heap_.size() - 1, {time, event.order, event.slot});
  }
  return event;
}

void EventQueue::cancel(EventId event) {
  if (event.order == 0 || slots_[event.slot].order != event.order) return;
  release(event.slot);
  // Lazy deletion: cancelled entries stay in the heap until they outnumber the live ones.
  if (heap_.size() > 64 + 2 * (slots_.size() - free_slots_.size())) {
    std::erase_if(heap_, [this](const Entry& entry) { return cancelled(entry); });
    std::ranges::make_heap(heap_, runs_later);
  }
}

void EventQueue::shift(const std::vector<EventId>& by_slot, Time delay) {
  for (Entry& entry : heap_) {
    if (entry.slot < by_slot.size() && by_slot[entry.slot].order == entry.order) entry.time += delay;
  }
  std::ranges::make_heap(heap_, runs_later);
}

Time EventQueue::next_time() {
  while (!heap_.empty() && cancelled(heap_.front())) pop();
  return heap_.empty() ? Time::never() : heap_.front().time;
}

bool EventQueue::run_next(Time until) {
  if (next_time() > until || heap_.empty()) return false;
  if (events_run_ % 32 == 0) stop_if_interrupted();
  now_ = heap_.front().time;
  const Action action = release(heap_.front().slot);
  ++events_run_;
  action();
  return true;
}

EventQueue::Action EventQueue::release(std::uint32_t slot) {
  slots_[slot].order = 0;
  free_slots_.push_back(slot);
  return std::exchange(slots_[slot].action, nullptr);
}

void EventQueue::pop() {
  const std::size_t last = heap_.size() - 1;
  std::size_t hole = 0;
  for (std::size_t child = 1; child < last; child = 2 * hole + 1) {
    child += static_cast<std::size_t>(runs_later(heap_[child], heap_[child + 1]));
    if (child == last) break;
    heap_[hole] = heap_[child];
    hole = child;
  }
  sift_up(heap_, hole, heap_[last]);
  heap_.pop_back();
}

}  // namespace clustersim
