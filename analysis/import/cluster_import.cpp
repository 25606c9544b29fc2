#include "analysis/import/cluster_import.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/import/fabric_yaml.h"
#include "analysis/import/server_yaml.h"
#include "analysis/import/slurm_files.h"
#include "scenarios/keys/builtin.h"
#include "scenarios/keys/read_keys.h"
#include "scenarios/language/catalog.h"
#include "scenarios/load.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr int trays_in_a_rack = 18;  // of a GB200 NVL72

template <class T>
T catalog_entry_for(std::string_view flag, std::string_view kind, const std::string& name) {
  const std::vector<std::string> names = catalog_names(kind);
  if (std::ranges::find(names, name) == names.end()) {
    throw InputError(fmt::format("{}: the catalog has no {}.{}", flag, in_quotes(name), suggest(name, names)));
  }
  return read_catalog<T>(kind, name);
}

// Like hosts, which are written as one node group.
struct HostGroup {
  int count = 0, nics = 0;
  Bandwidth rate;
  int block_size = 0;
};

std::vector<HostGroup> host_groups(const FoundFabric& fabric) {
  std::map<int, int> block_sizes;
  for (const FoundFabric::Host& host : fabric.hosts) block_sizes[host.block] += static_cast<int>(host.block >= 0);
  std::vector<HostGroup> groups;
  for (const FoundFabric::Host& host : fabric.hosts) {
    const HostGroup group{0, static_cast<int>(host.ports.size()), host.rate, block_sizes[host.block]};
    if (groups.empty() || groups.back().nics != group.nics || groups.back().rate != group.rate ||
        groups.back().block_size != group.block_size) {
      groups.push_back(group);
    }
    ++groups.back().count;
  }
  return groups;
}

class ClusterImporter {
 public:
  ClusterImporter(const std::vector<InputFile>& files, const ImportOptions& options) : options_(options) {
    for (const InputFile& file : files) recognise(file);
    check_options();
    if (fabric_file_ != nullptr) read_fabric();
    if (!fabric_ && !options_.hosts.empty())
      throw InputError("--hosts needs a file of Slurm's or ibnetdiscover's that names hosts.");
  }

  ImportedCluster write() {
    std::string text = "cluster:\n  nodes:\n";
    const std::vector<HostGroup> groups =
        fabric_ ? host_groups(*fabric_) : std::vector<HostGroup>{{options_.nodes.value_or(1), nic_count()}};
    for (std::size_t i = 0; i < groups.size(); ++i) {
      text += fmt::format("    compute{}:\n", i == 0 ? "" : fmt::format("-{}", i + 1)) + group_yaml(groups[i]);
    }
    text += network_yaml();
    const std::string gpus = reachable_gpus(text);
    if (!options_.no_job) {
      text += fmt::format(
          "\n# A first job, to compare with nccl-tests. --no-job leaves it out.\njobs:\n"
          "  all-reduce: {{kind: collective, op: all-reduce, size: 1 GiB, gpus: {}}}\n",
          gpus);
    }
    if (fabric_) text += host_comments(*fabric_);
    for (const std::string& warning : result_.warnings) heading_ += "# " + warning + "\n";
    result_.yaml = heading_ + text;
    return std::move(result_);
  }

 private:
  void recognise(const InputFile& file) {
    const auto take = [&](const InputFile*& slot, const char* kind) {
      if (slot != nullptr) {
        throw InputError(
            fmt::format("'{}' and '{}' describe the same part. Give one file for the server, one for the "
                        "fabric, or one of each.",
                        slot->name, file.name));
      }
      slot = &file;
      result_.kinds.emplace_back(kind);
      heading_ +=
          fmt::format("# Imported from {} ({}).\n", plain_name(file.name.substr(file.name.rfind('/') + 1)), kind);
    };
    if (is_ibnetdiscover(file)) return take(fabric_file_, "ibnetdiscover");
    const bool matrix = is_nvidia_smi_matrix(file);
    if (!matrix && !is_nccl_topology(file)) {
      from_slurm_ = is_slurm_topology(file);
      if (from_slurm_) return take(fabric_file_, "slurm-topology");
      throw LocatedError(file, 0,
                         "this is none of the files that import reads: the output of 'nvidia-smi topo -m', NCCL's "
                         "topology XML, Slurm's topology.conf or topology.yaml, or the output of 'ibnetdiscover'");
    }
    take(server_file_, matrix ? "nvidia-smi-topo" : "nccl-topology");
    server_ = matrix ? read_nvidia_smi_matrix(file) : read_nccl_topology(file);
    result_.warnings = server_->warnings;
  }

  void check_options() const {
    const auto refuse_if = [](bool wrong, const char* message) {
      if (wrong) throw InputError(message);
    };
    const bool cabled = fabric_file_ != nullptr && !from_slurm_;
    refuse_if(server_ && !options_.server.empty(), "--server: the file describes the server. Name only its --gpu.");
    refuse_if(!options_.topology.empty() && (!from_slurm_ || is_slurm_conf(*fabric_file_)),
              "--topology needs Slurm's topology.yaml.");
    refuse_if(cabled && (options_.nics || options_.oversubscription || options_.nic_rate > Bandwidth{}),
              "ibnetdiscover lists every cable. Leave out --nics, --nic-rate and --oversubscription.");
    refuse_if(options_.nodes.value_or(1) < 1, "--nodes must be at least 1.");
    refuse_if(options_.nics.value_or(1) < 1 || options_.nics > 1024, "--nics must be from 1 to 1024.");
    refuse_if(!(options_.oversubscription.value_or(1) >= 1), "--oversubscription must be at least 1.");
  }

  void read_fabric() {
    const auto read = [&] {
      if (!from_slurm_) return read_ibnetdiscover(*fabric_file_, options_.hosts, server_.value_or(FoundServer{}));
      const int nics = nic_count();
      const int ports = server_ ? ports_of_each(nics, *server_) : named_server().nics.ports;
      return read_slurm_topology(
          *fabric_file_, {options_.topology, options_.hosts, nics, ports, options_.oversubscription.value_or(1)});
    };
    fabric_ = read();
    result_.warnings.insert(result_.warnings.end(), fabric_->warnings.begin(), fabric_->warnings.end());
    if (fabric_->is_flat) {
      result_.warn("A flat topology names no hosts or switches. A fat tree joins as many servers as --nodes says.");
      fabric_.reset();
      return;
    }
    if (options_.nodes) throw InputError("--nodes: the file lists the nodes. Choose among them with --hosts.");
    if (fabric_->hosts.empty()) {
      throw LocatedError(*fabric_file_, 0,
                         options_.hosts.empty() ? "this file names no hosts"
                                                : fmt::format("no host's name holds {}, which --hosts asks for",
                                                              in_quotes(options_.hosts)));
    }
    if (!server_ && options_.server.empty() &&
        std::ranges::max(host_groups(*fabric_), {}, &HostGroup::block_size).block_size == trays_in_a_rack) {
      catalog_server_ = "gb200-nvl72-tray";
      fabric_ = read();
    }
    if (!from_slurm_) compare_cables_with_server();
  }

  void compare_cables_with_server() {
    if (server_ && !server_->nic.technology_is_guess && server_->nic.technology != "infiniband") {
      result_.warn(fmt::format(
          "The server's file shows NICs of {}. They are left out, and those of the InfiniBand fabric simulated.",
          server_->nic.technology));
      server_->nics = 0;
      server_->nic = {};
    }
    const auto cabled = std::ssize(fabric_->hosts.front().ports);
    const int own = server_ ? server_->nics * server_->nic.ports : named_server().nics.count;
    const int gpus = server_ ? server_->gpus : named_server().gpus;
    if (own > cabled) {
      result_.warn(fmt::format(
          "The server has {} NICs, and this fabric has at most {} of a host's. Only those are simulated, so "
          "a second fabric is left out.",
          own, cabled));
    } else if (own < cabled && (own > 0 || cabled > gpus)) {
      result_.warn(fmt::format(
          "This fabric has up to {} adapters of a host, and the server seems to have {} for compute. All are simulated "
          "as compute NICs, so remove the lines of any that are for storage.",
          cabled, own > 0 ? own : gpus));
    }
  }

  Server named_server() const { return catalog_entry_for<Server>("--server", "servers", catalog_server_); }

  int nic_count() const {
    if (options_.nics) return *options_.nics;
    if (!server_) return std::max(1, named_server().nics.count);
    const bool needed = fabric_file_ != nullptr || options_.nodes > 1 || options_.nic_rate > Bandwidth{};
    return server_->nics == 0 && needed ? server_->gpus : server_->nics;
  }

  std::string group_yaml(const HostGroup& group) {
    std::string text =
        result_.line(3, "count", std::to_string(group.count), !fabric_ && !options_.nodes, "set with --nodes");
    Server server = server_ ? Server{.gpus = server_->gpus} : named_server();
    const std::string gpu = options_.gpu.empty() && server_ ? server_->gpu : catalog_spelling("gpus", options_.gpu);
    if (!gpu.empty()) server.gpu = catalog_entry_for<Gpu>("--gpu", "gpus", gpu);
    if (group.block_size > 1 && (server.gpu.name == "gb200" || server.gpu.name == "gb300")) {
      text += result_.line(3, "nvlink_domain", std::to_string(group.block_size * server.gpus), true,
                           "each block is an NVLink domain");
    }
    text += "      server:\n";
    if (server_) {
      text += server_yaml(*server_, server.gpu, options_, result_);
    } else {
      text += result_.line(4, "base", catalog_server_, options_.server.empty(),
                           "set with --server, or add a server's file");
      if (!gpu.empty()) text += result_.line(4, "gpu", gpu);
    }
    return group.nics == 0
               ? text
               : text + nics_yaml(group.nics, group.rate, server_.value_or(FoundServer{}), server, options_, result_);
  }

  std::string network_yaml() {
    const bool cabled = fabric_ && !from_slurm_;
    const FoundNic nic = server_ && !cabled ? server_->nic : FoundNic{};
    const std::string technology = nic.technology.empty() ? "infiniband" : nic.technology;
    const auto technology_line = [&] {
      return result_.line(2, "technology", technology, !cabled && nic.technology_is_guess,
                          "one of infiniband, roce, ethernet (TCP), efa");
    };
    // One server needs no fabric, but its NICs' technology should hold when the scenario gets more.
    if (!fabric_ && options_.nodes.value_or(1) == 1)
      return technology == "infiniband" ? "" : "  fabric:\n" + technology_line();
    std::string text =
        "  fabric:\n" + result_.line(2, "kind", fabric_ ? "custom" : "fat-tree", !fabric_, "add a fabric's file");
    text += technology_line();
    const std::string ratio = fmt::format("{:g}", options_.oversubscription.value_or(1));
    if (!fabric_)
      return text +
             result_.line(2, "oversubscription", ratio, !options_.oversubscription, "set with --oversubscription");
    if (from_slurm_) {
      const std::string note =
          fmt::format("uplinks for an oversubscription of {} (set with --oversubscription)", ratio);
      if (!options_.oversubscription) result_.assumptions.push_back(note);
      text += fmt::format("    # {}{}\n", options_.oversubscription ? "" : "assumed: ", note);
    }
    return text + fabric_yaml(*fabric_);
  }

  // Builds the cluster, so that what cannot run is refused now.
  std::string reachable_gpus(const std::string& text) {
    const LoadedScenario loaded = ScenarioSource::from_text(text, "<imported>").load({.jobs_optional = true});
    try {
      const Cluster cluster(loaded.scenario.cluster, 1);
      std::vector<GpuId> gpus(cluster.gpu_count());
      std::iota(gpus.begin(), gpus.end(), 0);
      if (cluster.connected(gpus)) return "100%";
      result_.warn("Some nodes have no way to the others, so no job can span them all.");
      return std::to_string(cluster.nodes().front().gpus);
    } catch (const InputError& error) {
      throw loaded.locate(error.under({"cluster"}));
    }
  }

  const ImportOptions& options_;
  std::string catalog_server_ = options_.server.empty() ? "dgx-h100" : catalog_spelling("servers", options_.server);
  const InputFile* server_file_ = nullptr;
  const InputFile* fabric_file_ = nullptr;
  bool from_slurm_ = false;
  std::optional<FoundServer> server_;
  std::optional<FoundFabric> fabric_;
  std::string heading_;
  ImportedCluster result_;
};

}  // namespace

std::string ImportedCluster::line(int depth, std::string_view key, const std::string& value, bool assumed,
                                  std::string_view hint) {
  const std::string text = fmt::format("{}: {}", key, value);
  const std::string note = fmt::format("{} ({})", text, hint);
  if (assumed && std::ranges::count(assumptions, note) == 0) assumptions.push_back(note);
  return fmt::format("{:{}}{}{}\n", "", 2 * depth, text, assumed ? fmt::format("  # assumed: {}", hint) : "");
}

void ImportedCluster::warn(const std::string& warning) {
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
}

ImportedCluster import_cluster(std::vector<InputFile> files, const ImportOptions& options) {
  for (InputFile& file : files) file = with_plain_spaces(std::move(file));
  return ClusterImporter(files, options).write();
}

}  // namespace clustersim
