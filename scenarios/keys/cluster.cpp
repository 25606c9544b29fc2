#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"
#include "sim/error.h"

namespace clustersim {
namespace {

constexpr int most_switch_ports = 1 << 20;
constexpr double fastest_cable = 1e15;

void declare_fabric_kinds(Keys& keys, Fabric& fabric) {
  const Registry<FabricKind>& kinds = keys.registries().fabric_kinds;
  Registry<std::string_view> helps;
  helps.reserve(kinds.size());
  for (const auto& kind : kinds) helps.push_back({kind.name, kind.value.help});
  keys.kinds(std::move(helps), "fat-tree", [&fabric, kinds](Keys& own, std::size_t i) {
    if (own.is_new()) fabric.kind = kinds[i];
    if (kinds[i].name == "rail-optimized" || kinds[i].name == "rail-only") {
      own.optional("rails", fabric.rails, "How many. A NIC's rail is its number in its NVLink domain, modulo this.")
          .between(1, most_switch_ports)
          .or_auto()
          .default_is("one for each NIC of a server");
    } else if (kinds[i].name == "dragonfly") {
      own.optional("switches_per_group", fabric.switches_per_group, "The most leaves in a group.")
          .between(1, most_switch_ports)
          .or_auto()
          .default_is("all, if a leaf's uplinks reach them; otherwise as many as two thirds of them reach");
    } else if (kinds[i].name == "torus") {
      own.optional("dimensions", fabric.dimensions, "The leaves along each side.")
          .at_least(1)
          .or_single()
          .default_is("close to a cube");
    } else if (kinds[i].name == "custom") {
      own.required("switches", fabric.switches, "Their names.").or_single();
      own.required("links", fabric.links, "The cables.");
    }
  });
}

bool is_inside_servers(std::string_view technology) {
  constexpr std::array others{"xgmi", "xe-link", "pcie", "inter-socket", "host-memory", "xeon-memory"};
  return technology.starts_with("nvlink") || std::ranges::find(others, technology) != others.end();
}

void check_fabric(const Fabric& fabric) {
  if (is_inside_servers(fabric.technology.name)) {
    throw InputError(fmt::format("'{}' is no fabric. Use infiniband, roce, ethernet, efa, slingshot or omni-path; for "
                                 "NVLink between servers, set the node group's nvlink_domain.",
                                 fabric.technology.name),
                     {"technology"});
  }
  if (fabric.sharp && !fabric.technology.sharp) {
    throw InputError(
        fmt::format("The switches of '{}' cannot reduce. SHARP needs technology: infiniband.", fabric.technology.name),
        {"sharp"});
  }
  if (fabric.congestion_control == CongestionControl::none && !fabric.technology.rdma) {
    throw InputError(
        fmt::format("'{}' means TCP, which has its own congestion control. For lossless Ethernet with only "
                    "PFC, use technology: roce.",
                    fabric.technology.name),
        {"congestion_control"});
  }
  const Bandwidth port = fabric.switch_model.rate;
  if (port.value > 0 && fabric.uplinks.rate > port) {
    throw InputError(
        fmt::format("The switch's ports carry only {}. Lower this rate, or choose another switch.", human(port)),
        {"uplinks", "rate"});
  }
}

}  // namespace

void declare(Keys& keys, SwitchModel& model) {
  keys.optional("name", model.name, "What results call it.");
  keys.optional("ports", model.ports, "The default of switch_ports.").between(4, most_switch_ports).or_auto();
  keys.optional("rate", model.rate, "Of one port. A faster NIC is held to it; 0 for no limit.").in_bits();
  keys.optional("power", model.power, "Without optics; 0 for an estimate.");
  keys.optional("price", model.price, "0 for an estimate.");
  keys.optional("rack_units", model.rack_units, "Its height; 0 for an estimate.").at_most(1000);
  keys.optional("technology", model.technology, "The default of the fabric's `technology`.");
  keys.optional("adaptive_routing", model.adaptive_routing, "Whether it makes that the default on RoCE too.");
}

void declare(Keys& keys, CustomLink& link) {
  keys.required("from", link.from, "A switch, or NICs: node3, node3/nic0 or node[0-15]/nic[0-3].");
  keys.required("to", link.to, "The same. One of the two ends is a switch.");
  keys.optional("count", link.count, "Parallel cables between two switches.").between(1, most_switch_ports);
  keys.optional("rate", link.rate, "Of one cable between two switches; 0 for the fastest NIC's.")
      .at_most(fastest_cable)
      .in_bits();
}

void declare(Keys& keys, Fabric& fabric) {
  declare_fabric_kinds(keys, fabric);
  keys.optional("switch", fabric.switch_model, "The model of every switch.").from_catalog("switches");
  keys.optional("technology", fabric.technology,
                "infiniband, roce, ethernet (which means TCP), efa, slingshot or omni-path.")
      .from_catalog("links")
      .defaults_to(
          [&model = fabric.switch_model] { return model.technology.empty() ? "infiniband" : model.technology; })
      .default_is("the switch's, or else infiniband");
  keys.group("cable", "Each cable, with the optics at both its ends.", [&cable = fabric.cable](Keys& own) {
    own.optional("power", cable.power, "0 W for copper.").default_is("an estimate");
    own.optional("price", cable.price, "0 for an estimate.");
  });
  keys.optional("switch_ports", fabric.switch_ports, "Of every switch.")
      .between(4, most_switch_ports)
      .default_is("the switch's, or else 64");
  keys.optional("oversubscription", fabric.oversubscription, "A leaf's ports facing down for each one facing up.")
      .between(1, most_switch_ports)
      .or_ratio();
  keys.optional("nodes_per_leaf", fabric.nodes_per_leaf, "Sizes the leaves, whatever switch_ports is.")
      .between(1, most_switch_ports)
      .or_auto()
      .default_is("as many as the ports take");
  keys.optional("dual_homed", fabric.dual_homed, "Whether a NIC's two ports go to two leaves. Needs `nics.ports: 2`.");
  keys.group("uplinks", "Of each leaf.", [&uplinks = fabric.uplinks](Keys& up) {
    up.optional("count", uplinks.count, "How many.").between(1, most_switch_ports).or_auto();
    up.optional("rate", uplinks.rate, "Of one, and of all cables above; 0 for the fastest NIC port's.")
        .at_most(fastest_cable)
        .in_bits();
  });
  keys.at_most_one_of({{"oversubscription"}, {"uplinks"}});
  keys.optional("routing", fabric.routing, routing_names(), "How traffic chooses among paths.")
      .default_is(
          "non-minimal on a dragonfly; ecmp on roce and ethernet, unless the switch adapts; otherwise adaptive");
  keys.optional("queue_pairs", fabric.queue_pairs,
                "Of each connection, as NCCL_IB_QPS_PER_CONNECTION sets them. ECMP hashes each to a path of its own.")
      .between(1, 128);
  keys.optional(
      "congestion_control", fabric.congestion_control,
      Registry<CongestionControl>{{"per-connection", CongestionControl::per_connection},
                                  {"none", CongestionControl::none}},
      "What shares a full link. `none` is a lossless fabric with only PFC, where congestion spreads upstream.");
  keys.optional("sharp", fabric.sharp, "Whether the switches reduce.");
  keys.after([&fabric] { check_fabric(fabric); });
}

void declare(Keys& keys, DegradedLink& link) {
  keys.required("from", link.from, "A device, such as leaf0, spine3, node2/nic0 or node2/gpu1.");
  keys.optional("to", link.to, "The other end.").default_is("all links to the fabric or to other GPUs");
  keys.optional("speed", link.speed, "The share of the rate that is left; 0 for a failure.").share();
  keys.optional("cables", link.cables, "How many of those cables.").at_least(1).or_auto().default_is("all");
}

void declare(Keys& keys, NodeGroup& group) {
  keys.required("server", group.server, "What each node is.").from_catalog("servers");
  keys.optional("count", group.count, "How many nodes; auto for enough to run the jobs.").between(1, 1 << 20).or_auto();
  keys.optional("nvlink_domain", group.nvlink_domain, "GPUs that share NVSwitches across servers: 72 for NVL72.")
      .at_least(1)
      .or_auto()
      .default_is("those of the server's `nvlink_rack`, or else one server's");
  keys.optional("mig", group.mig, "The MIG profiles that each GPU is cut into, such as [3g.40gb, 3g.40gb].")
      .or_single();
  keys.optional("time_slices", group.time_slices, "The tenants that take turns on each GPU, and split its memory.")
      .between(1, 64);
  keys.optional("owned", group.owned,
                "Whether they are there already. They and their share of the network are then no purchase.");
  keys.optional("speed", group.speed,
                "How many times as fast `fixed` and replayed jobs run here as their durations say. Replayed jobs of "
                "any GPU type may then use the group.")
      .between(1e-3, 1e3)
      .default_is("1");
  keys.after([&group] {
    const Server& server = group.server;
    if (group.nvlink_domain == 0 && server.nvlink_rack && server.interconnect == Interconnect::nvswitch) {
      group.nvlink_domain = server.nvlink_rack->servers * server.gpus;
    }
  });
}

void declare(Keys& keys, ClusterSpec& cluster) {
  keys.required("nodes", cluster.nodes, "Groups of like servers, by name.").at_least(1);
  keys.optional("fabric", cluster.fabric, "The network between servers.");
  keys.optional("storage", cluster.storage, "A parallel file system, such as Lustre or GPFS, that every node mounts.");
  keys.optional("degraded_links", cluster.degraded_links, "Links that have failed or run slowly.");
}

}  // namespace clustersim
