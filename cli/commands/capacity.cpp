#include "analysis/studies/capacity.h"

#include "cli/commands/study.h"

namespace clustersim {
namespace {

struct CapacityOptions : StudyOptions {
  std::string rate;
};

std::string verdict_on_rate(const Figures& point) {
  if (is_true(point, "overloaded")) return "overloaded";
  if (is_true(point, "sustained")) return "";
  if (known(point, "meets_slo")) return is_true(point, "meets_slo") ? "too close to call" : "misses the SLO";
  return number_at(point, "rejected") > 0 ? "rejects requests" : "overloaded at peaks";
}

StudyPage capacity_page(const Figures& study) {
  StudyPage page{.records = list_at(study, "curve")};
  page.say(filled(study, "'{job}' on {replicas:replica} ({gpus:GPU}) serves ") +
           (known(study, "highest_rate") ? filled(study, "up to {highest_rate.rate_per_s} requests/s") : "no rate") +
           (is_true(study, "has_slo") ? " within its SLO." : " without overload (it has no SLO)."));
  page.say(filled(study, "It is deployed as {deployment}."));
  const Figures& fewest = figures_under(study, "fewest_replicas");
  page.say(filled(fewest, known(fewest, "rate_per_s") ? "For {rate_per_s} requests/s" : "For its own traffic") +
           (is_ok(fewest)
                ? filled(fewest, " it needs {replicas:replica}") +
                      if_known(fewest, " and {prefill_replicas} to prefill") + filled(fewest, " ({gpus:GPU}).")
                : filled(fewest, ", {reason}.")));
  page.say_trust("The real number of replicas may be", fewest, "replicas");
  if (known(page.records.front(), "peak_rate_per_s")) {
    page.say(
        "These rates, and those offered below, are means. The service is judged at their peak, as is the rest of the "
        "table.");
  }

  std::vector<TextRow> table{{"Offered/s", "Served/s", "Tokens/s", "TTFT p50", "TTFT p99", "TPOT p99", "ITL p99",
                              "Latency p99", "In SLO", ""}};
  for (const Figures& point : page.records) {
    table.push_back({shown(point, "rate_per_s"), shown(point, "requests_per_s"), shown(point, "output_tokens_per_s"),
                     shown(point, "ttft_s.p50"), shown(point, "ttft_s.p99"), shown(point, "tpot_s.p99"),
                     shown(point, "itl_s.p99"), shown(point, "latency_s.p99"), shown(point, "slo_attainment"),
                     verdict_on_rate(point)});
  }
  page.sections.push_back({"Latency against throughput:", std::move(table), "rrrrrrrrrl"});
  return page;
}

void run_capacity(const CapacityOptions& options) {
  std::optional<Frequency> rate;
  if (!options.rate.empty()) rate = positive_option<Frequency>("--rate", options.rate);
  const LoadedScenario loaded = load_for_study(options);
  const Figures study = run_at(*loaded.written, [&] {
    return capacity(loaded.scenario, job_to_study(loaded.scenario, options.job, "serving"), rate,
                    progress_bar(options));
  });
  print_study(options, study, capacity_page);
}

}  // namespace

Command capacity_command(const Caller& caller) {
  const auto options = options_for<CapacityOptions>(caller);
  return {"capacity", "Find a service's highest rate, and the fewest replicas for a rate",
          study_arguments(*options, "The serving job, if there are several",
                          {{"--rate", "The rate to find replicas for, such as 200/s; by default the job's",
                            &options->rate, "RATE"}}),
          [options] { run_capacity(*options); }};
}

}  // namespace clustersim
