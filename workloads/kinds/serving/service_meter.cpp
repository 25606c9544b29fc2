#include "workloads/kinds/serving/service_meter.h"

#include <algorithm>
#include <utility>

#include "workloads/job/world.h"

namespace clustersim {

ServiceMeter::ServiceMeter(const Allocation& allocation, const ServingWorkload& service)
    : allocation_(allocation),
      service_(service),
      requests_(allocation.world.trace, allocation.id),
      series_(allocation.world.trace.table(serving_series_schema())),
      generates_tokens_(generates_tokens(service.model)),
      start_(allocation.world.events.now()),
      last_change_(start_),
      warm_(std::max(start_, Time::nearest(allocation.world.settings.warm_up))),
      in_flight_(allocation.world.settings.trace.first_bin()),
      batch_size_(in_flight_),
      kv_use_(in_flight_) {}

void ServiceMeter::add(Level& level, double height, Time start, Time end) const {
  const Seconds area = (end - start).seconds() * height;
  level.integral += area;
  if (series_ && area > Seconds{}) level.over_time.add(area.value, start - start_, end - start_);
}

void ServiceMeter::count_in_flight(int change) {
  const Time now = allocation_.world.events.now();
  add(in_flight_, static_cast<double>(present_), std::exchange(last_change_, now), now);
  present_ += change;
}

void ServiceMeter::arrive() { count_in_flight(1); }

void ServiceMeter::observe(double sequences, double kv_use, Time start, Time end) {
  add(batch_size_, sequences / service_.replicas, start, end);
  add(kv_use_, kv_use / service_.replicas, start, end);
}

// As if whatever is still to come came now.
bool ServiceMeter::within_slo(const Request& request) const {
  const Slo& slo = service_.slo;
  const Time now = allocation_.world.events.now();
  const Time first_token = std::min(request.first_token, now);
  return (!slo.ttft || (first_token - request.arrival).seconds() <= *slo.ttft) &&
         (!slo.tpot || (now - first_token).seconds() <= *slo.tpot * static_cast<double>(request.output_tokens - 1)) &&
         (!slo.latency || (now - request.arrival).seconds() <= *slo.latency);
}

void ServiceMeter::leave(const Request& request, RequestOutcome outcome) {
  const Time now = allocation_.world.events.now();
  count_in_flight(-1);
  requests_.add(request, outcome, now);
  preemptions_ += request.preemptions;
  if (outcome == RequestOutcome::rejected) ++rejected_;
  const bool judged = request.arrival >= warm_;
  const bool late = outcome == RequestOutcome::rejected || !within_slo(request);
  if (judged && late) ++late_;
  if (outcome != RequestOutcome::completed) return;

  ++completed_;
  input_tokens_ += static_cast<double>(request.input_tokens);
  output_tokens_ += static_cast<double>(request.output_tokens);
  cached_tokens_ += static_cast<double>(request.cached_tokens);
  if (!judged) return;
  if (!late) ++on_time_;
  ttft_.add((request.first_token - request.arrival).seconds().value);
  latency_.add((now - request.arrival).seconds().value);
  queue_.add(request.queued.seconds().value);
  if (request.output_tokens > 1) {
    tpot_.add((now - request.first_token).seconds().value / static_cast<double>(request.output_tokens - 1));
  }
}

void ServiceMeter::write_series() {
  const Time length = allocation_.world.events.now() - start_;
  if (!series_ || length == Time{}) return;
  for (Level* level : {&in_flight_, &batch_size_, &kv_use_}) level->over_time.cover(length);
  const Time width = in_flight_.over_time.width();
  for (std::int64_t bin = 0; bin < std::ssize(in_flight_.over_time.bins()); ++bin) {
    const Time from = width * bin;
    const Time to = from + std::min(width, length - from);
    const auto mean = [&](const Level& level) { return level.over_time.bins()[bin] / (to - from).seconds().value; };
    series_.add({allocation_.id, time_cell(start_ + from), time_cell(start_ + to), mean(in_flight_), mean(batch_size_),
                 mean(kv_use_)});
  }
}

Figures ServiceMeter::stop() {
  write_series();
  const auto ratio = [](double part, double whole) {
    return whole > 0 ? Figure::Value(part / whole) : Figure::Value();
  };
  const auto when = [](bool applies, const Figure::Value& value) { return applies ? value : Figure::Value(); };
  const double seconds = (allocation_.world.events.now() - start_).seconds().value;
  const auto on_time = static_cast<double>(on_time_);
  const auto judged = static_cast<double>(on_time_ + late_);
  const bool has_slo = service_.slo.any() && judged > 0;
  return {
      {"completed", completed_},
      {"rejected", rejected_},
      {"requests_per_s", ratio(static_cast<double>(completed_), seconds)},
      {"input_tokens_per_s", when(service_.requests.input_tokens || generates_tokens_, ratio(input_tokens_, seconds))},
      {"output_tokens_per_s", when(generates_tokens_, ratio(output_tokens_, seconds))},
      {"ttft_s", figure_of(ttft_.statistic())},
      {"tpot_s", figure_of(tpot_.statistic())},
      {"latency_s", figure_of(latency_.statistic())},
      {"queue_s", figure_of(queue_.statistic())},
      {"slo_attainment", when(has_slo, ratio(on_time, judged))},
      {"meets_slo", when(has_slo, on_time / judged >= service_.slo.attainment)},
      {"goodput_requests_per_s",
       when(has_slo, ratio(on_time, (allocation_.world.events.now() - warm_).seconds().value))},
      {"mean_in_flight", ratio(in_flight_.integral.value, seconds)},
      {"mean_batch_size", ratio(batch_size_.integral.value, seconds)},
      {"kv_cache_use", when(generates_tokens_, ratio(kv_use_.integral.value, seconds))},
      {"preemptions", preemptions_},
      {"prefix_hit_rate", when(generates_tokens_, ratio(cached_tokens_, input_tokens_))},
  };
}

}  // namespace clustersim
