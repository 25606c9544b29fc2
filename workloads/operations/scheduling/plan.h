#pragma once

#include <vector>

#include "workloads/operations/scheduling/allocator.h"
#include "workloads/operations/scheduling/availability.h"

namespace clustersim {

struct Reservation {
  Time start = Time::never();  // when there is no room at any time
  Time end = Time::never();
  std::vector<Piece> pieces;
};

// Which GPUs will be free when, if running jobs last as long as planned and reservations are kept. The time that it is
// asked about as `now` never goes back.
class Plan {
 public:
  explicit Plan(Allocator& allocator);

  // What is free now and stays so until `end`, or all of that which the footprint's policy might take.
  std::span<const Piece> openings(const Footprint& footprint, Time now, Time end);
  int room(int gpu_set, Time from, Time to) { return availability(gpu_set).room(from, to).gpus; }
  // No reservation starts between the time returned and `time`.
  Time last_start_before(Time time) const;

  // The first time at which the job fits, on the nodes that it leaves idle for the shortest time. A good `guess` at
  // that time makes the search quicker, and none changes its result.
  Reservation earliest(const Footprint& footprint, Time now, Time length, const Applicant& applicant, Time guess);
  void add(const Reservation& reservation);
  void remove(const Reservation& reservation);
  void remove_all();

 private:
  struct ReservedGpus {
    Time start, end;
    int gpus;
    bool operator==(const ReservedGpus&) const = default;
  };
  // It is brought up to date only when it is asked for.
  struct Profile {
    std::uint64_t changes = 0;           // the GPU set's count when `running` was built
    std::optional<std::size_t> entered;  // how many of the reservations are in `all`; none when that is stale
    Availability running, all;           // without the reservations, and with them
    std::vector<ReservedGpus> reservations;
  };
  // What is asked of a search.
  struct Query {
    const Footprint& footprint;
    Time now, length;
  };
  struct Ready {
    Time order;  // lowest first
    Piece piece;
  };
  // The last reservation that was of idle nodes and had no other before it.
  struct FirstReservation {
    const Footprint* footprint = nullptr;
    Time length;
    Time valid_until;  // then one of its nodes is due to be idle, which changes their order
    Reservation reservation;
  };

  const Availability& availability(int gpu_set);
  Outlooks& outlooks(int gpus, Time now);
  void outdate(int gpu_set);
  Reservation search(const Query& query, const Applicant& applicant, Time guess);
  Time not_before(const Query& query, Time from, Time guess);
  int most_on_a_node(const PlacementOption& option, int kind) const;  // GPUs
  Time soonest_for(const Query& query, const PlacementOption& option, Time from, Time soonest);
  Time soonest_on_node_count(const Query& query, const PlacementOption& option, Time from, Time soonest);
  bool add_if_ready(const Query& query, int gpu_set, int gpus, Time start);
  void sort_ready();
  std::vector<Piece> fit_at(const Query& query, Time start, const Applicant& applicant);
  std::vector<Piece> idle_nodes_at(const Query& query, Time start);
  Time next_release(Time after);

  Allocator& allocator_;
  std::vector<Profile> profiles_;
  std::vector<Outlooks> outlooks_;  // for each number of GPUs that has been searched for
  IndexSet reserved_;               // the GPU sets that have reservations
  // Those whose reservations the outlooks have yet to be told of, and those of whose they have been told.
  IndexSet untold_, told_;
  std::vector<Time> starts_;  // of the reservations, in order
  FirstReservation first_;
  // Scratch.
  std::vector<Time> times_;
  std::vector<int> in_time_;  // has every GPU set that `soonest_for` last found to have room by its result
  std::vector<Ready> ready_;
  std::vector<Piece> openings_;
};

}  // namespace clustersim
