#include <fmt/core.h>

#include <algorithm>

#include "scenarios/importers/csv.h"
#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

std::vector<Flow> read_flows(const InputFile& file, std::optional<std::int64_t> gpus) {
  enum Column : std::uint8_t { start, src, dst, bytes };
  CsvReader table(file, {{{"start_s"}}, {{"src"}}, {{"dst"}}, {{"bytes"}}});
  const auto gpu_in = [&](Column column) {
    const std::int64_t gpu = table.integer(column);
    if (gpus && gpu >= *gpus) {
      table.fail(column, fmt::format("there is no GPU {}: the cluster's are numbered 0 to {}", gpu, *gpus - 1));
    }
    if (gpu >= std::numeric_limits<GpuId>::max()) table.fail(column, "this GPU number is too large");
    return static_cast<GpuId>(gpu);
  };
  std::vector<Flow> flows;
  while (table.next_row()) {
    flows.push_back({Seconds{table.number(start)}, gpu_in(src), gpu_in(dst), Bytes{table.number(bytes)}});
    if (flows.back().start > longest_time) table.fail(start, "this is more than 250 years after the job's start");
    if (flows.back().bytes > Bytes{1e18}) table.fail(bytes, "a flow carries at most 1e18 bytes");
  }
  if (flows.empty()) throw InputError(fmt::format("'{}' has a header but no flows", file.name));
  return flows;
}

}  // namespace

void declare(Keys& keys, Placement& placement) {
  keys.optional("group", placement.group, "The node group that it runs in.");
  keys.optional("mig", placement.mig, "The profile of the MIG instances that it takes, such as 3g.40gb.");
  keys.optional("node_ids", placement.node_ids, "The only nodes that it may use, numbered from 0.");
  keys.optional("gpus_per_node", placement.gpus_per_node, "The most GPUs that it takes in one node.").at_least(1);
  keys.optional("policy", placement.policy, keys.registries().placement_policies, "How free GPUs are picked.");
}

void declare_workload(Keys& keys, Job& job) { keys.kinds(job.workload, keys.registries().job_kinds); }

void declare(Keys& keys, Job& job) {
  declare_workload(keys, job);
  keys.optional("submit", job.submit, "When it joins the queue.").at_most(longest_time.value);
  keys.optional("priority", job.priority, "A higher one goes first.").any_sign();
  keys.optional("user", job.user, "Who submitted it.");
  keys.optional("time_limit", job.time_limit, "It is ended after running for this long.")
      .positive()
      .at_most(longest_time.value);
  keys.optional("placement", job.placement, "Which GPUs it may get.");
  keys.after([&] { job.kind = keys.kind(); });
}

void declare(Keys& keys, FixedCheckpoints& checkpoint) {
  keys.optional("interval", checkpoint.interval, "The work between checkpoints.")
      .positive()
      .at_most(longest_time.value)
      .or_auto()
      .default_is("auto: Daly's optimum for the job's failure rate");
  keys.required("overhead", checkpoint.overhead, "For how long each holds up the work.").at_most(365 * 86400.0);
}

void declare(Keys& keys, FixedWorkload& job) {
  keys.required("gpus", job.gpus, "How many GPUs it holds.").at_least(1).or_share_of_cluster();
  keys.required("duration", job.duration,
                "How long it holds them. A node group's `speed` divides it, and a power cap lengthens it.")
      .positive()
      .at_most(longest_time.value);
  keys.optional("gpu_fraction", job.gpu_fraction, "Its share of each GPU. Other such jobs may have the rest.")
      .positive()
      .share();
  keys.optional("checkpoint", job.checkpoint, "Saving its progress.").default_is("none: a restart begins again");
}

void declare(Keys& keys, FlowsWorkload& job) {
  keys.file("file", "A table of `start_s,src,dst,bytes`, between GPU numbers.", [&](const InputFile& file) {
    job.flows = std::make_shared<const std::vector<Flow>>(read_flows(file, known_gpus(keys.scenario())));
  });
}

void declare(Keys& keys, JobTemplate& entry) {
  keys.optional("weight", entry.weight, "How often it is drawn, relative to the others.").at_most(1e18);
  keys.required("job", template_slot(entry), "A job, any of whose numbers may be a distribution.");
}

void declare(Keys& keys, StreamWorkload& job) {
  declare(keys, job.load);
  keys.required("mix", by_name(job.mix), "The templates that jobs are drawn from, by name.").at_least(1);
  keys.after([&] {
    if (std::ranges::none_of(job.mix, [](const JobTemplate& entry) { return entry.weight > 0; })) {
      throw InputError("at least one template needs a weight above 0", {"mix"});
    }
  });
}

}  // namespace clustersim
