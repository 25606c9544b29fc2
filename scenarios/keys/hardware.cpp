#include "scenarios/keys/builtin.h"
#include "sim/error.h"
#include "workloads/operations/site/draw.h"

namespace clustersim {
namespace {

constexpr int most_devices_of_a_kind = 1024;  // in one server
constexpr int most_mig_slices = 8;
constexpr double fastest_link = 1e15;

void declare_link_technology(Keys& keys, std::string_view name, LinkTechnology& technology, std::string_view usual) {
  keys.optional(name, technology, "The link's constants.").from_catalog("links").defaults_to(usual);
}

void declare_storage(Keys& keys, Storage& storage) {
  keys.optional("write_bandwidth", storage.write_bandwidth, "Of writing.")
      .positive()
      .at_most(fastest_link)
      .default_is("that of reading");
  keys.optional("capacity", storage.capacity, "A checkpoint must fit; 0 when not known.");
  keys.optional("latency", storage.latency, "Of opening a file.").at_most(3600);
  keys.optional("gpudirect", storage.gpudirect, "GPUDirect Storage. Without it, data passes through host memory.");
}

void check_gpu_power(const Gpu& gpu) {
  if ((gpu.power_cap || gpu.idle_power) && gpu.power_limit <= Power{}) {
    throw InputError("this needs the GPU's 'power_limit'", {gpu.power_cap ? "power_cap" : "idle_power"});
  }
  if (gpu.idle_power > gpu.power_limit) {
    throw InputError("a GPU idles within its 'power_limit' of " + human(gpu.power_limit), {"idle_power"});
  }
  if (gpu.power_cap && *gpu.power_cap <= gpu_idle_power(gpu)) {
    throw InputError("a cap must be above the GPU's idle power of " + human(gpu_idle_power(gpu)), {"power_cap"});
  }
}

}  // namespace

void declare(Keys& keys, LinkTechnology& technology) {
  keys.optional("name", technology.name, "What results call it.");
  keys.optional("efficiency", technology.efficiency, "The share of the nominal rate that data gets.")
      .positive()
      .share();
  keys.optional("latency", technology.latency, "Of each link crossed.");
  keys.optional("rdma", technology.rdma, "Of a fabric: without RDMA all data passes through host memory.");
  keys.optional("cpu_rate", technology.cpu_rate,
                "Of a fabric without RDMA: the most that one CPU sends, and receives, over all its TCP connections.")
      .positive()
      .at_most(fastest_link)
      .default_is("no limit");
  keys.optional("thread_rate", technology.thread_rate,
                "Of a fabric without RDMA: what one thread receives over TCP. Sending takes it half as long.")
      .positive()
      .default_is("no limit");
  keys.optional("adaptive_routing", technology.adaptive_routing, "Of a fabric: whether that is the default, or ECMP.");
  keys.optional("sharp", technology.sharp, "Whether its switches can reduce: SHARP on a fabric, NVLS on NVLink.");
  keys.optional("launch", technology.launch, "The fixed time of a collective on GPUs that this link joins.")
      .default_is("for PCIe, that of the GPU's `peer_link` if it has one; else `collectives.launch`");
  keys.optional("bulk_setup", technology.bulk_setup, "What LL128 and Simple add to that.")
      .default_is("`collectives.bulk_setup`");
  keys.optional("hop", technology.hop, "A collective's time to pass a small message on, beside the links' latency.")
      .default_is("`collectives.inside_hop` or `collectives.network_hop`");
  keys.optional("ll_rate", technology.ll_rate, "Of a fabric: the most that a server sends with the LL protocol.")
      .positive()
      .default_is("`collectives.ll_rate`");
  keys.optional("handshake", technology.handshake, "Of a fabric: added to each hop of the LL128 and Simple protocols.");
}

void declare(Keys& keys, PeakFlops& flops) {
  keys.optional("fp64", flops.fp64, "On the vector units.");
  keys.optional("fp32", flops.fp32, "On the vector units.");
  keys.optional("tf32", flops.tf32, "On the matrix units, as are those below.");
  keys.required("bf16", flops.bf16, "Also the rate of fp16.").positive();
  keys.optional("fp8", flops.fp8, "0 when the GPU has no such arithmetic.");
  keys.optional("int8", flops.int8, "0 when the GPU has no such arithmetic.");
  keys.optional("fp4", flops.fp4, "0 when the GPU has no such arithmetic.");
}

void declare(Keys& keys, PcieTree& pcie) {
  keys.optional("generation", pcie.generation, "Of the slots. A GPU of an older one runs at its own.")
      .between(3, 7)
      .or_auto()
      .default_is("the CPU's, or else the GPU's, or else the first from 5 on that keeps up with the NICs");
  keys.optional("lanes", pcie.lanes, "Of each GPU.").between(1, 32);
  keys.optional("switches", pcie.switches, "GPUs and NICs are dealt to them in order. With 0 they plug into the CPUs.")
      .at_most(most_devices_of_a_kind)
      .or_auto()
      .default_is("one for each NIC, and at most one for each two GPUs");
  keys.optional("upper_switches", pcie.upper_switches, "A second level, between the switches and the CPUs.")
      .at_most(most_devices_of_a_kind);
  keys.optional("uplink_lanes", pcie.uplink_lanes, "From each switch towards the CPU.").between(1, 256);
  keys.optional("nics_on_cpus", pcie.nics_on_cpus, "Whether the NICs plug into the CPUs even when there are switches.");
  declare_link_technology(keys, "technology", pcie.technology, "pcie");
}

void declare(Keys& keys, FileSystem& storage) {
  keys.required("bandwidth", storage.bandwidth, "Of reading, by all nodes together.").positive().at_most(fastest_link);
  declare_storage(keys, storage);
  keys.optional("network", storage.network,
                Registry<StorageNetwork>{{"storage", StorageNetwork::storage}, {"compute", StorageNetwork::compute}},
                "How nodes reach it: over a network of its own, or over the GPUs' NICs and fabric.");
  keys.optional("node_bandwidth", storage.node_bandwidth, "The most for one node: its storage NICs, or its client.")
      .positive()
      .at_most(fastest_link)
      .default_is("2 x 400 Gb/s on a storage network, and otherwise what its NICs carry");
  keys.optional("price", storage.price, "0 for an estimate.");
  keys.optional("owned", storage.owned, "Whether it is there already, and so no purchase.");
}

void declare(Keys& keys, MigProfile& profile) {
  keys.required("compute_slices", profile.compute_slices, "Its share of the largest profile's.")
      .between(1, most_mig_slices);
  keys.required("memory_slices", profile.memory_slices, "Its share of memory and of memory bandwidth.")
      .between(1, most_mig_slices);
  keys.required("starts", profile.starts, "The memory slices at which an instance may begin.")
      .at_most(most_mig_slices - 1)
      .or_single();
  keys.optional("sms", profile.sms, "FLOP/s go by these.")
      .at_least(1)
      .or_auto()
      .default_is("in proportion to compute_slices");
}

void declare(Keys& keys, Gpu& gpu) {
  keys.optional("name", gpu.name, "What results call it.");
  keys.optional("architecture", gpu.architecture, "How close its kernels come to the datasheet.")
      .from_catalog("architectures")
      .defaults_to("generic");
  keys.required("memory", gpu.memory, "What CUDA sees of it, which is less than the datasheet says.").positive();
  keys.required("memory_bandwidth", gpu.memory_bandwidth, "The peak.").positive();
  keys.optional("flops", gpu.flops, "Dense peak rates, without sparsity.");
  keys.optional("sms", gpu.sms, "Streaming multiprocessors or compute units; 0 when not known.").at_most(1e6);
  keys.optional("power_limit", gpu.power_limit, "0 when not known.");
  keys.optional("idle_power", gpu.idle_power, "Its draw when it is not computing.").default_is("15% of power_limit");
  keys.optional("power_cap", gpu.power_cap, "A lower limit that its operator sets, which slows it.").default_is("none");
  keys.optional("price", gpu.price, "0 when not known.");
  keys.optional("rental_price", gpu.rental_price, "What a cloud asks for one; 0 when not known.");
  keys.optional("pcie_generation", gpu.pcie_generation, "The newest that it supports.")
      .between(3, 7)
      .or_auto()
      .default_is("the server's");
  keys.group("peer_link", "All its NVLink, xGMI or Xe Link ports.", [&link = gpu.peer_link](Keys& peer) {
    declare_link_technology(peer, "technology", link.technology, "nvlink4");
    peer.optional("rate", link.rate, "Their sum, in each direction; 0 when it has none.").at_most(fastest_link);
    peer.optional("links", link.links, "How many.").at_least(1);
  });
  keys.group("coherent_link", "A link to the CPU on its module, in place of PCIe.",
             [&link = gpu.coherent_link](Keys& host) {
               declare_link_technology(host, "technology", link.technology, "nvlink-c2c");
               host.optional("rate", link.rate, "In each direction; 0 for a GPU on PCIe.").at_most(fastest_link);
               host.optional("gpus_per_cpu", link.gpus_per_cpu, "On one module.").between(1, most_devices_of_a_kind);
             });
  keys.optional("p2p", gpu.p2p, "Whether other GPUs and NICs can read and write its memory.");
  keys.optional("ecc", gpu.ecc, "Whether its memory corrects errors, for `choose --ecc`.");
  keys.optional("mig_profiles", gpu.mig_profiles, "The instances that it can be cut into, by name.");
  keys.after([&gpu] { check_gpu_power(gpu); });
}

void declare(Keys& keys, Cpu& cpu) {
  keys.optional("name", cpu.name, "What results call it.");
  keys.optional("cores", cpu.cores, "They prepare a training job's input; 0 when not known.");
  keys.optional("pcie_lanes", cpu.pcie_lanes,
                "Those left for devices. Needing more gives a warning; 0 when not known.");
  keys.optional("pcie_generation", cpu.pcie_generation, "The default of the server's.").between(3, 7).or_auto();
  keys.optional("memory_bandwidth", cpu.memory_bandwidth, "Of one socket, reads and writes together.")
      .positive()
      .at_most(fastest_link);
  keys.optional("socket_link", cpu.socket_link, "To each other socket, in each direction.")
      .positive()
      .at_most(fastest_link);
  keys.optional("p2p_pairs", cpu.p2p_pairs,
                "Whether a collective of two GPUs in a server uses peer-to-peer through it, as NCCL does on AMD's.");
  declare_link_technology(keys, "memory_technology", cpu.memory_technology, "host-memory");
  declare_link_technology(keys, "socket_technology", cpu.socket_technology, "inter-socket");
  keys.optional("power_limit", cpu.power_limit, "Of one; 0 for an estimate.");
  keys.optional("price", cpu.price, "Of one; 0 for an estimate.");
}

void declare(Keys& keys, Nics& nics) {
  keys.optional("name", nics.name, "What results call them.");
  keys.optional("count", nics.count, "In one server.")
      .at_most(most_devices_of_a_kind)
      .default_is("one for each GPU when there is a rate, or else 0");
  keys.optional("rate", nics.rate, "Of one, with all its ports, in each direction.").at_most(fastest_link).in_bits();
  keys.optional("ports", nics.ports, "Of one. Each has a cable, and an equal share of the rate.").between(1, 8);
  keys.optional("gpudirect", nics.gpudirect, "GPUDirect RDMA. Without it, data passes through host memory.");
  keys.optional("power", nics.power, "Of one; 0 for an estimate.");
  keys.optional("price", nics.price, "Of one; 0 for an estimate.");
}

void declare(Keys& keys, NvlinkRack& rack) {
  keys.required("servers", rack.servers, "How many it holds. Their GPUs are a node group's default `nvlink_domain`.")
      .between(1, 1000);
  keys.optional("price", rack.price,
                "Without its servers. A `price` that you give the server takes the place of the catalog's for this.");
  keys.optional("power", rack.power, "What its NVSwitches draw at the wall, at any load.");
  keys.optional("units", rack.units, "The height of its switch trays and power shelves.").at_most(1000);
}

void declare(Keys& keys, Server& server) {
  const Registry<Interconnect> interconnects{{"nvswitch", Interconnect::nvswitch},
                                             {"nvlink-mesh", Interconnect::nvlink_mesh},
                                             {"nvlink-pairs", Interconnect::nvlink_pairs},
                                             {"nvlink-quads", Interconnect::nvlink_quads},
                                             {"xgmi", Interconnect::xgmi},
                                             {"pcie", Interconnect::pcie}};
  keys.optional("name", server.name, "What results call it.");
  keys.required("gpu", server.gpu, "Its one type of GPU.").from_catalog("gpus");
  keys.required("gpus", server.gpus, "How many.").between(1, most_devices_of_a_kind);
  keys.required("interconnect", server.interconnect, interconnects, "What joins its GPUs.");
  keys.optional("p2p", server.p2p,
                "Whether GPUs reach each other directly, rather than through host memory. With `true`, collectives do "
                "so even through a CPU.")
      .default_is("what the GPU supports, and through a CPU `collectives.p2p_through_cpu`");
  keys.optional("nics", server.nics, "Its NICs on the compute fabric.").from_catalog("nics");
  keys.optional("cpu", server.cpu, "The CPU in each socket.").from_catalog("cpus").defaults_to("generic");
  keys.optional("sockets", server.sockets, "How many CPUs.")
      .between(1, 64)
      .or_auto()
      .default_is("one for each Grace module; otherwise 1 for up to 4 GPUs, and 2 for more");
  keys.optional("memory", server.memory, "Of the host; 0 when not known.");
  keys.optional("pcie", server.pcie, "Its PCIe tree.");
  keys.group("storage", "Its local drives, all together.", [&storage = server.storage](Keys& drives) {
    drives.optional("bandwidth", storage.bandwidth, "Of reading. With 0, jobs cannot use them.").at_most(fastest_link);
    declare_storage(drives, storage);
  });
  keys.optional("price", server.price, "Of the whole server; 0 for an estimate from its parts.");
  keys.optional("idle_power", server.idle_power, "At the wall, with no GPU computing; 0 for an estimate.");
  keys.optional("peak_power", server.peak_power, "At the wall, with all computing uncapped; 0 for an estimate.");
  keys.optional("rack_units", server.rack_units, "Its height; 0 for an estimate.").at_most(1000);
  keys.optional("nvlink_rack", server.nvlink_rack, "The rack whose NVSwitches join such servers, as in an NVL72.");
  keys.after([&] {
    // A quote for a tray is usually that for a rack, divided by its trays.
    if (server.nvlink_rack && server.price > Money{} && keys.given_by_user("price") &&
        !keys.given_by_user("nvlink_rack.price")) {
      server.nvlink_rack->price = {};
    }
    if (server.peak_power > Power{} && server.idle_power > server.peak_power) {
      throw InputError("a server idles within its 'peak_power' of " + human(server.peak_power), {"idle_power"});
    }
    if (server.nics.rate.value > 0 && !keys.given("nics.count")) server.nics.count = server.gpus;
  });
}

}  // namespace clustersim
