#include "workloads/performance/models/layer_type.h"

#include <fmt/core.h>

#include <initializer_list>
#include <utility>

#include "sim/error.h"

namespace clustersim {
namespace {

void refuse_given_keys(std::initializer_list<std::pair<const char*, bool>> keys, std::string_view where) {
  for (const auto& [key, given] : keys) {
    if (given) throw InputError(fmt::format("'{}' has no effect {}. Leave it out.", key, where), {key});
  }
}

}  // namespace

Recurrence complete(Recurrence recurrence) {
  if (recurrence.key_heads == 0) recurrence.key_heads = recurrence.kind == RecurrenceKind::mamba ? 1 : recurrence.heads;
  if (recurrence.heads % recurrence.key_heads != 0) {
    throw InputError(
        fmt::format("key_heads must divide the {} heads, and {} does not.", recurrence.heads, recurrence.key_heads),
        {"key_heads"});
  }
  if (recurrence.kind == RecurrenceKind::convolution) {
    refuse_given_keys({{"key_dim", recurrence.key_dim > 0},
                       {"decay_rank", recurrence.decay_rank > 0},
                       {"gate_rank", recurrence.gate_rank > 0}},
                      "on a convolution");
    if (recurrence.convolution == 0) throw InputError("Give 'convolution', the tokens that it spans.");
  } else if (recurrence.key_dim == 0) {
    throw InputError("A recurrence needs key_dim, the width of a key, which Mamba calls the state size.");
  }
  if (recurrence.kind == RecurrenceKind::mamba) {
    refuse_given_keys({{"gate_rank", recurrence.gate_rank > 0}, {"key_heads", recurrence.key_heads > 1}}, "on mamba");
    if (recurrence.decay_rank == 0) throw InputError("mamba needs decay_rank, the rank of its time step.");
  }
  return recurrence;
}

void check_layer_type(const LayerType& type) {
  if (!has_attention(type)) {
    refuse_given_keys({{"heads", !!type.heads},
                       {"kv_heads", !!type.kv_heads},
                       {"head_dim", !!type.head_dim},
                       {"v_dim", !!type.v_dim},
                       {"sliding_window", !!type.sliding_window},
                       {"q_rank", !!type.q_rank},
                       {"output_rank", !!type.output_rank},
                       {"output_gate", !!type.output_gate},
                       {"kv", !!type.kv},
                       {"sparse", !!type.sparse},
                       {"compressed", !!type.compressed}},
                      "in a layer without 'attention: true'");
    if (!type.recurrence && type.mlp == Mlp::none) {
      throw InputError("The layer does nothing. Give it attention, a recurrence or an mlp.", {"mlp"});
    }
  }
  refuse_given_keys({{"ffn", type.ffn && type.mlp.value_or(Mlp::dense) != Mlp::dense}}, "without a dense mlp");
  refuse_given_keys({{"output_groups", type.output_groups && !type.output_rank}}, "without output_rank");
  const KeysAndValues kv = type.kv.value_or(KeysAndValues::separate);
  refuse_given_keys({{"v_dim", type.v_dim && (kv == KeysAndValues::one_projection || kv == KeysAndValues::one_vector)}},
                    "when the keys are the values");
  refuse_given_keys({{"compressed", type.compressed && kv == KeysAndValues::borrowed}}, "on a borrowed cache");
  if (type.sparse && (type.sparse->heads > 0) != (type.sparse->head_dim > 0)) {
    throw InputError("An indexer needs both heads and head_dim. With neither, the layer takes an earlier one's choice.",
                     {"sparse"});
  }
}

}  // namespace clustersim
