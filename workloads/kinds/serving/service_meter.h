#pragma once

#include <cstdint>

#include "workloads/job/trace.h"
#include "workloads/kinds/serving/results.h"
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
  ServiceMeter(const Allocation& allocation, const ServingWorkload& service, ServiceResults& results);

  void arrive() { count_in_flight(1); }
  void leave(const Request& request, RequestOutcome outcome);
  TokenGaps& gaps() { return gaps_; }
  // The mean levels of one of the replicas that decode.
  void observe(double sequences, double kv_use, Time start, Time end);

  // The share of the completed requests' prefixes that was cached.
  double prefix_hits() const { return prefix_tokens_ > 0 ? cached_tokens_ / prefix_tokens_ : 0; }

  // Writes the series, and completes the results on requests.
  void stop();

 private:
  struct Level {
    explicit Level(Time bin) : over_time(bin) {}

    Seconds integral;
    Series over_time;
  };

  void add(Level& level, double height, Time start, Time end) const;
  void count_in_flight(int change);
  bool within_slo(const Request& request) const;
  void write_request(const Request& request, RequestOutcome outcome, Time end) const;
  void write_series() const;

  const Allocation& allocation_;
  const ServingWorkload& service_;
  ServiceResults& results_;
  Table requests_, series_;
  bool generates_tokens_;
  Time start_, last_change_;
  Time warm_;  // requests that come sooner count in the totals, but not in the latencies or against the SLO
  std::int64_t present_ = 0;
  Level in_flight_, batch_size_, kv_use_;

  std::int64_t on_time_ = 0, late_ = 0;
  double input_tokens_ = 0, output_tokens_ = 0, prefix_tokens_ = 0, cached_tokens_ = 0;
  Samples ttft_, tpot_, latency_, queue_;
  TokenGaps gaps_{warm_};
};

}  // namespace clustersim
