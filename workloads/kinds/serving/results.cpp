#include "workloads/kinds/serving/results.h"

#include <fmt/core.h>

#include "workloads/kinds/serving/assumptions.h"

namespace clustersim {
namespace {

void report_serving_layout(Metrics& metrics, const ServingLayout& layout) {
  metrics.group("layout", "Of one such replica.", [&] {
    metrics.add("tensor", layout.tensor, "The tensor-parallel degree.");
    metrics.add("pipeline", layout.pipeline, "The number of stages.");
    metrics.add("data", layout.data, "The groups that attend to their own sequences.");
    metrics.add("expert", layout.expert, "The expert-parallel degree.");
  });
}

void report_deployment(Metrics& metrics, const ServingWorkload& service, const ServiceResults& results) {
  metrics.add("model", when(!service.model.name.empty(), service.model.name), "Its name.");
  metrics.add("parameters", std::llround(parameters(service.model)), "Its size, with every expert.");
  metrics.group("precision", "The formats.", [&] {
    metrics.add("weights", name_of(service.weights), "Of the weights.");
    metrics.add("kv_cache", when(generates_tokens(service.model), name_of(service.kv_cache)), "Of the KV cache.");
  });
  metrics.add("replicas", service.replicas, "Those that decode.");
  report_serving_layout(metrics, service.parallel);
  metrics.add("assumptions", assumptions_of(service, results.chose_deepep),
              "What the job left open and was chosen for it; null when nothing was.");
}

void report_requests(Metrics& metrics, const ServiceResults& results) {
  metrics.add("completed", results.completed, "Requests that were answered.", Better::more);
  metrics.add("rejected", results.rejected, "Requests that were refused. Those still there at the end are neither.",
              Better::less);
  if (metrics.gives(results.simulated_share.has_value())) {
    metrics.add(
        "simulated_share", results.simulated_share,
        "In a [long run](models/serving.md#long-runs) that was sampled: the share of requests that were simulated.",
        Unit::share);
  }
  metrics.add("requests_per_s", results.requests,
              "Requests served, [without the wait for the last answers](models/serving.md) if they arrive at a rate.",
              Better::more, Headline{6, "Requests a second"}, SweepRank{9});
  metrics.add("input_tokens_per_s", results.input_tokens, "Their prompts' tokens.", Better::more);
  metrics.add("output_tokens_per_s", results.output_tokens, "The tokens generated for them.", Better::more,
              Headline{5, "Output tokens a second"});
  metrics.add("ttft_s", results.ttft, "From arrival to the first token; for a model that generates none, the latency.",
              Unit::seconds, Better::less);
  metrics.mark("ttft_s.p99", Compared{"TTFT p99", "ttft_p99_s", "ttft"}, Headline{1, "First token, p99"}, SweepRank{2});
  metrics.add("tpot_s", results.tpot, "A request's mean time between tokens after the first.", Unit::seconds,
              Better::less);
  metrics.mark("tpot_s.p99", Compared{"TPOT p99", "tpot_p99_s"}, Headline{2, "Each further token, p99"});
  metrics.add("itl_s", results.itl,
              "Every gap between two tokens of a request. Tokens that speculation delivers together count as one.",
              Unit::seconds, Better::less);
  metrics.mark("itl_s.p99", Compared{"ITL p99", "itl_p99_s"});
  metrics.add("latency_s", results.latency, "From arrival to the last token.", Unit::seconds, Better::less);
  metrics.mark("latency_s.p99", Compared{"Latency p99", "latency_p99_s"}, Headline{3, "Whole request, p99"},
               SweepRank{8});
  metrics.add("queue_s", results.queue,
              "The wait for a batch, in both pools if there are two; not waits after preemption.", Unit::seconds,
              Better::less);
  metrics.add("slo_attainment", results.slo_attainment,
              "The share of requests within every limit of the SLO; null without one. Rejected requests count against "
              "it, and so do unfinished ones that are late already.",
              Unit::share, Better::more, Compared{"In SLO", "", "none"}, Headline{4, "Requests within the SLO"});
  metrics.add("meets_slo", results.meets_slo, "Whether that reaches `attainment`.",
              Fault{false, "misses its service-level objective", "misses its SLO"});
  metrics.add("goodput_requests_per_s", results.good_requests, "Requests within the SLO.", Better::more);
  metrics.add("mean_in_flight", results.in_flight, "Requests in the service, over time.");
  metrics.add("mean_batch_size", results.batch_size, "Sequences running on a replica that decodes, over time.");
  metrics.add("kv_cache_use", results.kv_cache_use, "The share of its cache that requests hold, over time.",
              Unit::share);
  metrics.add("preemptions", results.preemptions, "Evictions from the cache.", Better::less);
  metrics.add("prefix_hit_rate", results.prefix_hit_rate, "The share of prompt tokens found in the cache.", Unit::share,
              Better::more);
  metrics.add("retries", results.retries, "How often a request started again because its replica failed.",
              Better::less);
  metrics.add("replica_restarts", results.restarts, "How often a replica that had failed moved to other GPUs.",
              Better::less);
}

void report_request_log(Metrics& metrics, const RequestLog& log) {
  metrics.add("log_rows", log.rows, "With a `file` of requests: its rows.");
  metrics.add("skipped", log.skipped_rows(), "The rows that cannot be used. A warning gives their reasons.");
  metrics.group("skipped_rows", "Those rows by [reason](input-files.md#request-logs).", [&] {
    for (std::size_t i = 0; i < RequestLog::lacks.size(); ++i)
      metrics.add(RequestLog::lacks[i].key, log.skipped[i], RequestLog::lacks[i].words);
  });
}

void report_load(Metrics& metrics, const ServingWorkload& service, const ServiceResults& results) {
  const OfferedLoads& loads = results.loads;
  metrics.add("offered_load", loads.highest(),
              "The arrival rate over the most that its busiest part could serve. Null for closed and at-once arrivals.",
              Unit::share);
  metrics.add(
      "peak_offered_load", loads.peak,
      "The same at the highest rate of `daily` or `bursty` arrivals, even if the run does not reach it; else null. "
      "Above 1 it brings a warning, unless bursts are served within the SLO.",
      Unit::share);
  metrics.add("overloaded", loads.overloaded(), "Whether `offered_load` is above 1.", Fault{true, "is overloaded"});
  if (!metrics.gives(service.prefill.has_value())) return;
  const auto offered = [&](std::optional<double> load) { metrics.add("offered_load", load, "Its own.", Unit::share); };
  metrics.group("prefill", "With separate pools: the one that prefills.", [&] {
    metrics.add("replicas", service.prefill ? service.prefill->replicas : 0, "How many.");
    report_serving_layout(metrics, service.pools().front().parallel);
    offered(loads.prefill);
  });
  metrics.group("decode", "The one that decodes.", [&] { offered(loads.decode); });
  metrics.group("kv_transfer", "The busiest link between them.", [&] { offered(loads.network); });
  metrics.add("kv_transfer_s", results.kv_transfer,
              "With separate pools: the time that a request's KV cache took to move.", Unit::seconds, Better::less);
}

void report_replica(Metrics& metrics, const ServiceResults& results) {
  const ReplicaMemory& memory = results.memory;
  metrics.add("max_batch", results.max_batch, "The most requests that a replica that decodes holds.");
  metrics.add(
      "kv_cache_tokens",
      std::isfinite(memory.kv_tokens) ? std::optional(static_cast<std::int64_t>(memory.kv_tokens)) : std::nullopt,
      "The most tokens in its cache, of requests of the mean length.", Better::more);
  metrics.add("fits", results.fits, "Whether the model fits on all replicas.",
              Fault{false, "does not fit in GPU memory", "does not fit"});
  const auto report_memory = [&] {
    metrics.add("total", memory.weights + memory.workspace + memory.kv_cache, "The sum of the rest.");
    metrics.add("weights", memory.weights, "Its share of the weights.");
    metrics.add("workspace", memory.workspace, "Activations, CUDA graphs, and the runtime's own.");
    metrics.add("kv_cache", memory.kv_cache, "The room for the KV cache.");
  };
  metrics.group("memory_bytes", "What that replica's fullest GPU holds.", report_memory, Unit::bytes);
}

}  // namespace

std::string why_rejected(const ServingWorkload& service, Rejection reason) {
  if (reason == Rejection::context) {
    return fmt::format("each longer, with its answer, than the {} of {} tokens. A larger 'max_context' lets them in",
                       service.max_context ? "'max_context'" : "model's context", service.longest_request());
  }
  if (reason == Rejection::iteration) {
    return fmt::format(
        "each with a longer prompt than the engine computes in one iteration. Raise '{}max_batch_tokens', or set "
        "'software.chunked_prefill'",
        service.prefill ? "prefill." : "");
  }
  return "each longer than a replica's whole KV cache. Spread it over more GPUs with 'parallel'";
}

double share_of_slo_used(const Slo& slo, const ServiceResults& results) {
  const auto used = [](const std::optional<Statistic>& times, std::optional<Seconds> limit) {
    return times && limit ? Seconds{times->p99} / *limit : 0;
  };
  return std::max({used(results.ttft, slo.ttft), used(results.tpot, slo.tpot), used(results.itl, slo.itl),
                   used(results.latency, slo.latency)});
}

bool ServiceResults::serves_well() const {
  return !loads.overloaded() && completed > 0 && meets_slo.value_or(rejected == 0 && loads.peak.value_or(0) <= 1);
}

void ServingWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  const auto& results = outcome.results<ServiceResults>();
  report_deployment(metrics, *this, results);
  report_requests(metrics, results);
  if (const RequestLog none{}; metrics.gives(requests.log != nullptr))
    report_request_log(metrics, requests.log ? *requests.log : none);
  report_load(metrics, *this, results);
  report_replica(metrics, results);
  if (metrics.gives(load_from.has_value()))
    metrics.add("load_s", results.loading, "Reading the weights under `load_from`, at the start.", Better::less);
}

Achievement ServingWorkload::achieved(const Job& job, const Outcome& outcome) const {
  const auto& results = outcome.results<ServiceResults>();
  const Load load = load_of(requests);
  Achievement achievement = Workload::achieved(job, outcome);
  std::optional<Frequency> rate = slo.any() ? results.good_requests : results.requests;
  // The stated rate has none of the sample's noise.
  achievement.follows_arrivals = results.loads.highest() && !results.loads.overloaded();
  if (achievement.follows_arrivals) {
    const double served =
        static_cast<double>(results.completed) / static_cast<double>(results.completed + results.rejected);
    rate = load.arrival->mean_rate().value() * results.slo_attainment.value_or(served);
  }
  achievement.rate = when(rate.has_value(), rate.value_or(Frequency{}).value);
  achievement.unit = slo.any() ? "good requests/s" : "requests/s";
  achievement.user_time = part_of<Seconds>(results.latency, &Statistic::mean);
  if (results.output_tokens) achievement.tokens = *results.output_tokens * outcome.charges.last_run;
  if (const Energy energy = outcome.charges.energy; energy > Energy{}) {
    achievement.token_power = 1 + (results.loaded_active_energy - results.active_energy) / energy;
  }
  const bool unlucky = sizing == ReplicaSizing::sustains_but_run_misses ||
                       (sizing == ReplicaSizing::sustains && results.sample_too_close && !results.loads.overloaded());
  if (achievement.failing.empty() && !results.serves_well() && !unlucky) {
    achievement.failing = fmt::format("'{}' is not served within its SLO and capacity", job.name);
  }
  return achievement;
}

}  // namespace clustersim
