#include "cli/commands/sweep_output.h"

namespace clustersim {

Command merge_command(const Caller& caller) {
  struct Options {
    std::vector<std::string> shards;
    SweepOutput output;
    bool json = false;
  };
  const auto options = std::make_shared<Options>();
  std::vector<Argument> arguments = options->output.arguments();
  arguments.push_back({"SHARD", "The files that sweep --shard wrote, in any order", &options->shards, "", true});
  arguments.push_back(json_flag(options->json));
  return {"merge", "Join the shards of a sweep", arguments, [options, &caller] {
            options->output.check(options->shards);
            const SweepResult result = merge_shards(options->shards);
            options->output.write(result);
            print_sweep(result, options->json, caller);
          }};
}

}  // namespace clustersim
