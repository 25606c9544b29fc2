#include "scenarios/keys/builtin.h"

namespace clustersim {
namespace {

constexpr double largest_file = 1e18;
constexpr std::string_view usual_store = "shared if the cluster has `storage`, or else local";

Registry<Store> store_names() {
  return {{"shared", Store::shared}, {"local", Store::local}, {"memory", Store::memory}};
}

}  // namespace

void declare(Keys& keys, InputSettings& input) {
  keys.optional("from", input.from, store_names(), "The cluster's file system, each node's drives, or its memory.")
      .default_is(usual_store);
  keys.optional("sample_size", input.sample_size, "Of a sample or a sequence, as it is stored.")
      .at_most(1e12)
      .default_is("4 B for each token; a model without `seq_len` needs it");
  keys.optional("decoded_size", input.decoded_size, "The same as it is copied to the GPU.")
      .at_most(1e12)
      .default_is("sample_size");
  keys.optional("cpu_time", input.cpu_time, "What one core takes to decode and augment a sample.").at_most(3600);
  keys.optional("workers", input.workers, "Loader processes for each GPU.")
      .between(1, 1e4)
      .default_is("the GPU's share of its node's cores");
  keys.optional("samples_per_file", input.samples_per_file,
                "A worker waits the store's `latency` for each file. 0 leaves that out.");
  keys.optional("cached", input.cached, "The share of samples that are found in the host's memory.").share();
  keys.optional("prefetch", input.prefetch, "The next batch is loaded during the step, rather than after it.");
}

void declare(Keys& keys, CheckpointSettings& checkpoint) {
  keys.optional("interval", checkpoint.interval, "The work between checkpoints, rounded to whole steps.")
      .positive()
      .at_most(longest_time.value)
      .or_auto()
      .default_is("auto: Daly's optimum for the job's failure rate");
  keys.optional("every_steps", checkpoint.every_steps, "The same in steps.").at_least(1);
  keys.at_most_one_of({{"interval"}, {"every_steps"}});
  keys.optional("to", checkpoint.to, store_names(), "The cluster's file system, each node's drives, or its memory.")
      .default_is(usual_store);
  keys.optional("async", checkpoint.async, "The GPUs wait only for a copy to host memory, which is then written.");
  keys.optional("size", checkpoint.size, "Of the whole job's checkpoint. With 0 it needs no storage.")
      .at_most(largest_file)
      .default_is("the trained weights and the optimizer's state");
  keys.optional("overhead", checkpoint.overhead, "What the GPUs wait beside the transfer, for barriers and metadata.")
      .at_most(1e6);
}

void declare_load_from(Keys& keys, std::optional<Store>& store) {
  keys.optional("load_from", store, store_names(), "Where the weights are read from before the work begins.")
      .default_is("they take no time to load");
}

}  // namespace clustersim
