#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/event_queue.h"
#include "sim/network/deadlines.h"
#include "sim/network/max_min.h"
#include "sim/network/transfer.h"

namespace clustersim {

// Moves bytes over links at weighted max-min fair rates. All changes of one instant share one solve, in its `settle`
// phase.
class Network : NonCopyable {
 public:
  using Id = std::int32_t;  // valid until the transfer is done or cancelled, and then reused

  Network(EventQueue& events, std::span<const Bandwidth> capacities);

  // Each connection carries `bytes`, at no more than `limit`. `links` is copied and may be empty. `done` is called from
  // a `happen` event, never from within this call.
  Id start(std::span<const LinkWeight> links, Bytes bytes, Bandwidth limit, std::function<void()> done);
  // Moves what is left of a transfer onto other links.
  void reroute(Id transfer, std::span<const LinkWeight> links);
  void reroute(Id transfer, std::span<const LinkWeight> links, Bandwidth limit);  // with a new limit
  void cancel(Id transfer);
  // No transfer may be using the link.
  void set_capacity(LinkId link, Bandwidth capacity) { solver_.set_capacity(link, capacity); }
  std::span<const Bandwidth> capacities() const { return solver_.capacities(); }

  // Calls `listener` before any transfer ends and before each solve. Between two calls the rates are steady.
  void before_rates_change(std::function<void()> listener) { listener_ = std::move(listener); }

  Bytes remaining(Id transfer) const;
  Bandwidth rate(Id transfer) const;  // as of the last solve
  // The highest load that a link has carried since this was last asked of it.
  Bandwidth take_peak(LinkId link) { return solver_.take_peak(link); }

 private:
  struct Progress {
    Bytes left;  // at `since`
    Time since;
    Bandwidth rate;

    Bytes left_at(Time time) const;
    Time end() const;
  };
  // Transfers with the same bottleneck run at the same rate, so the differences between their bytes left never change.
  // A new rate then updates only the one that will finish first.
  struct FlowGroup {
    Progress first;
    std::vector<Id> members;  // as of the last solve
  };
  static constexpr std::int32_t no_group = 0;
  struct Membership {
    std::int32_t group = no_group;
    Bytes extra;  // bytes left beyond those of the group's first
  };
  struct ActiveTransfer {
    Progress alone;  // when it is in no group; it then ends at `timer`
    EventId timer;
    Bandwidth limit;
    bool in_solver = false;
    std::function<void()> done;
  };

  Progress progress(Id transfer) const;
  void attach(Id transfer, std::span<const LinkWeight> links);
  void detach(Id transfer);
  void run_alone(Id transfer, Bandwidth rate);
  void finish(Id transfer);
  void finish_due();
  void request_solve();
  void solve();
  void gather(std::span<const Id> members);
  void retime(const MaxMin::FlowGroup& changed);

  EventQueue& events_;
  MaxMin solver_;
  std::vector<ActiveTransfer> transfers_;
  std::vector<Membership> memberships_;  // by transfer
  std::vector<Id> free_ids_;
  std::vector<FlowGroup> groups_;
  Deadlines ends_;  // by group; only the earliest has an event
  EventId first_end_;
  bool solve_requested_ = false;
  std::function<void()> listener_;
};

}  // namespace clustersim
