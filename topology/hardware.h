#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/registry.h"
#include "sim/units.h"
#include "topology/architecture.h"
#include "topology/fabric.h"
#include "topology/link_technology.h"

namespace clustersim {

// Dense peak rates; 0 where the GPU has no such arithmetic.
struct PeakFlops {
  FlopRate fp64, fp32, tf32, bf16, fp8, int8, fp4;

  // fp16 runs at the bf16 rate, and int4 weights compute in 16 bits.
  FlopRate at(Precision precision) const;
};

// All of a GPU's links to other GPUs: NVLink, xGMI or Xe Link.
struct PeerLink {
  LinkTechnology technology{"nvlink4"};
  Bandwidth rate{450e9};  // their sum; 0 when the GPU has none
  int links = 18;
};

// The link between the CPU and the GPUs of one module, in place of PCIe.
struct CoherentLink {
  LinkTechnology technology{"nvlink-c2c"};
  Bandwidth rate;  // 0 for a GPU on PCIe
  int gpus_per_cpu = 1;
};

// One size of Multi-Instance GPU. The largest profile is the whole GPU.
struct MigProfile {
  int compute_slices = 1;
  int memory_slices = 1;
  std::vector<int> starts;  // the memory slices at which an instance may begin
  int sms = 0;              // 0: in proportion to the compute slices
};

struct Gpu {
  std::string name = "custom";
  Architecture architecture;
  Bytes memory;
  Bandwidth memory_bandwidth;
  PeakFlops flops;
  int sms = 0;  // or compute units; 0 when not known
  Power power_limit;
  std::optional<Power> idle_power, power_cap;
  double clock = 1;  // the share of its speed that its cap leaves; set when a simulation begins
  Money price;
  MoneyRate rental_price;
  int pcie_generation = 0;  // 0: whatever the server has
  CoherentLink coherent_link;
  PeerLink peer_link;
  bool p2p = true;  // whether other devices can read and write its memory
  bool ecc = true;
  std::vector<Named<MigProfile>> mig_profiles;
};

struct Cpu {
  std::string name = "generic";
  int cores = 0;       // 0 when not known
  int pcie_lanes = 0;  // left for devices when sockets are linked; 0 when not known
  int pcie_generation = 0;
  Bandwidth memory_bandwidth{300e9};  // reads and writes together
  Bandwidth socket_link{128e9};       // to each other socket
  bool p2p_pairs = false;             // whether NCCL lets two GPUs reach each other directly through it
  LinkTechnology memory_technology{"host-memory"};
  LinkTechnology socket_technology{"inter-socket"};
  Power power_limit;
  Money price;
};

// A server's NICs on the compute fabric, all alike.
struct Nics {
  std::string name = "custom";
  int count = 0;
  Bandwidth rate;  // of all of a NIC's ports together
  int ports = 1;
  bool gpudirect = true;  // GPUDirect RDMA, wherever the GPU, the fabric and the PCIe tree allow it
  Power power;            // of one
  Money price;
};

// GPUs and NICs are dealt evenly and in order to the switches, and those to the upper switches or the sockets.
struct PcieTree {
  int generation = 0;  // 0: the GPU's, or for a GPU that names none the first from 5 on that keeps up with the NICs
  int lanes = 16;      // of each GPU
  std::optional<int> switches;  // by default one for each NIC, and at most one for each two GPUs
  int upper_switches = 0;
  int uplink_lanes = 16;
  bool nics_on_cpus = false;  // even when the GPUs are on switches
  LinkTechnology technology{"pcie"};
};

// A server's drives taken together, or a file system.
struct Storage {
  Bytes capacity;       // 0 when not known
  Bandwidth bandwidth;  // of reading; 0 when there is no such storage
  std::optional<Bandwidth> write_bandwidth;
  Seconds latency;         // of opening a file
  bool gpudirect = false;  // GPUDirect Storage
};

enum class StorageNetwork : std::uint8_t { storage, compute };

// What a node reads over a storage network unless it is told otherwise: a DGX H100's two NICs of 400 Gb/s.
inline constexpr Bandwidth usual_storage_nics{100e9};

// A parallel file system that every node mounts.
struct FileSystem : Storage {
  StorageNetwork network = StorageNetwork::storage;
  std::optional<Bandwidth> node_bandwidth;
  Money price;
  bool owned = false;
};

enum class Interconnect : std::uint8_t { nvswitch, nvlink_mesh, nvlink_pairs, nvlink_quads, xgmi, pcie };

// A rack whose own NVSwitches join the servers in it, such as an NVL72. Its figures leave those servers out.
struct NvlinkRack {
  int servers = 1;
  Money price;
  Power power;  // the same at any load
  int units = 0;
};

struct Server {
  std::string name = "custom";
  Gpu gpu;
  int gpus = 1;  // physical ones
  Interconnect interconnect = Interconnect::pcie;
  std::optional<bool> p2p;  // by default what the GPU supports; true also forces collectives to use it across CPUs
  Nics nics;
  Cpu cpu;
  int sockets = 0;  // 0: one for each module, or for cards one for up to four GPUs and else two
  Bytes memory;     // of the host; 0 when not known
  PcieTree pcie;
  Storage storage;
  Money price;  // these are of the whole server, and 0 when they are to be estimated from its parts
  Power idle_power, peak_power;
  int rack_units = 0;
  std::optional<NvlinkRack> nvlink_rack;

  bool has_p2p() const { return p2p.value_or(gpu.p2p); }
  bool uses_peer_links() const;  // between any of its GPUs, or else they talk over PCIe
  bool has_bridges() const;
  int linked_gpus() const;  // how many consecutive ones NVLink or xGMI joins
  int socket_count() const;
  int pcie_generation() const;
  int pcie_switch_count() const;
};

struct NodeGroup {
  Server server;
  int count = 1;                 // 0 stands for `auto` until the scenario loader fills it in
  int nvlink_domain = 0;         // GPUs that share NVSwitches; 0 for one server's
  std::vector<std::string> mig;  // the profiles that each GPU is cut into
  int time_slices = 1;
  bool owned = false;           // they are there already, and so no purchase
  std::optional<double> speed;  // of jobs with fixed durations, over that on the GPUs that those are for

  // What divides a fixed duration here.
  double pace() const { return server.gpu.clock * speed.value_or(1); }
  // How many GPUs jobs see in one node: an instance or a slice counts as one.
  int gpus_per_node() const { return server.gpus * (mig.empty() ? 1 : static_cast<int>(mig.size())) * time_slices; }
  bool has_whole_gpus() const { return mig.empty() && time_slices == 1; }
  bool domain_spans_servers() const { return nvlink_domain > server.gpus; }
  bool has_p2p() const { return server.has_p2p() && mig.empty(); }
  int nodes_per_domain() const { return has_p2p() && domain_spans_servers() ? nvlink_domain / server.gpus : 1; }
  // These two are 0 when the server has no NVLink rack.
  int nodes_per_nvlink_rack() const;
  int nvlink_racks() const { return server.nvlink_rack ? divided_up(count, nodes_per_nvlink_rack()) : 0; }
};

// Cables that run below their rate, or not at all.
struct DegradedLink {
  std::string from, to;  // device names; an empty `to` means every link of `from`
  double speed = 0;      // the share of the rate that is left
  int cables = 0;        // how many of the parallel ones; 0 for all
};

struct ClusterSpec {
  std::vector<Named<NodeGroup>> nodes;
  Fabric fabric;
  std::vector<DegradedLink> degraded_links;
  std::optional<FileSystem> storage;
};

// The nominal rate of a PCIe link in one direction, after line coding.
Bandwidth pcie_rate(int generation, int lanes);

}  // namespace clustersim
