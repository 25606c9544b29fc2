#pragma once

#include <deque>
#include <functional>

#include "workloads/kinds/serving/kv_transfers.h"
#include "workloads/kinds/serving/sampling_policy.h"
#include "workloads/kinds/serving/saturation.h"
#include "workloads/kinds/serving/service_meter.h"
#include "workloads/steps/fast_forward.h"

namespace clustersim {

// Simulates a long service in windows. Between them it *rests*: its clock stops, with every request where it was, and
// the time goes into the books as more of the window before it. sampling_policy.h says how long a window is.
class ServiceSampler : public SampledSender, NonCopyable {
 public:
  struct Parts {
    ServiceClock& clock;
    Sender& sender;
    Arrivals& arrivals;
    ServiceMeter& meter;
    Saturation& saturation;
    std::vector<std::deque<Replica>*> pools;
    KvTransfers* transfers;
    std::function<void(std::int64_t id, Time arrival)> pass;  // a request that came during a rest
  };

  ServiceSampler(const Allocation& allocation, const ServingWorkload& service, const SamplingPlan& plan, Parts parts);
  ~ServiceSampler() override;

  // Ends any rest, and has the service simulated in full until it has settled. Call it before anything changes.
  void unsettle() override;
  void replicas_change();  // the same, and their caches have to fill again

  std::optional<Seconds> lets_rivals_jump() override;
  bool wants_rest() const override { return is_due_ && !parts_.arrivals.has_ended(); }
  void rest() override;
  void wake() override;
  void rivals_landed() override;

 private:
  // Sums over the last windows, each of which counts half as much as the next.
  struct Recent {
    double requests = 0, misses = 0;
    Seconds in_flight, queued;
  };
  struct Contention {
    Seconds busy, delayed;                 // of iterations
    Seconds waited, delayed_by_transfers;  // of first tokens
  };

  Seconds elapsed() const { return (world_.events.now() - start_).seconds(); }
  std::optional<Frequency> capacity();
  std::optional<ServiceState> state();
  Contention contention() const;
  Seconds time_for_arrivals() const;
  void set_gpus_resting(bool resting) const;
  void begin_window();
  void end_window();
  void close_window(Time rest_start);

  const Allocation& allocation_;
  World& world_;
  const ServingWorkload& service_;
  SamplingPlan plan_;
  Parts parts_;
  Time start_;
  EventId timer_;

  Time unsettled_;                // when the service last had a change or a backlog
  std::int64_t caches_lost_ = 0;  // the requests simulated before a replica last failed or came back
  Time window_start_;
  Seconds planned_rest_;  // after this window
  bool is_due_ = false;   // it would rest, but for its rivals
  std::optional<Time> rest_start_;

  Recent recent_;
  double misses_ = 0;      // so far, with their weights
  Seconds communicating_;  // in the ledger at the window's start
  Contention at_landing_;
};

}  // namespace clustersim
