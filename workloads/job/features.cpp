#include "workloads/job/features.h"

#include <algorithm>
#include <cctype>

namespace clustersim {
namespace {

using Role = Feature::Role;

std::string_view family_of(const Transformer& model) {
  if (!model.causal) return "encoders";
  return model.experts > 0 ? "experts" : "dense language models";
}

std::string_view family_of(const LayerList& model) {
  const auto has = [&](LayerOp op) { return std::ranges::count(model.layers, op, &Layer::op) > 0; };
  if (!model.backward) return "solvers";
  if (model.media.denoising_steps) return model.media.frames ? "video diffusion" : "image diffusion";
  if (std::ranges::any_of(model.layers, &Layer::sharded)) return "recommenders";
  if (has(LayerOp::convolution)) return "convolutional networks";
  return has(LayerOp::attention) && model.media.resolution ? "vision transformers" : "other lists of layers";
}

double share_of_new_layers(const Transformer& model) {
  double count = 0;
  for (int layer = 0; layer < model.layers && !model.layer_types.empty(); ++layer) {
    const LayerType type = layer_type(model, layer);
    if (type.recurrence || type.sparse || type.compressed) ++count;
  }
  return count / model.layers;
}

std::string link_between(const Cluster& cluster, GpuId first, GpuId second) {
  const NodeGroup& group = cluster.group_of(cluster.node_of(first)).value;
  const Server& server = group.server;
  if (!group.has_p2p()) return "host memory";
  const int apart = std::abs(second - first) / group.time_slices;
  const bool beyond_bridge = server.has_bridges() && apart >= server.linked_gpus();
  if (server.interconnect == Interconnect::pcie || beyond_bridge) return "PCIe";
  return server.interconnect == Interconnect::nvswitch ? "NVSwitch" : "direct links";
}

int switches_between(const Cluster& cluster, GpuId first, GpuId last) {
  const std::vector<NicId> from = cluster.working_nics(cluster.node_of(first));
  const std::vector<NicId> to = cluster.working_nics(cluster.node_of(last));
  return from.empty() || to.empty() ? 0 : cluster.switch_hops(from.front(), to.front());
}

}  // namespace

void Features::word(std::string_view name, std::string_view word, double weight, Role role, std::string phrase) {
  all.push_back({name, std::string(word), 0, weight, role, std::move(phrase)});
}

void Features::flag(std::string_view name, bool holds, double weight, std::string phrase) {
  word(name, holds ? "yes" : "no", weight, holds ? Role::major : Role::minor, std::move(phrase));
}

void Features::amount(std::string_view name, double amount, double weight, std::string noun) {
  constexpr double least = 0.01;  // amounts are compared by their ratio
  all.push_back({name, "", std::max(amount, least), weight, noun.empty() ? Role::minor : Role::major, std::move(noun)});
}

void Features::unchecked(bool applies, std::string what, double share) {
  if (applies && share > 0) effects.push_back({std::move(what), std::min(share, 1.0)});
}

HeldHardware held_hardware(const Cluster& cluster, std::span<const GpuId> gpus) {
  const Gpu& gpu = cluster.gpu(gpus.front());
  const Fabric& fabric = cluster.spec().fabric;
  const auto [first, last] = std::ranges::minmax(gpus);
  const bool across = cluster.domain_of(first) != cluster.domain_of(last);
  HeldHardware held{.gpu = cluster.server(cluster.node_of(gpus.front())).gpu.name,
                    .architecture = gpu.architecture.name,
                    .link = gpus.size() > 1 ? link_between(cluster, first, last) : "none",
                    .network = across ? fabric.technology.name : "none",
                    .maker = gpu.architecture.maker,
                    .flops = gpu.flops.bf16,
                    .memory_bandwidth = gpu.memory_bandwidth,
                    .gpus = static_cast<int>(gpus.size()),
                    .clock = gpu.clock,
                    .mixed = cluster.gpu(first).name != cluster.gpu(last).name,
                    .partitioned = !cluster.group_of(cluster.node_of(gpus.front())).value.mig.empty(),
                    .sliced = cluster.shared_compute(gpus.front()) >= 0};
  if (!across) return held;
  held.fabric = fabric.kind.name;
  held.switches = switches_between(cluster, first, last);
  held.hashed = fabric.routing_used() == Routing::ecmp;
  held.lossless = fabric.congestion_control == CongestionControl::none;
  held.degraded = !cluster.spec().degraded_links.empty();
  return held;
}

void add_model_features(Features& features, const Model& model) {
  const auto* transformer = std::get_if<Transformer>(&model.shape);
  const std::string_view family = std::visit([](const auto& shape) { return family_of(shape); }, model.shape);
  // Language models are much alike. Other families have little in common, with them or with each other.
  const bool language = transformer != nullptr && transformer->causal;
  features.word("family", family, language ? 2 : 6, Role::decisive, std::string(family));
  features.word("language", language ? "yes" : "no", 4);
  features.amount("parameters", parameters(model), 0.1, "parameters");
  if (transformer == nullptr) return;
  // About a third of a layer's time is its token mixer's.
  features.unchecked(true, "recurrent, sparse or compressed layers", share_of_new_layers(*transformer) / 3);
}

void add_maker_feature(Features& features, const HeldHardware& hardware) {
  if (!hardware.maker) return;
  std::string maker = *hardware.maker;
  std::ranges::transform(maker, maker.begin(), [](unsigned char letter) { return std::toupper(letter); });
  features.word("maker", *hardware.maker, 2, Role::decisive, "on " + maker);
}

void add_gpu_features(Features& features, const HeldHardware& hardware, Precision precision) {
  const std::string bits = std::to_string(std::lround(8 * width(precision).value));
  add_maker_feature(features, hardware);
  features.word("architecture", hardware.architecture, 0.5, Role::decisive,
                hardware.architecture == "generic" ? "on a GPU of no known architecture"
                                                   : "on the architecture " + hardware.architecture);
  features.word("gpu", hardware.gpu, 0.2);
  features.flag("mig", hardware.partitioned, 0.5, "on MIG instances");
  features.amount("flops", hardware.flops.value, 0.2);
  features.amount("bandwidth", hardware.memory_bandwidth.value, 0.2);
  features.word("bits", bits, 0.3, Role::major, "at " + bits + "-bit precision");
  features.unchecked(true, "a power cap", 1 - hardware.clock);
  constexpr double assumed_share = 0.3;
  features.unchecked(hardware.sliced, "GPUs that are shared in time slices", assumed_share);
  features.unchecked(hardware.mixed, "unlike GPUs in one job", assumed_share);
}

void add_link_features(Features& features, const HeldHardware& hardware, double share) {
  const bool across = hardware.network != "none";
  const Role role = share >= 0.1 ? Role::major : Role::minor;
  features.flag("across", across, 1, "across servers");
  features.word("link", hardware.link, 0.2 + share, hardware.gpus > 1 ? role : Role::minor, "over " + hardware.link);
  features.word("network", hardware.network, 0.2 + share, across ? role : Role::minor, "over " + hardware.network);
  features.amount("gpus", hardware.gpus, 0.15, "GPUs");

  constexpr int two_tiers = 3;  // leaf, spine, leaf
  const bool far = hardware.switches > 1;
  features.unchecked(far && (hardware.fabric == "dragonfly" || hardware.fabric == "torus"),
                     "traffic on a " + hardware.fabric, share);
  features.unchecked(hardware.hashed && hardware.switches > two_tiers, "ECMP on three tiers", share);
  features.unchecked(hardware.lossless, "a fabric without congestion control", share);
  features.unchecked(hardware.degraded, "degraded links", share);
}

}  // namespace clustersim
