#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "workloads/kinds/serving/replica.h"
#include "workloads/kinds/serving/request_router.h"

namespace clustersim {

// Hands requests from a pool that prefills to one that decodes. The decoding replica pulls a request's KV cache over
// the network once it has room; until that has come, the prefilling replica keeps its copy and the first token waits.
class KvTransfers : NonCopyable {
 public:
  // `caches` are by decoding replica. `evacuate` is called when a cache has come to a replica that is down.
  KvTransfers(const Allocation& allocation, const ServingWorkload& service, Sender& sender, ServiceClock& clock,
              std::deque<Replica>& prefill, std::deque<Replica>& decode, std::vector<SequenceCache> caches,
              std::function<void(Replica&)> evacuate);
  ~KvTransfers();

  bool could_decode(const Request& request) const;
  void hand_over(Request& request);
  void fetch(Request& request);
  void refresh_routers();
  // The replica has other GPUs. Transfers under way keep their old routes.
  void reconnect(const Replica& moved);

  Weighted<Samples>& times() { return times_; }
  // Summed over the requests so far: their time to the first token, and the part of it that contention added here.
  Seconds waited() const { return waited_; }
  Seconds delayed() const { return delayed_; }
  // How long the network needs for the caches so far, at its bottleneck.
  Seconds time_needed() const;

 private:
  struct Connection {
    Sender::RouteId route = 0;
    Transfer byte;  // for each byte of a cache
    Bytes sent;
    int sending = 0;
    Time since;    // when `sending` last changed
    Seconds busy;  // until then

    Seconds busy_until(Time now) const { return sending > 0 ? busy + (now - since).seconds() : busy; }
    void count_sending(int change, Time now);
  };
  // The decoding replicas that one prefilling replica sends to: consecutive ones from `first`, wrapping round.
  struct Partners {
    std::size_t first;
    RequestRouter router;
    std::vector<Connection> connections;
  };
  // One cache on its way.
  struct Fetch {
    Request* request = nullptr;
    Connection* connection = nullptr;
    Time start;
    EventId latency{};  // after which its bytes are sent
    Sender::RouteId route = 0;
    Bytes bytes{};
  };

  void connect(Connection& connection, std::size_t from, std::size_t to);
  void send(Fetch& fetch);
  void count(const Fetch& fetch);
  void arrive(Request& request, Time start);

  const Allocation& allocation_;
  Sender& sender_;
  ServiceClock& clock_;
  std::deque<Replica>& prefill_;
  std::deque<Replica>& decode_;
  std::vector<SequenceCache> caches_;
  double typical_tokens_;  // of a transfer, for the protocol and its latency
  Time overhead_;
  std::function<void(Replica&)> evacuate_;
  std::vector<Partners> partners_;
  std::deque<Fetch> fetches_;
  std::vector<Fetch*> unused_;
  Weighted<Samples> times_;
  Seconds waited_, delayed_;
};

}  // namespace clustersim
