#include "analysis/import/cluster_import.h"
#include "cli/commands/command.h"
#include "cli/commands/output_file.h"
#include "cli/terminal/terminal.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

struct ImportCommandOptions {
  std::vector<std::string> paths;
  ImportOptions import;
  std::string nic_rate, output;
  bool json = false;
};

void import_files(const ImportCommandOptions& options) {
  constexpr std::size_t most_bytes = 100'000'000;
  std::vector<InputFile> files;
  files.reserve(options.paths.size());
  for (const std::string& path : options.paths) files.push_back(read_input_file(path, most_bytes));
  ImportOptions import = options.import;
  if (!options.nic_rate.empty()) import.nic_rate = positive_option<Bandwidth>("--nic-rate", options.nic_rate);
  const ImportedCluster imported = import_cluster(std::move(files), import);
  print_warnings(imported.warnings);
  const std::string yaml = sealed(imported.yaml, "import");
  if (!options.output.empty()) write_output(options.output, options.paths, yaml, "import");
  if (options.json) {
    print_json({{"format", 1},
                {"kinds", imported.kinds},
                {"assumptions", imported.assumptions},
                {"warnings", imported.warnings},
                {"scenario", yaml}});
  } else if (options.output.empty()) {
    print(yaml);
  }
}

}  // namespace

Command import_command() {
  const auto options = std::make_shared<ImportCommandOptions>();
  ImportOptions& import = options->import;
  return {"import",
          "Turn nvidia-smi, NCCL, Slurm or ibnetdiscover topologies into a scenario",
          {{"FILE", "A server's file, a fabric's, or one of each; - for standard input", &options->paths, "", true},
           {"-o,--output", "Write the scenario to a file", &options->output, "FILE.yaml"},
           {"--gpu", "The GPU, from the catalog", &import.gpu, "NAME"},
           {"--server", "The server, from the catalog, when no file describes it", &import.server, "NAME"},
           {"--nodes", "How many servers, when no file lists them", &import.nodes, "N"},
           {"--hosts", "Keep only the hosts whose names hold this", &import.hosts, "TEXT"},
           {"--topology", "Which of a topology.yaml's; by default the cluster's", &import.topology, "NAME"},
           {"--nics", "Each server's NICs on the compute fabric", &import.nics, "N"},
           {"--nic-rate", "Of each NIC's port, such as 400Gb/s", &options->nic_rate, "RATE"},
           {"--oversubscription", "Of the leaves: 3 for 3:1", &import.oversubscription, "RATIO"},
           {"--no-job", "Write only the cluster, to use as a base", &import.no_job},
           json_flag(options->json)},
          [options] { import_files(*options); }};
}

}  // namespace clustersim
