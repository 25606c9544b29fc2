#include <fmt/core.h>

#include <cmath>

#include "workloads/kinds/serving/serving.h"

namespace clustersim {
namespace {

// The figure between two texts, or nothing when it is not known.
std::string serving_phrase(const Figures& job, std::string_view before, std::string_view key,
                           std::string_view after = "") {
  return known(job, key) ? fmt::format("{}{}{}", before, shown(job, key), after) : "";
}

std::string serving_share(const Figures& job, std::string_view key, std::string_view after) {
  return number_or_zero(job, key) > 0 ? fmt::format("{}{}", shown_percent(job, key), after) : "";
}

std::string serving_replicas(const Figures& job) {
  if (!known(job, "replicas")) return "";
  std::vector<std::string> phrases{shown(job, "replicas") + (known(job, "prefill.replicas") ? " that decode" : "")};
  for (const char* degree : {"tensor", "pipeline", "data", "expert"}) {
    const std::string key = fmt::format("layout.{}", degree);
    if (number_or_zero(job, key) > 1) phrases.push_back(fmt::format("{} {}", degree, shown(job, key)));
  }
  phrases.push_back(serving_phrase(job, "and ", "prefill.replicas", " that prefill"));
  phrases.push_back(serving_phrase(job, "on ", "gpu_types"));
  return listed(phrases);
}

std::string serving_load(const Figures& job) {
  std::vector<std::string> phrases;
  if (is_true(job, "overloaded")) phrases.emplace_back("OVERLOADED");
  if (known(job, "prefill.offered_load")) {
    phrases.push_back(fmt::format("offered {} of prefill capacity, {} of the network's and {} of decode",
                                  shown_percent(job, "prefill.offered_load"),
                                  shown_percent(job, "kv_transfer.offered_load"),
                                  shown_percent(job, "decode.offered_load")));
  } else if (known(job, "offered_load")) {
    phrases.push_back(fmt::format("offered {} of capacity", shown_percent(job, "offered_load")));
  }
  phrases.push_back(serving_share(job, "peak_offered_load", " at the peak"));
  phrases.push_back(serving_phrase(job, "mean batch ", "mean_batch_size"));
  phrases.push_back(serving_share(job, "kv_cache_use", " of the KV cache in use"));
  phrases.push_back(serving_share(job, "prefix_hit_rate", " of prompt tokens cached"));
  if (number_or_zero(job, "preemptions") > 0) phrases.push_back(shown_count(job, "preemptions", "preemption"));
  if (number_or_zero(job, "retries") > 0) phrases.push_back(shown(job, "retries") + " retried after failures");
  return listed(phrases);
}

std::string serving_slo(const Figures& job) {
  if (!known(job, "slo_attainment")) return "";
  // Rounded down, so that a miss never reads as the target.
  const double percent = std::floor(number_at(job, "slo_attainment") * 1e4 + 1e-6) / 100;
  return fmt::format("{}: {}% of requests within it, goodput {} requests/s",
                     is_true(job, "meets_slo") ? "met" : "MISSED", percent, shown(job, "goodput_requests_per_s"));
}

}  // namespace

JobBlock ServingWorkload::describe(const Figures& job) const {
  if (!known(job, "layout")) return {};  // it was cut short in the cloud
  const bool tokens = known(job, "output_tokens_per_s");
  const std::string rate = serving_phrase(job, "", "requests_per_s", " requests/s");
  const std::string tail =
      tokens ? serving_phrase(job, "p99 TTFT ", "ttft_s.p99") : serving_phrase(job, "p99 ", "latency_s.p99");
  return {
      listed({rate, is_true(job, "overloaded") ? "overloaded" : tail}),
      {{"Model", listed({serving_phrase(job, "", "model"), serving_phrase(job, "", "parameters", " parameters"),
                         serving_phrase(job, "", "precision.weights", " weights"),
                         serving_phrase(job, "", "precision.kv_cache", " KV cache")})},
       {"Replicas", serving_replicas(job)},
       {"Loading", serving_phrase(job, "", "load_s")},
       {"Requests", listed({serving_phrase(job, "", "completed", " completed"),
                            number_or_zero(job, "rejected") > 0 ? serving_phrase(job, "", "rejected", " rejected") : "",
                            rate, serving_phrase(job, "", "output_tokens_per_s", " output tokens/s")})},
       {"TTFT", tokens ? serving_phrase(job, "", "ttft_s") : ""},
       {"TPOT", serving_phrase(job, "", "tpot_s")},
       {"Latency", serving_phrase(job, "", "latency_s")},
       {"Queueing", serving_phrase(job, "", "queue_s")},
       {"KV transfer", serving_phrase(job, "", "kv_transfer_s")},
       {"SLO", serving_slo(job)},
       {"Load", serving_load(job)},
       {"Memory", listed({is_true(job, "fits") ? "" : "DOES NOT FIT", shown_parts(job, "memory_bytes")})}},
      "serves " + shown_count(job, "completed", "request"),
      {is_true(job, "fits") ? "" : "does not fit in GPU memory", is_true(job, "overloaded") ? "is overloaded" : "",
       known(job, "meets_slo") && !is_true(job, "meets_slo") ? "misses its service-level objective" : ""},
      is_true(job, "meets_slo") ? "meets its service-level objective" : ""};
}

}  // namespace clustersim
