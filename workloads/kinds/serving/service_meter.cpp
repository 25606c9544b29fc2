#include "workloads/kinds/serving/service_meter.h"

#include <algorithm>
#include <utility>

#include "workloads/job/world.h"

namespace clustersim {

ServiceMeter::ServiceMeter(const Allocation& allocation, const ServingWorkload& service, ServiceResults& results)
    : allocation_(allocation),
      service_(service),
      results_(results),
      requests_(allocation.world.trace.table(requests_schema())),
      series_(allocation.world.trace.table(serving_series_schema())),
      generates_tokens_(generates_tokens(service.model)),
      start_(allocation.world.events.now()),
      last_change_(start_),
      warm_(std::max(start_, Time::nearest(allocation.world.settings.warm_up))),
      in_flight_(allocation.world.settings.trace.first_bin()),
      batch_size_(in_flight_),
      kv_use_(in_flight_) {
  for (const char* outcome : {"completed", "rejected", "unfinished"}) allocation.world.trace.code("outcome", outcome);
}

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

void ServiceMeter::observe(double sequences, double kv_use, Time start, Time end) {
  add(batch_size_, sequences / service_.replicas, start, end);
  add(kv_use_, kv_use / service_.replicas, start, end);
}

// As if whatever is still to come came now.
bool ServiceMeter::within_slo(const Request& request) const {
  const Slo& slo = service_.slo;
  const Time now = allocation_.world.events.now();
  const Time first_token = std::min(request.first_token, now);
  const Time longest_gap = std::max(request.longest_gap, now - std::min(request.last_token, now));
  return (!slo.ttft || (first_token - request.arrival).seconds() <= *slo.ttft) &&
         (!slo.tpot || (now - first_token).seconds() <= *slo.tpot * static_cast<double>(request.output_tokens - 1)) &&
         (!slo.itl || longest_gap.seconds() <= *slo.itl) &&
         (!slo.latency || (now - request.arrival).seconds() <= *slo.latency);
}

void ServiceMeter::leave(const Request& request, RequestOutcome outcome) {
  const Time now = allocation_.world.events.now();
  count_in_flight(-1);
  if (requests_) write_request(request, outcome, now);
  results_.preemptions += request.preemptions;
  if (outcome == RequestOutcome::rejected) ++results_.rejected;
  const bool judged = request.arrival >= warm_;
  const bool late = outcome == RequestOutcome::rejected || !within_slo(request);
  if (judged && late) ++late_;
  if (outcome != RequestOutcome::completed) return;

  ++results_.completed;
  input_tokens_ += static_cast<double>(request.input_tokens);
  output_tokens_ += static_cast<double>(request.output_tokens);
  prefix_tokens_ += static_cast<double>(std::ssize(request.prefix_blocks) * prefix_block_tokens(service_.requests));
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

void ServiceMeter::write_request(const Request& request, RequestOutcome outcome, Time end) const {
  requests_.add({allocation_.id, request.id, static_cast<std::int64_t>(outcome), request.replica,
                 request.prefill_replica, request.input_tokens, request.output_tokens, request.cached_tokens,
                 request.preemptions, time_cell(request.arrival),
                 time_cell(request.admitted ? request.queued : Time::never()), time_cell(request.first_token),
                 time_cell(outcome == RequestOutcome::completed ? end : Time::never())});
}

void ServiceMeter::write_series() const {
  const auto write = [this](Time from, Time to, const std::vector<double>& means) {
    series_.add({allocation_.id, time_cell(start_ + from), time_cell(start_ + to), means[0], means[1], means[2]});
  };
  each_bin({in_flight_.over_time, batch_size_.over_time, kv_use_.over_time}, allocation_.world.events.now() - start_,
           write);
}

void ServiceMeter::stop() {
  if (series_) write_series();
  const Time now = allocation_.world.events.now();
  const Seconds length = (now - start_).seconds();
  const auto over_time = [length](auto amount, bool applies = true) {
    return when(applies && length > Seconds{}, amount / length);
  };
  results_.requests = over_time(static_cast<double>(results_.completed));
  results_.input_tokens = over_time(input_tokens_, service_.requests.input_tokens || generates_tokens_);
  results_.output_tokens = over_time(output_tokens_, generates_tokens_);
  results_.ttft = ttft_.statistic();
  results_.tpot = tpot_.statistic();
  results_.itl = gaps_.statistic();
  results_.latency = latency_.statistic();
  results_.queue = queue_.statistic();
  results_.in_flight = over_time(in_flight_.integral);
  results_.batch_size = over_time(batch_size_.integral);
  results_.kv_cache_use = over_time(kv_use_.integral, generates_tokens_);
  results_.prefix_hit_rate = when(generates_tokens_ && input_tokens_ > 0, cached_tokens_ / input_tokens_);
  if (!service_.slo.any() || on_time_ + late_ == 0) return;
  results_.slo_attainment = static_cast<double>(on_time_) / static_cast<double>(on_time_ + late_);
  results_.meets_slo = results_.slo_attainment >= service_.slo.attainment;
  results_.good_requests = when(now > warm_, static_cast<double>(on_time_) / (now - warm_).seconds());
}

TableSchema requests_schema() {
  return {
      "requests",
      "One request, in the order in which they left",
      {job_column(), id_column("request", "Its place among the job's arrivals, from 0"),
       code_column("outcome", "outcome"), id_column("replica", "The replica that made its output, or -1"),
       id_column("prefill_replica", "The replica of a separate prefill pool, or -1"),
       id_column("input_tokens", "Tokens of the prompt"), id_column("output_tokens", "Tokens asked for"),
       id_column("cached_tokens", "Tokens of the prompt that were found in the prefix cache"),
       id_column("preemptions", "How often it was evicted from the KV cache"), seconds_column("arrival_s", "Arrival"),
       seconds_column("queue_s", "Time spent waiting to be admitted; NaN if it never was"),
       seconds_column("first_token_s", "When its first token came; NaN if it never did"),
       seconds_column("end_s", "When its last token came; NaN if it never did")}};
}

TableSchema serving_series_schema() {
  return {"series/serving",
          "One time bin of one serving job",
          {
              job_column(),
              seconds_column("start_s", "Start of the bin"),
              seconds_column("end_s", "End of the bin"),
              number_column("in_flight", "Mean number of requests in the service, waiting or running"),
              number_column("batch_size", "Mean number of sequences running on a replica that decodes"),
              number_column("kv_cache_use", "Mean share of such a replica's KV cache that requests hold"),
          }};
}

}  // namespace clustersim
