#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"

namespace clustersim {
namespace {

std::string why_stream_fails(const std::string& job, const std::string& settings = "") {
  const std::string text = fmt::format(R"(
cluster: {{nodes: {{n: {{server: dgx-h100, count: 1}}}}}}
simulation: {{{}}}
jobs:
  s: {{kind: stream, count: 10, arrival: {{kind: at-once}}, mix: {{one: {{job: {{gpus: 1, {}}}}}}}}}
)",
                                       settings, job);
  return run_yaml(text).by_job.front().achieved.failing;
}

}  // namespace

TEST_CASE("jobs that are cut off or do not fit make a stream fail") {
  const std::string lora =
      "kind: training, finetune: lora, seq_len: 2048, global_batch: 4, steps: 1000, model: llama-3.1-";
  CHECK(why_stream_fails(lora + "8b").empty());
  CHECK(why_stream_fails(lora + "8b, time_limit: 10 s") == "10 jobs of 's' timed out or failed");
  CHECK(why_stream_fails(lora + "8b", "until: 10 s") == "2 jobs of 's' never started");
  CHECK(why_stream_fails(lora + "70b", "memory_check: warn") == "10 jobs of 's' cannot fit in GPU memory");
  CHECK(why_stream_fails("kind: fixed, duration: 20 s, time_limit: 10 s").empty());
}

}  // namespace clustersim
