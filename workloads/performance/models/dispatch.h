#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "topology/cluster.h"
#include "workloads/performance/models/transformer.h"

// How tokens reach experts on other GPUs, in training and in serving.
namespace clustersim {

enum class Dispatch : std::uint8_t {
  all_to_all,  // a copy for each of a token's experts
  deepep,
  all_gather,  // every token to every GPU; only serving has it
};

inline constexpr std::array<std::string_view, 3> dispatch_names{"all-to-all", "deepep", "all-gather"};

// DeepEP forwards over NVLink, and sends between servers over RDMA. `gpus` of such servers share the experts.
bool can_run_deepep(const Cluster& cluster, const Server& server, int gpus);

// The copies of a token that DeepEP sends among `gpus` in so many servers or NVLink `domains`.
double deepep_copies(const Transformer& model, int gpus, int domains);

// A value on DeepEP's way to experts that compute in `precision`. Their answers come back unquantized.
Bytes deepep_width(Precision precision);

}  // namespace clustersim
