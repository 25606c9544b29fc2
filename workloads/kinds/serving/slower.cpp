// What becomes of a service's results if its replicas are slower than predicted. docs/models/intervals.md has the
// formulas.

#include <cmath>

#include "workloads/job/slowdown.h"
#include "workloads/kinds/serving/results.h"

namespace clustersim {
namespace {

// Requests share a replica as in processor sharing, where one that takes `alone` waits alone * load / (1 - load). This
// is Akcelik's form of that for arrivals that last for a `span`, which goes on into the backlog of an overload.
Seconds queueing_delay(Seconds alone, double load, Seconds span) {
  return span / 4 * (load - 1 + std::sqrt((load - 1) * (load - 1) + 8 * load * (alone / span)));
}

// The time alone that gives this mean latency.
Seconds time_alone_for(Seconds latency, double load, Seconds span) {
  const Seconds delay = span / 4 * (std::sqrt(1 + 8 * load * (latency / span)) - 1);
  return std::max(latency - delay, latency / 1000);
}

// Factors on what was predicted.
struct ServiceChange {
  double rate = 1, ttft = 1, tpot = 1, latency = 1;
};

// How many times longer decoding could take before the batch or the cache is full, and requests queue instead.
double room_in_batch(const ServiceResults& results) {
  const double fullness = std::max(results.batch_size.value_or(0) / static_cast<double>(results.max_batch),
                                   results.kv_cache_use.value_or(0));
  return std::max(1.0, std::min(1.0, results.loads.highest().value_or(1)) / fullness);
}

// The mean wait in an overload, which begins once latency has grown by `room`. A batch that is not yet full also
// serves less than it could, so it is taken to fill at twice the pace of the backlog.
Seconds backlog_behind_batch(double load, Seconds room, Seconds span) {
  const Seconds queueing = std::max(Seconds{}, span - room / (2 * (load - 1)));
  return queueing * (load - 1) * (queueing / span) / 2;
}

ServiceChange change_of_open_load(const ServiceResults& results, Seconds span, double slowdown, double first_token) {
  const double load = results.loads.highest().value();
  const Seconds latency{results.latency.value().mean};
  const Seconds ttft{results.ttft.value_or(*results.latency).mean};
  const Seconds alone = time_alone_for(latency, load, span);
  const auto latency_at = [&](double times) {
    return alone * times + queueing_delay(alone * times, load * times, span);
  };
  const double growth = latency_at(slowdown) / latency_at(1);

  // Once the batch is full, the rest of the growth is a wait for the first token.
  const double room = room_in_batch(results);
  // A batch has a fixed cost too, so tokens speed up less than a queue would. This follows simulated services.
  const double busy = std::min(load, 0.85);
  const double least_tpot =
      slowdown < 1 && load * slowdown < 1 ? slowdown * (1 - busy) / (1 - busy * slowdown) : slowdown;
  const double tpot = std::min(std::max(growth, least_tpot), slowdown * room);
  const Seconds decoding = (latency - ttft) * tpot;
  const Seconds unqueued = std::max(ttft - Seconds{results.queue.value_or(Statistic{}).mean},
                                    std::min(ttft, Seconds{results.tpot.value_or(Statistic{}).mean}));
  const Seconds least = load < 1 && load * slowdown > 1
                            ? backlog_behind_batch(load * slowdown, (latency - ttft) * slowdown * (room - 1), span)
                            : unqueued * std::min(slowdown, 1.0);
  const double queued = std::max(latency * growth - decoding, least) / ttft;
  const double first = slowdown > 1 ? std::max(first_token, queued) : std::min(first_token, queued);
  return {.rate = std::max(1.0, load) / std::max(1.0, load * slowdown),
          .ttft = first,
          .tpot = tpot,
          .latency = (ttft * first + decoding) / latency};
}

// As many as give the same load, less the room that the SLO leaves: latency grows as 1 / (1 - load). None if its own
// replicas are too few already, or if no number would meet the SLO.
std::optional<double> replicas_needed(const ServingWorkload& service, const ServiceResults& results, double slowdown) {
  const OfferedLoads& loads = results.loads;
  if (!loads.highest() || !results.serves_well() || (held_peak(service.requests) && loads.peak > 1.0))
    return std::nullopt;
  const double load = loads.peak.value_or(*loads.highest());
  const auto bearable_load = [&](double times) {
    return load < 1 ? 1 - times * (1 - load) * std::min(1.0, share_of_slo_used(service.slo, results)) : load;
  };
  const double own = service.replicas;
  if (slowdown > 1) {
    const double bearable = bearable_load(slowdown);
    return when(bearable > 0, std::max(own, std::ceil(own * slowdown * load / std::max(load, bearable))));
  }
  // Where many are spare already, their number is the user's choice, and owes nothing to their speed.
  return load < 0.7 * bearable_load(1) ? own : std::ceil(own * slowdown);
}

void report_times(Metrics& metrics, std::string_view key, const std::optional<Statistic>& times, double factor) {
  const Statistic own = times.value_or(Statistic{not_known, not_known, not_known, not_known, not_known});
  const auto parts = [&] {
    metrics.add("mean", own.mean * factor, "");
    metrics.add("p99", own.p99 * factor, "");
  };
  metrics.group(key, "", parts, Unit::seconds);
}

}  // namespace

void ServingWorkload::report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                                       const Slowdown& slowdown) const {
  const auto& results = outcome.results<ServiceResults>();
  const double speed = slowdown.times.front();
  const bool open = results.loads.highest().has_value();
  const double first_token = generates_tokens(model) && !is_offline(requests) ? slowdown.times.back() : speed;
  ServiceChange change = open ? change_of_open_load(results, outcome.held.seconds(), speed, first_token)
                              : ServiceChange{1 / speed, first_token, speed, speed};
  if (open && !requests.is_replay()) {
    // This run's arrivals are one sample, and the real ones another.
    const double noise = eighty_percent * std::sqrt(2 / static_cast<double>(results.completed));
    change.rate = Slowdown{{change.rate}, !slowdown.slow}.with_luck(noise);
  }
  const auto report_rate = [&](std::string_view key, std::optional<Frequency> rate) {
    metrics.add(key, rate.value_or(Frequency{not_known}) * change.rate, "");
  };
  report_rate("requests_per_s", results.requests);
  report_rate("input_tokens_per_s", results.input_tokens);
  report_rate("output_tokens_per_s", results.output_tokens);
  report_times(metrics, "ttft_s", results.ttft, change.ttft);
  report_times(metrics, "tpot_s", results.tpot, change.tpot);
  report_times(metrics, "itl_s", results.itl, change.tpot);
  report_times(metrics, "latency_s", results.latency, change.latency);

  const std::optional<double> needed = replicas_needed(*this, results, speed);
  if (metrics.gives(open)) {
    metrics.add("offered_load", results.loads.highest().value_or(not_known) * speed, "", Unit::share);
    metrics.add("replicas", when(needed.has_value(), std::llround(needed.value_or(0))), "");
  }
  const double more_replicas = needed.value_or(replicas) / replicas;
  const double unit_cost =
      slowdown.slow ? std::max(1 / change.rate, more_replicas) : std::min(1 / change.rate, more_replicas);
  report_unit_costs(metrics, bill, unit_cost);
}

}  // namespace clustersim
