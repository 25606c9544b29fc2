#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "sim/event_queue.h"
#include "sim/network/link_history.h"
#include "sim/network/network.h"
#include "sim/network/port.h"
#include "sim/network/transfer.h"
#include "sim/results/series.h"

namespace clustersim {

class Claims;
class Pauses;
class Sender;
struct Claim;
struct PausableRoute;

// The shared network, as jobs see it. They declare their routes, so it knows which links are *tight*: wanted by more
// transfers at once than they can carry. Only those reach the max-min solver. Of tight links that the same routes use
// with the same weights, only the narrowest does ("folding").
//
// On a lossless fabric without congestion control, a transfer can also be paused by a full link that it does not cross.
// The senders that this may happen to are *exposed*, and `Pauses` gives their transfers limits.
class Traffic : NonCopyable {
 public:
  // Bytes over time are kept for each of the links' `tiers`; a negative tier is left out. With `ports`, one for each
  // link, the fabric has only PFC.
  Traffic(EventQueue& events, std::span<const Bandwidth> capacities, std::span<const int> tiers, Time bin,
          std::vector<Port> ports = {});
  ~Traffic();

  // Calls `listener`, once rates are about to settle, for each sender whose rivals or links may have changed.
  void on_change(std::function<void(const Sender&)> listener) { listener_ = std::move(listener); }

  // The most that can ever be sent to each of these links, since narrower ones lie on every way to it. Senders that
  // share a link with room for that much are not rivals, whatever their routes add up to.
  void set_ceilings(std::map<LinkId, Bandwidth> ceilings) { ceilings_ = std::move(ceilings); }

  struct LinkState {
    LinkId link;
    Bandwidth capacity;
    Demand detour;  // the links that each connection crosses in its place, if any
  };
  // Transfers under way continue, at the new capacities and over any detours.
  void change_links(std::span<const LinkState> states);

  // How many streams, of all senders, have declared a route over the link.
  int streams_on(LinkId link);
  // The sum over the senders of the share of the link that each takes when it sends alone.
  double claimed_share(LinkId link);

  // Call it before any sender is made.
  void keep_history(Time first_bin, int links_of_each_tier);
  LinkHistory* history() const { return history_.get(); }  // complete once the senders are gone; null if none is kept

  // The links of all the transfers that the solver has been given: a measure of its work.
  std::int64_t links_solved() const { return links_solved_; }

  // Complete once the senders are gone, and empty if there were none. The peak of a link that is not tight is what its
  // users draw when they coincide.
  const std::vector<Bytes>& bytes() const { return bytes_; }
  const std::vector<Bandwidth>& peaks() const { return peaks_; }
  const std::vector<Series>& bytes_by_tier() const { return bytes_by_tier_; }

 private:
  friend class Sender;

  std::uint64_t admit_sender();
  std::vector<Sender*> users_of(std::span<const LinkState> states) const;
  std::shared_ptr<const Demand> diverted(const std::shared_ptr<const Demand>& demand) const;
  void changed(Sender& sender);
  void withdraw(Sender& sender);
  void refresh();
  void claim_links(Sender& sender);
  void claim_route(Sender& sender, int route);
  Claim all_claims(LinkId link) const;
  bool is_tight(LinkId link, const Claim& all) const;
  void fold_links(Sender& sender);
  bool can_overfill(LinkId link) const;
  void fold_routes(Sender& sender);
  void take_peaks(Sender& sender);
  void cancel(Network::Id transfer);

  // Only with `pauses_`.
  bool can_cause_pause(const Sender& sender) const;
  bool passes_pauses(LinkId link) const;
  std::vector<Sender*> neighbours(const Sender& sender) const;
  void find_exposed();
  std::vector<LinkId> pausable_links(const Sender& sender) const;
  void expose_routes(Sender& sender);
  void expose(Sender& sender, std::size_t slot);
  void release(Network::Id transfer);
  void request_pauses();

  EventQueue& events_;
  std::span<const int> tiers_;
  Network network_;
  std::span<const Bandwidth> capacities_;  // the network's
  std::unique_ptr<Claims> claims_;
  std::vector<bool> marked_;  // by link; all false between uses
  std::map<LinkId, Demand> detours_;
  std::vector<Sender*> stale_;  // whose links need folding again
  std::vector<Sender*> unannounced_;
  std::map<LinkId, Bandwidth> ceilings_;
  std::uint64_t senders_made_ = 0;
  std::int64_t links_solved_ = 0;
  bool announcing_ = false;
  std::function<void(const Sender&)> listener_;
  std::vector<Bytes> bytes_;
  std::vector<Bandwidth> peaks_;
  std::vector<Series> bytes_by_tier_;
  std::unique_ptr<LinkHistory> history_;
  std::vector<Sender*> followed_;
  Time rates_changed_;
  std::unique_ptr<Pauses> pauses_;                        // null with congestion control
  std::vector<std::pair<Sender*, std::size_t>> exposed_;  // by transfer in `pauses_`: its sender and slot
  bool pauses_requested_ = false;
};

// One job's access to the shared network. Destroying it cancels its transfers and withdraws its routes.
class Sender : NonCopyable {
 public:
  using RouteId = std::int32_t;
  static constexpr int no_stream = -1;

  Sender(Traffic& traffic, std::int64_t job) : traffic_(traffic), job_(job), serial_(traffic.admit_sender()) {}
  ~Sender();

  // Says that transfers will use `demand`. As in CUDA, the transfers of one stream run one at a time, so they never
  // contend with each other. With `no_stream`, any number may run at once. Declare routes when the job starts: each
  // change makes the network fold its links again.
  RouteId declare(std::shared_ptr<const Demand> demand, int stream);

  // A quiet route has no tight link, and no pause reaches it. Nothing can slow it, so a caller may add `bytes /
  // rate_alone` to a delay of its own, and make no event. The answer changes as jobs start and end, and is cheap to ask
  // for.
  bool quiet(RouteId route);
  Bandwidth rate_alone(RouteId route) const { return routes_[route].rate_alone; }

  // Moves bytes, with no latency, and calls `done` from an event. It does not count them. Returns a small number that
  // names the transfer until it ends, and is then used again.
  std::size_t send(RouteId route, Bytes bytes, Bandwidth limit, std::function<void()> done);
  Bytes cancel(std::size_t slot);  // returns what it had still to move
  void cancel_all();
  // Cancels the transfers of a stream, and gives up its routes.
  void withdraw(int stream);
  // Takes all its transfers off the network, and later lets them go on. In between, it sends and cancels nothing.
  void suspend();
  void resume();

  // Adds bytes per connection, sent or only timed, to the links' totals. Its cost does not grow with the links.
  void count(RouteId route, Bytes bytes, Time start, Time end);
  // For a transfer that was just sent, and that will be counted from `counted_from` until it ends or is cancelled. The
  // links' history then has its bytes when they really move.
  void follow(std::size_t slot, Time counted_from);
  void set_owner(std::int64_t job) { owner_ = job; }  // in that history, if not its own `job`
  // Counts the bytes since the last call again, `times` over.
  void count_again(double times, Time start, Time end);

  // Senders with the same signature move the same bytes in the same times while their rivals send nothing, and their
  // tight links reach the same peaks. There is none where pauses or other senders have a say even then.
  std::optional<std::uint64_t> signature_alone();
  // The peaks of its tight links since `watch_peaks`, unless the links have been folded again in between.
  void watch_peaks();
  std::optional<std::vector<Bandwidth>> watched_peaks();
  // The same if transfers with these routes and limits ran one at a time.
  std::vector<Bandwidth> peaks_alone(std::span<const std::pair<RouteId, Bandwidth>> limits) const;
  // By route, about the least rate that its other streams can leave it.
  std::vector<Bandwidth> rates_when_crowded() const;
  // Credits its links with those of a sender of the same signature.
  void reach_peaks(std::span<const Bandwidth> peaks);

  // As `Traffic::on_change`, for this sender alone.
  void on_change(std::function<void()> listener) { listener_ = std::move(listener); }

  std::int64_t job() const { return job_; }
  // The other jobs that share a tight link with this one, or a link that may be paused, in ascending order.
  const std::vector<std::int64_t>& rivals() const { return rivals_; }
  // How often the capacity of one of its links has changed.
  std::int64_t link_changes() const { return link_changes_; }

 private:
  friend class Traffic;

  using TierWeights = std::vector<std::pair<int, double>>;  // the sum of a route's weights in each tier that it uses
  struct Route {
    std::shared_ptr<const Demand> declared;
    std::shared_ptr<const Demand> demand;  // with detours
    int stream;
    Bandwidth rate_alone;
    const TierWeights* tier_weights = nullptr;
    std::size_t first_folded = 0, folded_count = 0;  // in `folded_`
    Bytes counted;
    LinkHistory::Timeline timeline;
    Bytes recent;                                   // counted since `count_again`
    Bandwidth offered;                              // with PFC: its rate alone if no switch held it back
    std::shared_ptr<const PausableRoute> pausable;  // null unless it is exposed
  };
  struct TightLink {
    LinkId link;
    std::int32_t place;  // of its representative
  };
  // Of a transfer that is followed. The history has all of its bytes but those that were `left`.
  struct Course {
    Time counted_from;
    Bytes bytes, left;
    Time as_of;
  };
  struct InFlight {
    RouteId route = -1;
    Network::Id transfer = -1;
    Bandwidth limit;
    std::function<void()> done;
    Course course;
  };
  struct Suspended {
    InFlight transfer;
    Bytes left;
  };

  // What the solver sees of the route.
  std::span<const LinkWeight> folded(const Route& route) const {
    return std::span(folded_).subspan(route.first_folded, route.folded_count);
  }
  std::vector<RouteId> routes_by_stream() const;
  std::vector<std::int32_t> places_of_folded() const;
  bool resolve(Route& route);
  void resolve_routes();
  void flush_bytes(Route& route);
  void launch(std::size_t slot, Bytes bytes);
  void hold(std::size_t slot, Bandwidth rate);
  void arrived(std::size_t slot);
  void record(InFlight& transfer, Bytes left, Time time);
  void record_progress(Time steady_since);
  void record_end(InFlight& transfer, Bytes left, bool will_be_counted);
  void tidy_rivals();
  std::vector<Bandwidth> take_peaks();

  Traffic& traffic_;
  std::int64_t job_;
  std::int64_t owner_ = job_;
  std::uint64_t serial_;
  std::function<void()> listener_;
  std::vector<Route> routes_;
  std::vector<LinkWeight> folded_;
  std::set<TierWeights> tier_weights_;  // most routes share theirs with others
  std::vector<LinkId> links_;           // claimed
  std::vector<TightLink> tight_;
  // Of tight links that the same routes use alike, the solver sees only the narrowest.
  std::vector<LinkId> representatives_;
  std::vector<std::int64_t> rivals_;
  std::vector<InFlight> in_flight_;
  std::vector<Suspended> suspended_;
  std::vector<std::size_t> free_slots_;
  std::int64_t link_changes_ = 0;
  bool claimed_ = true;
  bool stale_ = false;
  bool exposed_ = false;
  bool shares_roomy_link_ = false;  // a tight one that cannot be overfilled
  bool watching_peaks_ = false;
  bool followed_ = false;
};

}  // namespace clustersim
