#include "workloads/kinds/training/results.h"

#include <fmt/ranges.h>

#include <cmath>

#include "workloads/steps/step_parts.h"

namespace clustersim {
namespace {

void report_layout(Metrics& metrics, const TrainingWorkload& job, const TrainingResults& results) {
  const Layout& layout = results.layout;
  const Parallel& parallel = job.parallel;
  metrics.add("tensor", parallel.tensor, "The tensor-parallel degree.");
  metrics.add("pipeline", parallel.pipeline, "The number of stages.");
  metrics.add("data", layout.data, "The number of replicas.");
  metrics.add("context", parallel.context, "The context-parallel degree.");
  metrics.add("expert", parallel.expert, "The expert-parallel degree.");
  metrics.add("expert_tensor", parallel.expert_tensor, "The experts' tensor-parallel degree.");
  metrics.add("interleave", layout.pipeline.interleave, "The chunks of each stage.");
  metrics.add("schedule", when(parallel.pipeline > 1, layout.pipeline.schedule.name), "The pipeline's.");
  metrics.add("stage_layers", when(parallel.pipeline > 1, fmt::format("{}", layout.chunk_layers)),
              "The layers of each chunk, as `parallel.stage_layers` takes them.");
  metrics.add("dispatch", when(parallel.expert > 1, dispatch_names[static_cast<std::size_t>(results.recipe.dispatch)]),
              "How tokens reach their experts.");
  metrics.add("sequence", parallel.sequence && parallel.tensor > 1, "Whether it is sequence-parallel.");
  metrics.add("zero", job.zero, "The ZeRO stage.");
  metrics.add("shard_group", layout.dense.shards, "The GPUs that ZeRO shards over.");
  metrics.add("recompute", recompute_names[static_cast<std::size_t>(job.recompute)], "What is recomputed.");
  metrics.add("micro_batch", layout.micro_batch, "The samples in one.");
  metrics.add("micro_batches", layout.pipeline.micro_batches, "A replica's, in one step.");
}

void report_search(Metrics& metrics, const std::pair<SearchRecord, int>& with_gpus_used) {
  const auto& [search, gpus] = with_gpus_used;
  metrics.add("gpus", search.gpus, "The most that the job could use.");
  metrics.add("idle_gpus", std::max(0, search.gpus - gpus), "Those of them that it does not take.");
  metrics.add("idle_reason", when(search.gpus > gpus, search.idle_reason()), "Why not.");
  metrics.add("gap", search.gap, "How much faster a layout that was not simulated could be.", Unit::share,
              Better::less);
}

void report_memory(Metrics& metrics, const TrainingMemory& memory) {
  metrics.add("total", memory.total(), "What the device needs: the sum of the rest.",
              Headline{8, "Memory, fullest GPU"});
  metrics.add("weights", memory.weights, "Its share of the weights.");
  metrics.add("gradients", memory.gradients, "Their gradients.");
  metrics.add("optimizer", memory.optimizer, "The optimizer's state.");
  metrics.add("activations", memory.activations, "What is kept for the backward pass.");
  metrics.add("buffers", memory.buffers(), "Working space, and the runtime's own.");
  metrics.add("fragmentation", memory.fragmentation, "What the allocator holds and cannot use.");
}

void report_input(Metrics& metrics, const InputTimes& input) {
  metrics.add("from", name_of(input.from), "The store.");
  metrics.add("read_s", input.read, "Reading a batch.", Better::less);
  metrics.add("prepare_s", input.prepare, "Preparing it on the CPUs.", Better::less);
  metrics.add("copy_s", input.copy, "Copying it to the GPUs.", Better::less);
}

void report_checkpoint(Metrics& metrics, const CheckpointResults& checkpoint) {
  metrics.add("to", name_of(checkpoint.to), "The store.");
  metrics.add("async", checkpoint.async, "Whether it is written while the GPUs go on.");
  metrics.add("size_bytes", checkpoint.size, "What is written.");
  metrics.add("every_steps", checkpoint.every_steps, "The steps between two.");
  metrics.add("interval_s", checkpoint.interval, "The time that those steps take.");
  metrics.add("stall_s", checkpoint.stall, "The mean time that the GPUs waited for one.", Better::less);
  metrics.add("write_s", checkpoint.write, "The mean time from its start until it was safe.", Better::less);
}

// The time so far, and then the steps that are left. Only random failures are expected to come again: at the rate of
// its hardware, and each at the cost of its interruptions so far, or else as expected. None if it may never finish.
std::optional<Seconds> interrupted_time_to_train(const Outcome& outcome, const TrainingResults& results) {
  const std::optional<Seconds> undisturbed = results.time_to_train;
  if (outcome.progress == 1) return outcome.elapsed.seconds();
  if (!undisturbed || outcome.status == JobStatus::failed) return std::nullopt;
  const Frequency failing = outcome.mtbf ? 1 / *outcome.mtbf : Frequency{};
  const double interruptions = outcome.failures + outcome.preemptions;
  const Seconds unsaved = (results.checkpoint ? results.checkpoint->interval : undisturbed).value_or(*undisturbed) / 2;
  const auto [restarting, waiting] = outcome.after_a_failure;
  const double lost_share = failing * (interruptions > 0 ? outcome.lost / interruptions : restarting + unsaved);
  const double requeued_share = failing * (interruptions > 0 ? outcome.requeued() / interruptions : waiting);
  const Seconds held = *undisturbed * (1 - outcome.progress) / (1 - lost_share);
  return when(lost_share < 1, outcome.elapsed.seconds() + held * (1 + requeued_share));
}

}  // namespace

TrainingResults training_results(const Outcome& outcome) {
  TrainingResults results = outcome.results<TrainingResults>();
  const bool may_yet_fail = outcome.mtbf && outcome.status == JobStatus::running;
  if (outcome.failures + outcome.preemptions == 0 && !may_yet_fail) return results;
  results.steps_done = std::llround(outcome.progress * static_cast<double>(results.layout.steps));
  results.time_to_train = interrupted_time_to_train(outcome, results);
  return results;
}

void TrainingWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  const TrainingResults results = training_results(outcome);
  const TrainingSpeed speed = results.speed.value_or(TrainingSpeed{});
  const auto timed = [&](auto value) { return when(results.speed.has_value(), value); };
  metrics.add("model", when(!model.name.empty(), model.name), "Its name.");
  metrics.add("parameters", parameters(model), "Its size, with every expert.");
  metrics.add("software", software.name, "The training stack.");
  metrics.add("precision", name_of(precision), "Of its arithmetic.");
  metrics.group("layout", "What ran.", [&] { report_layout(metrics, *this, results); });
  metrics.optional_group("search", "If `parallel: auto` left GPUs idle, or stopped with a gap of over 2%.",
                         when(searched.has_value(), std::pair(searched.value_or(SearchRecord{}), gpus)), report_search);
  metrics.add("assumptions", assumptions_of(*this, results.layout, results.recipe),
              "Where the run [differs from the software as it comes](models/training.md#software-profiles), and "
              "overlap that it has to do without.");
  metrics.add("global_batch", results.layout.global_batch, "The samples in a step.");
  metrics.add("steps", results.layout.steps, "The steps asked for.");
  metrics.add("steps_done", results.steps_done, "Those finished. With none, the figures on speed are null.",
              Better::more);
  metrics.add("step_time_s", timed(speed.step_time), "The mean over finished steps.", Better::less, Compared{"Step"},
              Headline{3, "Step time"}, SweepRank{1});
  metrics.add("time_to_train_s", results.time_to_train,
              "`steps` times that, with checkpoints and loading. After a failure or a preemption, the time since the "
              "first start, plus [what is left](models/scheduling.md#runs-that-are-cut-short).",
              Better::less, Compared{"To train"}, Headline{1, "Time to finish"});
  metrics.add("samples_per_s", timed(speed.samples), "The global batch over the step time.", Better::more,
              Headline{5, "Samples a second", "tokens_per_s"});
  metrics.add("tokens_per_s", speed.tokens, "The same in tokens, given a `seq_len`.", Better::more,
              Headline{4, "Tokens a second"}, SweepRank{6});
  metrics.add("mfu", timed(speed.mfu),
              "[Model FLOPs](models/training.md#efficiency) over what the GPUs' dense peak allows.", Unit::share,
              Better::more, Headline{6, "Use of peak FLOPs"}, SweepRank{7});
  metrics.add("goodput", outcome.goodput(), "The share of its time that went to steps that were kept.", Unit::share,
              Better::more, Headline{7, "Goodput"});
  metrics.add("scaling_efficiency", timed(speed.scaling_efficiency),
              "Its speed for each GPU, [against one GPU alone](models/training.md#efficiency).", Unit::share,
              Better::more);
  metrics.add("fits", results.fits, "Whether there is enough memory.",
              Fault{false, "does not fit in GPU memory", "does not fit"});
  metrics.group(
      "memory_bytes", "[What the fullest GPU holds](models/training.md#memory).",
      [&] { report_memory(metrics, results.memory); }, Unit::bytes);
  metrics.add("allocated_bytes", results.memory.allocated(),
              "Its peak as `torch.cuda.max_memory_allocated()` gives it.");
  metrics.add("reserved_bytes", results.memory.reserved(), "Its peak as `torch.cuda.max_memory_reserved()` gives it.");
  metrics.add("host_memory_bytes", results.host_memory, "What is offloaded to the fullest server.");
  metrics.add("load_s", results.loading, "Reading the weights under `load_from`, or a checkpoint after a restart.",
              Better::less);
  metrics.optional_group("input", "The time that [each stage](models/storage.md#input) would take alone.",
                         results.input, report_input);
  metrics.optional_group("checkpoint", "If it takes any.", results.checkpoint, report_checkpoint);
  report_breakdown(metrics, timed(speed.breakdown));
}

Achievement TrainingWorkload::achieved(const Job& job, const Outcome& outcome) const {
  const TrainingResults results = training_results(outcome);
  const auto steps = static_cast<double>(results.layout.steps);
  const double samples = steps * static_cast<double>(results.layout.global_batch);
  const bool done = outcome.progress == 1;
  Achievement achievement = Workload::achieved(job, outcome);
  const Seconds to_finish =
      done ? outcome.response : outcome.wait().value_or(Seconds{}) + results.time_to_train.value_or(Seconds{INFINITY});
  achievement.user_time = when(std::isfinite(to_finish.value), to_finish / samples);
  achievement.time_to_finish = to_finish;
  if (outcome.status == JobStatus::timed_out) achievement.failing = fmt::format("'{}' ends as timed-out", job.name);
  if (!results.speed) return achievement;

  // A job that was cut short in mid-step has a goodput that says little.
  const TrainingSpeed& speed = *results.speed;
  achievement.rate = speed.tokens.value_or(speed.samples).value * (done ? outcome.goodput().value_or(1) : 1);
  achievement.unit = speed.tokens ? "tokens/s" : "samples/s";
  if (speed.tokens) achievement.tokens = *speed.tokens * speed.step_time * steps * outcome.progress;
  return achievement;
}

}  // namespace clustersim
