// What a training job resembles, and what becomes of its results if its steps take longer than predicted.

#include "workloads/job/slowdown.h"
#include "workloads/kinds/training/results.h"

namespace clustersim {
namespace {

double share_of_step(const TrainingSpeed& speed, std::initializer_list<Part> parts) {
  Seconds sum;
  for (const Part part : parts) sum += speed.breakdown[static_cast<std::size_t>(part)];
  return sum / speed.step_time;
}

std::string_view split_of(const TrainingWorkload& job) {
  if (job.parallel.pipeline > 1) return "pipeline";
  return job.zero == 3 ? "sharded" : "replicated";
}

void add_unchecked_effects(Features& features, const TrainingWorkload& job, const TrainingResults& results) {
  const TrainingSpeed& speed = *results.speed;
  const std::string& schedule = results.layout.pipeline.schedule.name;
  const double waits_for_others = share_of_step(speed, {Part::straggler});
  features.unchecked(job.offload.any(), "offloading to host memory", share_of_step(speed, {Part::offload}));
  features.unchecked(true, "waiting for input", share_of_step(speed, {Part::input}));
  features.unchecked(job.expert_imbalance > 1, "uneven routing to experts", waits_for_others);
  // What such a schedule saves is about the bubble of 1F1B.
  const double stages = job.parallel.pipeline;
  features.unchecked(schedule == "zero-bubble" || schedule == "dualpipe", "the " + schedule + " schedule",
                     (stages - 1) / (stages - 1 + static_cast<double>(results.layout.pipeline.micro_batches)));
}

// The time lost to random failures varies with the square root of their number.
double luck_of_failures(const Outcome& outcome) {
  if (!outcome.mtbf || outcome.failures == 0) return 0;
  const Seconds lost = outcome.lost + outcome.requeued();
  return std::log1p(eighty_percent * (lost / outcome.held.seconds()) / std::sqrt(outcome.failures));
}

}  // namespace

std::optional<Features> TrainingWorkload::features(const Outcome& outcome) const {
  const auto& results = outcome.results<TrainingResults>();
  if (!results.speed) return std::nullopt;
  const double traffic = share_of_step(
      *results.speed, {Part::tensor, Part::data, Part::pipeline, Part::context, Part::expert, Part::collective});
  Features features{.verb = "trains", .figures = {"step_time"}};
  add_model_features(features, model);
  add_gpu_features(features, results.hardware, precision);
  add_link_features(features, results.hardware, traffic);
  features.word("software", software.name, 0.7, Feature::Role::major, "with " + software.name);
  features.flag("adapters", finetune != Finetune::full, 1, "through adapters");
  features.word("split", split_of(*this), 0.3);
  features.amount("seq_len", seq_len.value_or(1), 0.1, "tokens in a sequence");
  // The errors of kernels are smaller than those of traffic and of the host.
  features.amount("waiting", 0.1 + traffic + share_of_step(*results.speed, {Part::host}), 0.8);
  add_unchecked_effects(features, *this, results);
  return features;
}

void TrainingWorkload::report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                                        const Slowdown& slowdown) const {
  const TrainingResults results = training_results(outcome);
  const TrainingSpeed speed = results.speed.value_or(TrainingSpeed{});
  const double step = slowdown.times.front();
  metrics.add("step_time_s", speed.step_time * step, "");
  metrics.add("samples_per_s", speed.samples / step, "");
  metrics.add("tokens_per_s", when(speed.tokens.has_value(), speed.tokens.value_or(Frequency{}) / step), "");
  metrics.add("mfu", std::min(1.0, speed.mfu / step), "", Unit::share);

  // Waits in the queue take as long as before, and so do loading and checkpoints. What failures cost is luck too.
  const Seconds predicted = results.time_to_train.value_or(Seconds{not_known});
  const Seconds held = predicted - outcome.requeued();
  const Seconds stepping = speed.step_time * static_cast<double>(results.layout.steps);
  const double growing = outcome.failures + outcome.preemptions > 0 ? 1 : std::min(1.0, stepping / held);
  const double longer = 1 + (slowdown.with_luck(luck_of_failures(outcome)) - 1) * growing;
  metrics.add("time_to_train_s", predicted + held * (longer - 1), "");
  report_stretched(metrics, outcome, bill, longer);
}

}  // namespace clustersim
