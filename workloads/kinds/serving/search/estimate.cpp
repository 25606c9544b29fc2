#include "workloads/kinds/serving/search/estimate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace clustersim {
namespace {

constexpr double never_enough = std::numeric_limits<double>::infinity();

// How kindly a replica is judged.
struct LoadOutlook {
  double speed;   // of its iterations
  double swings;  // the share of the traffic's chance swings that counts
};

// The standard deviations above the mean that leave so many misses: Tukey's approximation of the normal quantile.
double deviations_for(double misses) {
  return std::max(0.0, 4.91 * (std::pow(1 - misses, 0.14) - std::pow(misses, 0.14)));
}

// A replica in its steady state. All follows from its *intake*: the requests that join a batch in a mean iteration.
class SteadyReplica {
 public:
  SteadyReplica(const ServingWorkload& service, const TrafficSample& traffic, ReplicaRole role,
                const ServingLayout& layout, const ReplicaMemory& memory, const Workers& workers, LoadOutlook outlook)
      : service_(service),
        traffic_(traffic),
        workers_(workers),
        outlook_(outlook),
        load_(load_of(service.requests)),
        prefills_(role != ReplicaRole::decode),
        steps_(role == ReplicaRole::prefill ? 0 : traffic.steps),
        batches_(layout.pipeline),
        misses_(std::clamp(1 - traffic.covered, 1e-4, 1.0)),
        deviations_(deviations_for(misses_) * outlook.swings),
        budget_(static_cast<double>(memory.limits.max_batch_tokens)),
        holds_long_requests_(traffic.long_request <= memory.kv_tokens / layout.data * outlook.speed) {
    const ServingSoftware& software = service.software;
    if (software.max_prefill_tokens && !service.max_batch_tokens) {
      budget_ = std::min(budget_, static_cast<double>(*software.max_prefill_tokens) * layout.data);
    }
    chunk_ = software.chunked_prefill && generates_tokens(service.model) ? budget_ / layout.data : never_enough;
    for (const double prompt : traffic.prompts) pieces_ += std::max(1.0, std::ceil(prompt / chunk_));
    pieces_ /= static_cast<double>(traffic.prompts.size());

    double held = prefills_ ? traffic.own_context : traffic.context;
    if (steps_ == 0) held = traffic.prompt;
    const double sequences = std::min(static_cast<double>(memory.limits.max_batch), memory.kv_tokens / held);
    slots_ = std::max(1.0, sequences);
    most_intake_ = std::max(1.0, slots_ / batches_) / std::max(1.0, steps_ + (prefills_ ? pieces_ : 0));
    if (prefills_) most_intake_ = std::min(most_intake_, std::min(budget_, chunk_ * layout.data) / traffic.prompt);
    saturated_ = rate_at(most_intake_);
  }

  double load() const { return demand(iteration(most_intake_, most_intake_)) / saturated_; }

  Seconds idle_latency() const { return prompt_time(traffic_.prompt, 0) + iteration(0, 0) * steps_; }

  double replicas() const {
    double good = most_intake_ * 1e-5;
    if (!holds_long_requests_ || !keeps_slo(good)) return never_enough;
    const Slo& slo = service_.slo;
    if (!slo.any()) return load();
    // Clients that may wait for ever need only one replica, if its full batches are fast enough.
    if (!load_.arrival->mean_rate() && !slo.ttft && !slo.latency && keeps_slo(most_intake_)) return 0;
    for (double bad = most_intake_; bad > good * 1.005;) {
      const double intake = std::sqrt(good * bad);
      (keeps_slo(intake) ? good : bad) = intake;
    }
    return demand(iteration(good, good)) / rate_at(good);
  }

 private:
  // A pipeline's batches follow each other round, so each waits for the slowest stage of every one.
  Seconds time_of(const BatchShape& shape) const { return workers_.pace(shape) * batches_ / outlook_.speed; }

  BatchShape decodes(double intake) const {
    const double sequences = steps_ > 0 ? std::max(1.0, std::round(std::min(intake, most_intake_) * steps_)) : 0;
    return {.decodes = sequences, .context = sequences * traffic_.context};
  }

  BatchShape prompts(double count, double tokens, double longest) const {
    const double whole = std::ceil(tokens);
    return {.prefills = std::max(1.0, std::round(count)),
            .prefill_tokens = whole,
            .prefill_pairs = whole * traffic_.pairs / traffic_.prompt,
            .longest_prefill = std::min(longest, whole)};
  }

  Seconds with_decodes(const BatchShape& prompts, double intake) const {
    if (service_.software.mixed_batches || steps_ == 0) return time_of(prompts + decodes(intake));
    return time_of(prompts) + time_of(decodes(intake));
  }

  // The chance that some batch has a piece of a prompt.
  double prefill_chance(double intake) const {
    const double poisson = -std::expm1(-intake * pieces_ * batches_);
    const double filled = steps_ > 0 ? intake * traffic_.prompt / budget_ : intake / most_intake_;
    return std::min(1.0, std::max(poisson, filled));
  }

  // An iteration that has prompts. Data-parallel groups and a pipeline's batches wait for the longest of them.
  Seconds prefill_iteration(double prompt_intake, double intake) const {
    const double count = prompt_intake * pieces_ / prefill_chance(prompt_intake);
    const double piece = traffic_.prompt / pieces_;
    // The mean of the largest of n draws is near this quantile (Gumbel's law).
    const double quantile = std::exp(-std::exp(-std::numbers::egamma) / (count * batches_));
    const double longest = std::min(chunk_, std::max(piece, traffic_.prompt_at(quantile)));
    const double tokens = std::max(std::min(count * piece, budget_), count * batches_ > 1.5 ? longest : piece);
    return with_decodes(prompts(std::min(count, tokens / piece), tokens, longest), intake);
  }

  // On average. Prompts may come faster for a while than the intake that the batch has grown to.
  Seconds iteration(double prompt_intake, double intake) const {
    if (!prefills_ || prompt_intake == 0) return steps_ > 0 ? time_of(decodes(intake)) : Seconds{};
    const Seconds with_prompts = prefill_iteration(prompt_intake, intake);
    if (steps_ == 0) return with_prompts;
    const double chance = prefill_chance(prompt_intake);
    return with_prompts * chance + time_of(decodes(intake)) * (1 - chance);
  }

  Frequency rate_at(double intake) const {
    if (!prefills_ && steps_ == 0) return Frequency{never_enough};
    return intake * batches_ / iteration(intake, intake);
  }

  // Of the whole service. Requests that have no rate must at least be served as fast as the SLO implies.
  Frequency demand(Seconds iteration) const {
    const Slo& slo = service_.slo;
    const Arrival& arrival = *load_.arrival;
    if (const std::optional<Frequency> mean = arrival.mean_rate()) {
      return (slo.any() ? held_peak(service_.requests) : arrival.peak_rate()).value_or(*mean);
    }
    const auto at_once = static_cast<double>(arrival.most_in_flight().value_or(load_.count.value_or(1)));
    constexpr Seconds no_hurry{1e9};
    const Seconds answer = slo.tpot.value_or(steps_ > 0 ? iteration : Seconds{}) * traffic_.steps;
    const Seconds whole =
        slo.ttft || (slo.tpot && answer > Seconds{}) ? slo.ttft.value_or(Seconds{}) + answer : no_hurry;
    return at_once / std::min(slo.latency.value_or(no_hurry), whole);
  }

  // From its first piece to its last, with no other prompt.
  Seconds prompt_time(double tokens, double intake) const {
    if (!prefills_) return {};
    const double pieces = std::max(1.0, std::ceil(tokens / chunk_));
    const Seconds each = with_decodes(prompts(1, tokens / pieces, tokens / pieces), intake);
    return each * (1 + (pieces - 1) / batches_);
  }

  // The wait for room that the SLO must cover, by the heavy-traffic law of a queue with many servers. Sakasegawa (1977)
  // gives the chance of waiting at all.
  Seconds long_wait(Frequency rate, double replicas) const {
    const double load = rate / saturated_;
    if (load >= 1) return Seconds{never_enough};
    const double servers = replicas * (steps_ > 0 ? slots_ : 1);
    const double chance = std::pow(load, std::sqrt(2 * (servers + 1)) - 1);
    const double variation = (1 + traffic_.prompt_variation) / 2 * outlook_.swings;
    return std::log(std::max(1.0, chance / misses_)) * variation / ((saturated_ - rate) * replicas);
  }

  // A Poisson count of this mean, at its high end, over that mean.
  double swing(double mean, double variation = 0) const {
    return 1 + deviations_ * std::sqrt((1 + variation) / std::max(1.0, mean));
  }

  bool keeps_slo(double intake) const {
    const Slo& slo = service_.slo;
    const Seconds usual = iteration(intake, intake);
    const Frequency rate = rate_at(intake);
    const double replicas = std::max(1.0, demand(usual) / rate);
    // The router evens out the batches, but not the prompts that a replica gets during one answer.
    const double batch = intake * steps_ * batches_;
    const Seconds slow = iteration(intake * swing(batch, traffic_.prompt_variation), intake * swing(batch * replicas));

    Seconds first_token = long_wait(rate, replicas);
    Seconds longest_gap = slow;
    if (prefills_) {
      const double waits = (service_.software.schedules_ahead ? 1 : 0) + 0.5 / batches_;
      const double busy = steps_ > 0 ? 1 : prefill_chance(intake);
      // A request is late if its own prompt is long, or one in the iterations that it waits for.
      const double neighbours = intake * (1 + waits) * outlook_.swings;
      const double long_prompt = traffic_.prompt_at(1 - (1 - traffic_.covered) / (1 + neighbours));
      const Seconds crowded = prefill_iteration(intake * swing(intake, traffic_.prompt_variation), intake);
      first_token =
          std::max(first_token + prompt_time(long_prompt, intake) + usual * waits * busy, crowded * (1 + waits * busy));
      // An answer is held up by the longest prompt that comes during it.
      if (batch > misses_) longest_gap = prompt_time(std::min(chunk_, traffic_.prompt_at(1 - misses_ / batch)), intake);
    }
    const Seconds last_token = std::max(first_token + usual * steps_, usual * (steps_ > 0 ? traffic_.long_steps : 0));
    const auto within = [](Seconds time, std::optional<Seconds> limit) { return !limit || time <= *limit; };
    return within(first_token, slo.ttft) && within(last_token, slo.latency) &&
           (steps_ == 0 || (within(slow / traffic_.tokens_per_step, slo.tpot) && within(longest_gap, slo.itl)));
  }

  const ServingWorkload& service_;
  const TrafficSample& traffic_;
  const Workers& workers_;
  LoadOutlook outlook_;
  Load load_;
  bool prefills_;
  double steps_;
  double batches_;  // in flight
  double misses_, deviations_;
  double budget_;  // of an iteration, in tokens of prompts
  bool holds_long_requests_;
  double chunk_ = 0;   // the longest piece of a prompt
  double pieces_ = 0;  // of the mean prompt
  double slots_ = 0;   // the sequences that it holds
  double most_intake_ = 0;
  Frequency saturated_;
};

}  // namespace

PoolEstimate estimate_pool(const ServingWorkload& service, const TrafficSample& traffic, ReplicaRole role,
                           const ServingLayout& layout, const ReplicaMemory& memory, const Workers& workers) {
  const SteadyReplica likely(service, traffic, role, layout, memory, workers, {.speed = 1, .swings = 1});
  const SteadyReplica at_best(service, traffic, role, layout, memory, workers, {.speed = 1.05, .swings = 0.5});
  return {likely.load(), likely.replicas(), at_best.replicas(), likely.idle_latency()};
}

}  // namespace clustersim
