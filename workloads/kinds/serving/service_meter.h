#pragma once

#include <cstdint>
#include <vector>

#include "workloads/job/trace.h"
#include "workloads/kinds/serving/results.h"
#include "workloads/kinds/serving/service_clock.h"
#include "workloads/kinds/serving/token_gaps.h"

namespace clustersim {

// In the order of their codes in /requests.
enum class RequestOutcome : std::uint8_t { completed, rejected, unfinished };

// The tables that serving jobs write.
TableSchema requests_schema();
TableSchema serving_series_schema();

// What a service's requests went through, for its results and its tables.
class ServiceMeter {
 public:
  // What was seen in one window of a sampled service, or in the whole run of any other.
  struct Measures {
    void add(const Measures& other, double weight);

    Samples ttft, tpot, latency, queue;
    double arrived = 0, preemptions = 0;
    double judged = 0, on_time = 0;                                 // by the SLO
    double input_tokens = 0, prefix_tokens = 0, cached_tokens = 0;  // of completed requests
    Seconds queued;                                                 // their sum
    Seconds in_flight, batch_size, kv_use;                          // integrals over time
  };

  ServiceMeter(const Allocation& allocation, const ServingWorkload& service, const ServiceClock& clock,
               ServiceResults& results);

  void arrive(const Request& request);
  void leave(const Request& request, RequestOutcome outcome);
  // A request that was not simulated counts only in the totals.
  void pass(const Request& request, RequestOutcome outcome);
  const Measures& window() const { return measures_.window(); }
  // What was measured since the last call counts `weight` times.
  void close_window(double weight);
  bool writes_requests() const { return static_cast<bool>(requests_); }
  std::int64_t simulated() const { return arrived_ - passed_; }

  TokenGaps& gaps() { return gaps_; }
  // The mean levels of one of the replicas that decode.
  void observe(double sequences, double kv_use, Time start, Time end);
  // Energy above idle, on the cluster's clock.
  void draw(Energy energy, Time start, Time end) { active_energy_.add(energy.value, start - start_, end - start_); }

  // The share of the completed requests' prefixes that was cached.
  double prefix_hits() const;

  // Writes the series, and completes the results on requests. Given the time in which they were served at full
  // flow, its rates are over that, which leaves out its filling and its drain.
  void stop(std::optional<Seconds> arrival_span);

 private:
  struct Served {
    void add(const Request& request) {
      ++requests;
      input_tokens += static_cast<double>(request.input_tokens);
      output_tokens += static_cast<double>(request.output_tokens);
    }

    double requests = 0, input_tokens = 0, output_tokens = 0;
  };

  Seconds add(Series& level, double height, Time start, Time end) const;
  void count_total(const Request& request, RequestOutcome outcome);
  void count_in_flight(int change);
  bool within_slo(const Request& request) const;
  void write_request(const Request& request, RequestOutcome outcome, Time end) const;
  void write_series() const;
  void report_energy(Seconds length, std::optional<Seconds> arrival_span);
  void report_slo(const Measures& all, std::optional<Seconds> arrival_span);

  const Allocation& allocation_;
  const ServingWorkload& service_;
  const ServiceClock& clock_;
  ServiceResults& results_;
  Table requests_, series_;
  bool generates_tokens_;
  Time start_, last_change_;
  Time warm_;  // requests that come sooner count in the totals, but not in the latencies or against the SLO
  std::int64_t present_ = 0;
  Series in_flight_, batch_size_, kv_use_;

  Series active_energy_{Time::from_ns(1000)};

  std::vector<bool> on_time_;   // of those that the SLO judges, in the order in which they left
  Served completed_, running_;  // the latter at the end
  std::int64_t arrived_ = 0, passed_ = 0;
  Weighted<Measures> measures_;
  TokenGaps gaps_{warm_};
};

}  // namespace clustersim
