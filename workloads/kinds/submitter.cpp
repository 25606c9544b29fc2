#include "workloads/kinds/submitter.h"

#include <fmt/core.h>

#include "workloads/job/world.h"
#include "workloads/operations/scheduling/scheduler.h"

namespace clustersim {
namespace {

// A stream's own keys are its jobs' defaults.
void inherit(Job& job, const Job& stream) {
  if (job.user.empty()) job.user = stream.user;
  if (job.priority == 0) job.priority = stream.priority;
  Placement& placement = job.placement;
  if (!placement.group) placement.group = stream.placement.group;
  if (!placement.mig) placement.mig = stream.placement.mig;
  if (placement.node_ids.empty()) placement.node_ids = stream.placement.node_ids;
  if (!placement.gpus_per_node) placement.gpus_per_node = stream.placement.gpus_per_node;
  if (placement.policy.name == Placement().policy.name) placement.policy = stream.placement.policy;
}

}  // namespace

void Submitter::submit(const std::string& name, const std::function<Job()>& make, const RandomStream& random,
                       KeyPath path) {
  World& world = allocation_.world;
  const auto ended = [submitter = std::weak_ptr(self_)](const Outcome& outcome) {
    if (const auto alive = submitter.lock()) (*alive)->record(outcome);
  };
  ++submitted_;
  try {
    Job job = make();
    job.name = allocation_.job.name + "/" + name;
    inherit(job, allocation_.job);
    const Time at = world.events.now() + Time::nearest(job.submit);
    world.scheduler.submit({std::move(job), at, random, std::move(path), allocation_.id, ended});
  } catch (const InputError& error) {
    if (rejected_++ == 0) first_rejection_ = fmt::format("of '{}': {}", name, error.what());
    departed_();
  }
}

void Submitter::record(const Outcome& outcome) {
  const bool counts = outcome.submit.seconds() >= allocation_.world.settings.warm_up;
  if (counts && outcome.start != Time::never()) waits_.add((outcome.start - outcome.submit).seconds().value);
  if (outcome.end == Time::never()) return;
  if (counts) runs_.add((outcome.end - outcome.start).seconds().value);
  if (outcome.status == JobStatus::completed) ++completed_;
  if (outcome.status == JobStatus::timed_out) ++timed_out_;
  if (outcome.status == JobStatus::failed) ++failed_;
  departed_();
}

Figures Submitter::stop() {
  if (rejected_ > 0) {
    allocation_.world.warn(fmt::format("job '{}': {} of its {} jobs can never run, and were left out. The first was {}",
                                       allocation_.job.name, rejected_, submitted_, first_rejection_));
  }
  return {{"submitted", submitted_},
          {"completed", completed_},
          {"rejected", rejected_},
          {"timed_out", timed_out_},
          {"failed", failed_},
          {"unfinished", submitted_ - completed_ - rejected_ - timed_out_ - failed_},
          {"job_wait_s", figure_of(waits_.statistic())},
          {"job_run_s", figure_of(runs_.statistic())}};
}

}  // namespace clustersim
