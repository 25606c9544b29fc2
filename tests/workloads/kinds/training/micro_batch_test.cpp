// The micro-batch of a job that gives none.

#include "tests/support/simulated.h"

namespace clustersim {
namespace {

std::string training_without_micro_batch(const std::string& keys) {
  return dgx_h100s(1, "  j: {kind: training, gpus: 8, steps: 1, " + keys + "}");
}

double default_micro_batch(const std::string& keys, const Sets& sets = {}) {
  return Simulated(training_without_micro_batch(keys), sets)["jobs.j.layout.micro_batch"];
}

TEST_CASE("a model that is no LLM runs its whole batch at once") {
  for (const std::string model :
       {"resnet-50", "vit-b-16", "dlrm", "stable-diffusion-1.5", "bert-large, seq_len: 512"}) {
    CAPTURE(model);
    const std::string text = training_without_micro_batch("global_batch: 192, model: " + model);
    CHECK(Simulated(text)["jobs.j.step_time_s"] == Simulated(text, {"jobs.j.micro_batch=24"})["jobs.j.step_time_s"]);
  }
}

TEST_CASE("the default micro-batch is the largest that fits the GPUs that the job gets") {
  const std::string keys = "model: resnet-50, batch_per_replica: 16384";
  const double chosen = default_micro_batch(keys);
  const std::string text = training_without_micro_batch(keys);
  CHECK(Simulated(text).get<bool>("jobs.j.fits"));
  CHECK_FALSE(Simulated(text, {fmt::format("jobs.j.micro_batch={}", 2 * chosen), "simulation.memory_check=warn"})
                  .get<bool>("jobs.j.fits"));
  CHECK(default_micro_batch(keys, {"cluster.nodes.all.mig=[3g.40gb]"}) < chosen);
}

TEST_CASE("an LLM runs short sequences together, but not in a pipeline") {
  const std::string keys = "model: llama-3.2-1b, batch_per_replica: 48, seq_len: ";
  CHECK(default_micro_batch(keys + "128") == 24);
  CHECK(default_micro_batch(keys + "512") == 8);
  CHECK(default_micro_batch(keys + "2048") == 1);
  CHECK(default_micro_batch(keys + "512, parallel: {pipeline: 2}") == 1);
}

}  // namespace
}  // namespace clustersim
