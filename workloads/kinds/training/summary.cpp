#include <fmt/core.h>

#include "workloads/kinds/training/training.h"

namespace clustersim {
namespace {

std::string layout_in_words(const Figures& job) {
  const Figures& layout = figures_under(job, "layout");
  std::vector<std::string> phrases;
  for (const std::string_view key :
       {"tensor", "context", "pipeline", "interleave", "data", "expert", "expert_tensor"}) {
    if (number_or_zero(layout, key) > 1) phrases.push_back(fmt::format("{} {}", key_in_words(key), shown(layout, key)));
  }
  if (number_or_zero(layout, "shard_group") > 1) phrases.push_back("ZeRO-" + shown(layout, "zero"));
  if (shown(layout, "recompute") != "none") phrases.push_back(shown(layout, "recompute") + " recompute");
  phrases.push_back(fmt::format("{} x micro-batch {}", shown(layout, "micro_batches"), shown(layout, "micro_batch")));
  return listed(phrases);
}

std::string training_memory_in_words(const Figures& job) {
  std::string text = fmt::format("{}{} on the fullest GPU: {}", is_true(job, "fits") ? "" : "DOES NOT FIT. ",
                                 shown(job, "memory_bytes.total"), shown_parts(job, "memory_bytes"));
  if (number_or_zero(job, "host_memory_bytes") > 0) {
    text += fmt::format("; {} offloaded to a server", shown(job, "host_memory_bytes"));
  }
  return text;
}

std::string input_in_words(const Figures& job) {
  if (!known(job, "input.from")) return "";
  const double stall = number_or_zero(job, "breakdown_s.input");
  return fmt::format("{}. A batch alone takes {} to read ({}), {} on the CPUs and {} to copy",
                     stall > 0 ? "The GPUs WAIT " + shown(job, "breakdown_s.input") + " a step" : "No stall",
                     shown(job, "input.read_s"), shown(job, "input.from"), shown(job, "input.prepare_s"),
                     shown(job, "input.copy_s"));
}

std::string checkpoint_in_words(const Figures& job) {
  if (!known(job, "checkpoint.interval_s")) return "";
  return fmt::format(
      "{} every {} ({}); the GPUs wait {} for each{}", shown(job, "checkpoint.size_bytes"),
      shown_count(job, "checkpoint.every_steps", "step"), shown(job, "checkpoint.interval_s"),
      shown(job, "checkpoint.stall_s"),
      is_true(job, "checkpoint.async") ? ", which is safe after " + shown(job, "checkpoint.write_s") : "");
}

}  // namespace

JobBlock TrainingWorkload::describe(const Figures& job) const {
  if (!known(job, "layout")) return {};  // it was cut short in the cloud
  JobBlock block{
      "no step finished",
      {{"Model", listed({known(job, "model") ? shown(job, "model") : "", shown(job, "parameters") + " parameters",
                         shown(job, "precision"), shown(job, "software")})},
       {"Layout", layout_in_words(job)}},
      "trains " + (known(job, "model") ? shown(job, "model") : "its model"),
      {is_true(job, "fits") ? "" : "does not fit in GPU memory"}};
  if (known(job, "step_time_s")) {
    block.gist = fmt::format("{} a step, MFU {}", shown(job, "step_time_s"), shown_percent(job, "mfu"));
    block.lines.insert(
        block.lines.end(),
        {{"Step time", fmt::format("{}: {}", shown(job, "step_time_s"), shown_parts(job, "breakdown_s"))},
         {"Throughput", listed({known(job, "tokens_per_s") ? shown(job, "tokens_per_s") + " tokens/s" : "",
                                shown(job, "samples_per_s") + " samples/s", "MFU " + shown_percent(job, "mfu"),
                                "scaling efficiency " + shown_percent(job, "scaling_efficiency")})},
         {"To train", fmt::format("{} for {}", shown(job, "time_to_train_s"), shown_count(job, "steps", "step"))}});
  } else {
    block.lines.push_back({"Step time", block.gist});
  }
  block.lines.push_back({"Input", input_in_words(job)});
  block.lines.push_back({"Checkpoint", checkpoint_in_words(job)});
  if (number_or_zero(job, "load_s") > 0) block.lines.push_back({"Loading", shown(job, "load_s")});
  block.lines.push_back({"Memory", training_memory_in_words(job)});
  return block;
}

}  // namespace clustersim
