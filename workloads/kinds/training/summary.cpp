#include <fmt/core.h>

#include "workloads/kinds/training/training.h"

namespace clustersim {
namespace {

// Their keys in a layout, and their short names.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> shown_degrees{{{"tensor", "tp"},
                                                                                      {"context", "cp"},
                                                                                      {"pipeline", "pp"},
                                                                                      {"interleave", "vp"},
                                                                                      {"data", "dp"},
                                                                                      {"expert", "ep"},
                                                                                      {"expert_tensor", "etp"}}};

std::string layout_in_words(const Figures& layout) {
  std::vector<std::string> phrases;
  for (const auto& [key, letters] : shown_degrees) {
    if (number_or_zero(layout, key) > 1) phrases.push_back(fmt::format("{} {}", key_in_words(key), shown(layout, key)));
  }
  if (known(layout, "schedule") && shown(layout, "schedule") != "1f1b") phrases.push_back(shown(layout, "schedule"));
  if (number_or_zero(layout, "shard_group") > 1) phrases.push_back(filled(layout, "ZeRO-{zero}"));
  if (shown(layout, "recompute") != "none") phrases.push_back(filled(layout, "{recompute} recompute"));
  phrases.push_back(filled(layout, "{micro_batches} x micro-batch {micro_batch}"));
  return listed(phrases);
}

std::string training_memory_in_words(const Figures& job) {
  return (is_true(job, "fits") ? "" : "DOES NOT FIT. ") + filled(job, "{memory_bytes.total} on the fullest GPU: ") +
         shown_parts(job, "memory_bytes") + if_any(job, "; {host_memory_bytes} offloaded to a server");
}

std::string idle_in_words(const Figures& search) {
  return known(search, "idle_reason") ? filled(search, "{idle_gpus} of its {gpus:GPU}: {idle_reason}") : "";
}

std::string input_in_words(const Figures& job) {
  if (!known(job, "input.from")) return "";
  const std::string stall = if_any(job, "The GPUs WAIT {breakdown_s.input} a step");
  return (stall.empty() ? "No stall" : stall) +
         filled(figures_under(job, "input"),
                ". A batch alone takes {read_s} to read ({from}), {prepare_s} on the CPUs and {copy_s} to copy");
}

std::string checkpoint_in_words(const Figures& checkpoint) {
  if (!known(checkpoint, "interval_s")) return "";
  return filled(checkpoint, "{size_bytes} every {every_steps:step} ({interval_s}); the GPUs wait {stall_s} for each") +
         (is_true(checkpoint, "async") ? filled(checkpoint, ", which is safe after {write_s}") : "");
}

}  // namespace

std::string short_layout(const Figures& layout) {
  std::string text;
  for (const auto& [key, letters] : shown_degrees) {
    if (number_or_zero(layout, key) > 1) text += fmt::format(" {}{}", letters, number_at(layout, key));
  }
  if (number_or_zero(layout, "micro_batch") > 1) text += fmt::format(" mb{}", number_at(layout, "micro_batch"));
  if (const double shards = number_or_zero(layout, "shard_group"); shards > 1) {
    text += filled(layout, " zero{zero}");
    if (shards < number_at(layout, "data") * number_at(layout, "context")) text += fmt::format("/{}", shards);
  }
  text = text.empty() ? "tp1" : text.substr(1);
  return shown(layout, "recompute") == "none" ? text : text + filled(layout, " {recompute}");
}

JobBlock TrainingWorkload::describe(const Figures& job) const {
  if (!known(job, "layout")) return {};  // it never ran
  const bool stepped = known(job, "step_time_s");
  const std::string gist = stepped ? filled(job, "{step_time_s} a step, MFU {mfu}") : "no step finished";
  return {
      .gist = gist,
      .lines = {{"Model", if_known(job, "{model}, ") + filled(job, "{parameters} parameters, {precision}, {software}")},
                {"Layout", layout_in_words(figures_under(job, "layout"))},
                {"Left idle", idle_in_words(figures_under(job, "search"))},
                {"Assumes", if_known(job, "{assumptions}")},
                {"Step time", stepped ? filled(job, "{step_time_s}: ") + shown_parts(job, "breakdown_s") : gist},
                {"Throughput",
                 if_known(job, "{tokens_per_s} tokens/s, ") +
                     if_known(job, "{samples_per_s} samples/s, MFU {mfu}, scaling efficiency {scaling_efficiency}")},
                {"To train", if_known(job, "{time_to_train_s} for {steps:step}")},
                {"Input", input_in_words(job)},
                {"Checkpoint", checkpoint_in_words(figures_under(job, "checkpoint"))},
                {"Loading", if_any(job, "{load_s}")},
                {"Memory", training_memory_in_words(job)}},
      .uncertain = {{"step time", "step_time_s"}, {"to train", "time_to_train_s"}},
      .action = known(job, "model") ? filled(job, "trains {model}") : "trains its model",
      .layout = short_layout(figures_under(job, "layout")),
      .time_heading = "To train",
      .time_path = "time_to_train_s"};
}

}  // namespace clustersim
