#include <fmt/core.h>

#include <cmath>

#include "workloads/kinds/serving/serving.h"

namespace clustersim {
namespace {

// "tensor 8, pipeline 2" and "tp8 pp2": the degrees above 1.
std::pair<std::string, std::string> serving_degrees(const Figures& layout) {
  std::vector<std::string> phrases;
  std::string letters;
  for (const std::string_view key : {"tensor", "pipeline", "data", "expert"}) {
    if (number_or_zero(layout, key) <= 1) continue;
    phrases.push_back(fmt::format("{} {}", key, shown(layout, key)));
    letters += fmt::format(" {}p{}", key.front(), number_at(layout, key));
  }
  return {listed(phrases), letters.empty() ? "tp1" : letters.substr(1)};
}

std::string serving_load(const Figures& job) {
  const std::string pools = if_known(job,
                                     "offered {prefill.offered_load} of prefill capacity, {kv_transfer.offered_load} "
                                     "of the network's and {decode.offered_load} of decode");
  return listed({is_true(job, "overloaded") ? "OVERLOADED" : "",
                 pools.empty() ? if_known(job, "offered {offered_load} of capacity") : pools,
                 if_any(job, "{peak_offered_load} at the peak"), if_known(job, "mean batch {mean_batch_size}"),
                 if_any(job, "{kv_cache_use} of the KV cache in use"),
                 if_any(job, "{prefix_hit_rate} of prompt tokens cached"), if_any(job, "{preemptions:preemption}"),
                 if_any(job, "{retries} retried after failures"), if_any(job, "{replica_restarts:replica restart}")});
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
  const std::string rate = if_known(job, "{requests_per_s} requests/s");
  const std::string tail = if_known(job, tokens ? "p99 TTFT {ttft_s.p99}" : "p99 {latency_s.p99}");
  const auto [degrees, letters] = serving_degrees(figures_under(job, "layout"));
  const auto [prefill_degrees, prefill_letters] = known(job, "prefill.layout")
                                                      ? serving_degrees(figures_under(job, "prefill.layout"))
                                                      : decltype(serving_degrees(job)){};
  return {
      .gist = listed({rate, is_true(job, "overloaded") ? "overloaded" : tail}),
      .lines = {{"Model",
                 listed({if_known(job, "{model}"), filled(job, "{parameters} parameters, {precision.weights} weights"),
                         if_known(job, "{precision.kv_cache} KV cache")})},
                {"Replicas", listed({filled(job, known(job, "prefill") ? "{replicas} that decode" : "{replicas}"),
                                     degrees, if_known(job, "and {prefill.replicas} that prefill"), prefill_degrees})},
                {"Assumes", if_known(job, "{assumptions}")},
                {"Loading", if_known(job, "{load_s}")},
                {"Log", listed({if_known(job, "{log_rows:row}"), if_any(job, "{skipped} skipped")})},
                {"Requests", listed({filled(job, "{completed} completed"), if_any(job, "{rejected} rejected"), rate,
                                     if_known(job, "{output_tokens_per_s} output tokens/s")})},
                {"Sampled", if_known(job,
                                     "{simulated_share} of the requests were simulated, in windows all through the "
                                     "run; a max is of those alone")},
                {"TTFT", tokens ? if_known(job, "{ttft_s}") : ""},
                {"TPOT", if_known(job, "{tpot_s}")},
                {"ITL", if_known(job, "{itl_s}")},
                {"Latency", if_known(job, "{latency_s}")},
                {"Queueing", if_known(job, "{queue_s}")},
                {"KV transfer", if_known(job, "{kv_transfer_s}")},
                {"SLO", serving_slo(job)},
                {"Load", serving_load(job)},
                {"Memory", listed({is_true(job, "fits") ? "" : "DOES NOT FIT", shown_parts(job, "memory_bytes")})}},
      .uncertain = {{tokens ? "mean TPOT" : "mean latency", tokens ? "tpot_s.mean" : "latency_s.mean"},
                    {"mean TTFT", tokens ? "ttft_s.mean" : ""},
                    {tokens ? "output tokens/s" : "requests/s", tokens ? "output_tokens_per_s" : "requests_per_s"},
                    {"replicas needed", shown_interval(job, "replicas") == shown(job, "replicas") ? "" : "replicas"}},
      .action = filled(job, "serves {completed:request}"),
      .success = is_true(job, "meets_slo") ? "meets its service-level objective" : "",
      .layout = filled(job, "{replicas} x ") + letters +
                (prefill_letters.empty() ? "" : filled(job, " + {prefill.replicas} x ") + prefill_letters),
      .time_heading = "Latency",
      .time_path = "latency_s.mean"};
}

}  // namespace clustersim
