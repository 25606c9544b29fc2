#include "workloads/kinds/serving/service_meter.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "workloads/job/world.h"

namespace clustersim {
namespace {

// The standard error of the share that is true. Misses come in clusters, so it is by the method of batch means.
double error_of_share(const std::vector<bool>& outcomes, double share) {
  constexpr std::ptrdiff_t batches = 16;
  const std::ptrdiff_t size = std::ssize(outcomes) / batches;
  double squares = 0;
  for (std::ptrdiff_t batch = 0; batch < batches && size > 0; ++batch) {
    const auto first = outcomes.begin() + batch * size;
    squares +=
        std::pow(static_cast<double>(std::count(first, first + size, true)) / static_cast<double>(size) - share, 2);
  }
  return std::sqrt(squares / (batches * (batches - 1)));
}

Energy energy_between(const Series& series, Seconds from, Seconds to) {
  const Seconds width = series.width().seconds();
  Energy sum;
  Seconds start;
  for (const double joules : series.bins()) {
    sum += Energy{joules} * std::max(0.0, (std::min(to, start + width) - std::max(from, start)) / width);
    start += width;
  }
  return sum;
}

}  // namespace

void ServiceMeter::Measures::add(const Measures& other, double weight) {
  using M = Measures;
  for (const auto samples : {&M::ttft, &M::tpot, &M::latency, &M::queue}) (this->*samples).add(other.*samples, weight);
  for (const auto time : {&M::queued, &M::in_flight, &M::batch_size, &M::kv_use}) this->*time += other.*time * weight;
  for (const auto count : {&M::arrived, &M::preemptions, &M::judged, &M::on_time, &M::input_tokens, &M::prefix_tokens,
                           &M::cached_tokens}) {
    this->*count += other.*count * weight;
  }
}

ServiceMeter::ServiceMeter(const Allocation& allocation, const ServingWorkload& service, const ServiceClock& clock,
                           ServiceResults& results)
    : allocation_(allocation),
      service_(service),
      clock_(clock),
      results_(results),
      requests_(allocation.world.trace.table(requests_schema())),
      series_(allocation.world.trace.table(serving_series_schema())),
      generates_tokens_(generates_tokens(service.model)),
      start_(clock.now()),
      last_change_(start_),
      warm_(service.requests.warm_up > 0 ? Time::never()
                                         : std::max(start_, Time::nearest(allocation.world.settings.warm_up))),
      in_flight_(allocation.world.settings.trace.first_bin()),
      batch_size_(in_flight_),
      kv_use_(in_flight_) {
  for (const char* outcome : {"completed", "rejected", "unfinished"}) allocation.world.trace.code("outcome", outcome);
}

Seconds ServiceMeter::add(Series& level, double height, Time start, Time end) const {
  const Seconds area = (end - start).seconds() * height;
  if (series_ && area > Seconds{}) level.add(area.value, start - start_, end - start_);
  return area;
}

void ServiceMeter::count_in_flight(int change) {
  const Time now = clock_.now();
  measures_.window().in_flight += add(in_flight_, static_cast<double>(present_), std::exchange(last_change_, now), now);
  present_ += change;
}

void ServiceMeter::arrive(const Request& request) {
  count_in_flight(1);
  ++arrived_;
  ++measures_.window().arrived;
  if (request.id > 0 && request.id == service_.requests.warm_up) gaps_.set_warm(warm_ = request.arrival);
}

void ServiceMeter::observe(double sequences, double kv_use, Time start, Time end) {
  measures_.window().batch_size += add(batch_size_, sequences / service_.replicas, start, end);
  measures_.window().kv_use += add(kv_use_, kv_use / service_.replicas, start, end);
}

// As if whatever is still to come came now.
bool ServiceMeter::within_slo(const Request& request) const {
  const Slo& slo = service_.slo;
  const Time now = clock_.now();
  const Time first_token = std::min(request.first_token, now);
  const Time longest_gap = std::max(request.longest_gap, now - std::min(request.last_token, now));
  return (!slo.ttft || (first_token - request.arrival).seconds() <= *slo.ttft) &&
         (!slo.tpot || (now - first_token).seconds() <= *slo.tpot * static_cast<double>(request.output_tokens - 1)) &&
         (!slo.itl || longest_gap.seconds() <= *slo.itl) &&
         (!slo.latency || (now - request.arrival).seconds() <= *slo.latency);
}

void ServiceMeter::leave(const Request& request, RequestOutcome outcome) {
  const Time now = clock_.now();
  count_in_flight(-1);
  if (requests_) write_request(request, outcome, now);
  count_total(request, outcome);
  Measures& seen = measures_.window();
  seen.preemptions += static_cast<double>(request.preemptions);
  const bool judged = request.arrival >= warm_;
  const bool late = outcome == RequestOutcome::rejected || !within_slo(request);
  if (judged && service_.slo.any() && (late || outcome == RequestOutcome::completed)) {
    on_time_.push_back(!late);
    ++seen.judged;
    seen.on_time += late ? 0 : 1;
  }
  if (outcome != RequestOutcome::completed) return;

  seen.queued += request.queued.seconds();
  seen.input_tokens += static_cast<double>(request.input_tokens);
  seen.prefix_tokens += static_cast<double>(std::ssize(request.prefix_blocks) * prefix_block_tokens(service_.requests));
  seen.cached_tokens += static_cast<double>(request.cached_tokens);
  if (!judged) return;
  seen.ttft.add((request.first_token - request.arrival).seconds().value);
  seen.latency.add((now - request.arrival).seconds().value);
  seen.queue.add(request.queued.seconds().value);
  if (request.output_tokens > 1) {
    seen.tpot.add((now - request.first_token).seconds().value / static_cast<double>(request.output_tokens - 1));
  }
}

void ServiceMeter::count_total(const Request& request, RequestOutcome outcome) {
  if (outcome == RequestOutcome::rejected) ++results_.rejected;
  if (outcome == RequestOutcome::unfinished && request.admitted) running_.add(request);
  if (outcome != RequestOutcome::completed) return;
  ++results_.completed;
  completed_.add(request);
}

void ServiceMeter::pass(const Request& request, RequestOutcome outcome) {
  ++arrived_;
  ++passed_;
  count_total(request, outcome);
}

void ServiceMeter::close_window(double weight) {
  count_in_flight(0);
  measures_.close_window(weight);
  gaps_.close_window(weight);
}

double ServiceMeter::prefix_hits() const {
  if (prefix_block_tokens(service_.requests) == 0) return 0;
  const Measures all = measures_.all();
  return all.prefix_tokens > 0 ? all.cached_tokens / all.prefix_tokens : 0;
}

void ServiceMeter::write_request(const Request& request, RequestOutcome outcome, Time end) const {
  const bool completed = outcome == RequestOutcome::completed;
  const auto part = [&](RequestPhase phase, Time less = {}) {
    return time_cell(completed ? request.phases->time_in(phase, end) - less : Time::never());
  };
  using enum RequestPhase;
  requests_.add({allocation_.id, request.id, static_cast<std::int64_t>(outcome), request.replica,
                 request.prefill_replica, request.input_tokens, request.output_tokens, request.cached_tokens,
                 request.preemptions, time_cell(request.arrival),
                 time_cell(request.admitted ? request.queued : Time::never()), time_cell(request.first_token),
                 time_cell(completed ? end : Time::never()), part(waiting, request.queued), part(prefill),
                 part(kv_transfer), part(preempted), part(decode)});
}

void ServiceMeter::write_series() const {
  const auto write = [this](Time from, Time to, const std::vector<double>& means) {
    series_.add({allocation_.id, time_cell(start_ + from), time_cell(start_ + to), means[0], means[1], means[2]});
  };
  each_bin({in_flight_, batch_size_, kv_use_}, clock_.now() - start_, write);
}

// A GPU draws nearly as much for the last few requests as for a full batch, so the power is taken from when the service
// had filled until the last arrival. That says little of a few lone requests, whose whole energy bounds it.
void ServiceMeter::report_energy(Seconds length, std::optional<Seconds> arrival_span) {
  const Energy all{std::accumulate(active_energy_.bins().begin(), active_energy_.bins().end(), 0.0)};
  results_.active_energy = results_.loaded_active_energy = all;
  if (!arrival_span) return;
  const Seconds span = *arrival_span;
  const Seconds filled = std::min(span / 2, part_of<Seconds>(results_.latency, &Statistic::mean).value_or(span));
  const Power loaded = energy_between(active_energy_, filled, span) / (span - filled);
  results_.loaded_active_energy = std::clamp(loaded, all / std::max(span, length), all / span) * length;
}

void ServiceMeter::report_slo(const Measures& all, std::optional<Seconds> arrival_span) {
  if (on_time_.empty()) return;
  const double attainment = all.on_time / all.judged;
  results_.slo_attainment = attainment;
  results_.attainment_error = error_of_share(on_time_, attainment);
  results_.meets_slo = attainment >= service_.slo.attainment;
  const Time now = clock_.outside(clock_.now());
  results_.good_requests =
      arrival_span
          ? std::min(results_.requests, std::optional(attainment * static_cast<double>(arrived_) / *arrival_span))
          : when(now > warm_, all.on_time / (now - warm_).seconds());
}

void ServiceMeter::stop(std::optional<Seconds> arrival_span) {
  if (series_) write_series();
  const Seconds length = (clock_.outside(clock_.now()) - start_).seconds();
  const Measures all = measures_.all();
  results_.preemptions = std::llround(all.preemptions);
  results_.simulated_share = when(passed_ > 0, static_cast<double>(simulated()) / static_cast<double>(arrived_));
  const auto over_time = [time = arrival_span.value_or(length)](auto amount, bool applies = true) {
    return when(applies && time > Seconds{}, amount / time);
  };
  // Where a run is cut short, the requests still running make up for the time that the service took to fill.
  const Served running = arrival_span ? running_ : Served{};
  results_.requests = over_time(completed_.requests + running.requests);
  results_.input_tokens =
      over_time(completed_.input_tokens + running.input_tokens, service_.requests.input_tokens || generates_tokens_);
  results_.output_tokens = over_time(completed_.output_tokens + running.output_tokens, generates_tokens_);
  results_.ttft = all.ttft.statistic();
  results_.tpot = all.tpot.statistic();
  results_.itl = gaps_.statistic();
  results_.latency = all.latency.statistic();
  results_.queue = all.queue.statistic();
  results_.in_flight = when(length > Seconds{}, all.in_flight / length);
  results_.batch_size = when(length > Seconds{}, all.batch_size / length);
  results_.kv_cache_use = when(length > Seconds{} && generates_tokens_, all.kv_use / length);
  results_.prefix_hit_rate = when(generates_tokens_ && all.input_tokens > 0, all.cached_tokens / all.input_tokens);
  report_energy(length, arrival_span);
  report_slo(all, arrival_span);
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
       seconds_column("end_s", "When its last token came; NaN if it never did"),
       seconds_column("overhead_s", "Time outside the engines; NaN unless it completed, as are the next four"),
       seconds_column("prefill_s", "From its admission to the end of its prompt"),
       seconds_column("kv_transfer_s", "For its KV cache to reach the replica that decodes"),
       seconds_column("preempted_s", "From each eviction until it decoded again, and work lost to failures"),
       seconds_column("decode_s", "Time spent decoding")}};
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
