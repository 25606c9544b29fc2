#pragma once

// What `import` finds in each kind of file. The readers throw InputError.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/text/tree.h"
#include "sim/units.h"

namespace clustersim {

// An empty text, an empty optional or a 0 is something that the file does not tell.
struct FoundNic {
  std::string name;
  std::string technology;
  bool technology_is_guess = true;
  bool gpudirect = true;
  bool is_virtual = false;  // a bridge or a tunnel, which has no cable
  int ports = 1;
  Bandwidth port_rate;
  Bandwidth slot_rate;   // the most that its PCIe links carry for it
  int pcie_switch = -1;  // the one that it shares with GPUs
  int socket = -1;       // among those with GPUs
};

struct FoundServer {
  std::string gpu;
  bool gpu_is_guess = true;
  std::string unknown_gpu;  // such as "PCI id 0x26b5"
  int gpus = 0;
  std::string interconnect;
  int nvlinks = 0;  // of each GPU
  int numa_nodes = 0;
  int pcie_generation = 0, lanes = 0, uplink_lanes = 0;
  std::optional<int> switches;
  int upper_switches = 0;
  int nics = 0;  // on the compute fabric
  FoundNic nic;  // what each of them is
  std::vector<std::string> nics_left_out;
  std::vector<std::string> warnings;

  // From the NVLinks between each two GPUs.
  void set_interconnect(const std::vector<std::vector<int>>& links);
  // From how many GPUs each of the `places` has.
  void warn_if_uneven(const std::vector<int>& counts, std::string_view places);
};

struct FoundFabric {
  struct Port {
    int leaf = -1;  // -1 without a cable
    double speed = 1;
  };
  struct Host {
    std::string name;
    std::vector<Port> ports;  // one for each NIC
    Bandwidth rate;
    int block = -1;
  };
  struct Cables {
    int from, to, count;
    Bandwidth rate;
  };

  std::vector<std::string> switches;
  std::vector<Host> hosts;
  std::vector<Cables> cables;
  bool is_flat = false;  // Slurm's flat topology, which names no hosts
  std::vector<std::string> warnings;
};

bool is_nvidia_smi_matrix(const InputFile& file);
bool is_nccl_topology(const InputFile& file);
bool is_slurm_topology(const InputFile& file);
bool is_ibnetdiscover(const InputFile& file);

FoundServer read_nvidia_smi_matrix(const InputFile& file);
FoundServer read_nccl_topology(const InputFile& file);

struct SlurmOptions {
  std::string_view topology;  // which of a topology.yaml's
  std::string_view hosts;     // keeps those whose names hold this
  // Slurm's files have no cables, so each host gets these NICs, and each switch the uplinks that they need.
  int nics = 1, ports = 1;
  double oversubscription = 1;
};
FoundFabric read_slurm_topology(const InputFile& file, const SlurmOptions& options);
// Keeps the hosts whose names hold `wanted`, without the adapters that the server's file leaves out.
FoundFabric read_ibnetdiscover(const InputFile& file, std::string_view wanted, const FoundServer& server);

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts);
// What the name of an RDMA device suggests. Empty for mlx5_0, which may be InfiniBand or RoCE.
std::string technology_of_device(std::string_view name);

// What a NIC can move through a PCIe link, after the fifth or so that its packets take.
Bandwidth nic_slot_rate(int generation, int lanes);

// Text that was copied from a web page has no-break spaces.
InputFile with_plain_spaces(InputFile file);
// Replaces with '-' every character that could end a YAML comment or a device's name.
std::string plain_name(std::string name);
// The first few, for a warning.
std::string some_names(const std::vector<std::string>& names);

// `token` is a view into the file's text.
[[noreturn]] void refuse_at(const InputFile& file, std::string_view token, const std::string& problem);

}  // namespace clustersim
