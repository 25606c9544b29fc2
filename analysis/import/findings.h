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
struct FoundServer {
  std::string gpu;
  bool gpu_is_guess = true;
  int gpus = 0;
  std::string interconnect;
  int nvlinks = 0;  // of each GPU
  int numa_nodes = 0;
  int pcie_generation = 0, lanes = 0, uplink_lanes = 0;
  std::optional<int> switches;
  int upper_switches = 0;
  int nics = 0;
  Bandwidth nic_rate;
  std::string technology;
  std::vector<std::string> warnings;

  // From the NVLinks between each two GPUs.
  void set_interconnect(const std::vector<std::vector<int>>& links);
  // Where some NICs share a PCIe switch with a GPU, the others are for storage or management.
  void set_nics(int beside_gpus, int others);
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
  std::vector<std::string> warnings;
};

bool is_nvidia_smi_matrix(const InputFile& file);
bool is_nccl_topology(const InputFile& file);
bool is_slurm_topology(const InputFile& file);
bool is_ibnetdiscover(const InputFile& file);

FoundServer read_nvidia_smi_matrix(const InputFile& file);
FoundServer read_nccl_topology(const InputFile& file);
// These keep the hosts whose names hold `wanted`. Slurm's file has no cables, so each host gets `nics`, and each switch
// the uplinks that they need.
FoundFabric read_slurm_topology(const InputFile& file, std::string_view wanted, int nics, double oversubscription);
FoundFabric read_ibnetdiscover(const InputFile& file, std::string_view wanted);

// `token` is a view into the file's text.
[[noreturn]] void refuse_at(const InputFile& file, std::string_view token, const std::string& problem);

}  // namespace clustersim
