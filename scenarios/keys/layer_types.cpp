#include "scenarios/keys/builtin.h"
#include "workloads/performance/models/limits.h"

namespace clustersim {

void declare(Keys& keys, Recurrence& recurrence) {
  const Registry<RecurrenceKind> rules{{"linear", RecurrenceKind::linear},
                                       {"gated-delta", RecurrenceKind::gated_delta},
                                       {"mamba", RecurrenceKind::mamba},
                                       {"mamba2", RecurrenceKind::mamba2},
                                       {"convolution", RecurrenceKind::convolution}};
  keys.required("rule", recurrence.kind, rules, "How a token updates the state.");
  keys.required("heads", recurrence.heads, "Heads, each with a state. For mamba and convolution, channels.")
      .between(1, most_heads);
  keys.required("value_dim", recurrence.value_dim, "The width of a head's value.").between(1, most_width);
  keys.optional("key_heads", recurrence.key_heads, "Heads of queries and keys: Mamba's groups.")
      .between(1, most_heads)
      .default_is("heads; 1 for mamba");
  keys.optional("key_dim", recurrence.key_dim, "The width of a key: Mamba's state size. A convolution has none.")
      .at_most(most_width);
  keys.optional("convolution", recurrence.convolution, "The tokens that its short convolution spans; 0 for none.")
      .at_most(most_width);
  keys.optional("decay_rank", recurrence.decay_rank,
                "The rank of a decay for each channel, as in Kimi Linear and Mamba; 0 for one for each head.")
      .at_most(most_width);
  keys.optional("gate_rank", recurrence.gate_rank, "The rank of the output gate; 0 for a full matrix.")
      .at_most(most_width);
  keys.optional("state", recurrence.state, precisions(), "What the state is kept in.");
  keys.after([&recurrence] { recurrence = complete(recurrence); });
}

void declare(Keys& keys, SparseAttention& sparse) {
  keys.required("top_k", sparse.top_k, "The most entries of the cache that a query reads.").at_least(1);
  keys.optional("heads", sparse.heads, "Of the indexer that chooses them; 0 to take an earlier layer's choice.")
      .at_most(most_heads);
  keys.optional("head_dim", sparse.head_dim, "The width of the indexer's key.").at_most(most_width);
  keys.optional("keys", sparse.keys, precisions(), "What the indexer's keys are cached and multiplied in.");
}

void declare(Keys& keys, CompressedAttention& compressed) {
  keys.required("ratio", compressed.ratio, "The tokens that are pooled into one entry.").between(2, most_width);
  keys.optional("overlap", compressed.overlap, "Whether an entry also pools the tokens of the one before.");
}

void declare(Keys& keys, LayerType& type) {
  const Registry<KeysAndValues> sources{{"separate", KeysAndValues::separate},
                                        {"one-projection", KeysAndValues::one_projection},
                                        {"one-vector", KeysAndValues::one_vector},
                                        {"borrowed", KeysAndValues::borrowed}};
  const Registry<Mlp> mlps{{"dense", Mlp::dense}, {"experts", Mlp::experts}, {"none", Mlp::none}};
  constexpr const char* inherited = "the model's";
  keys.optional("attention", type.attention, "Whether the layer has attention.").default_is("true without recurrence");
  keys.optional("heads", type.heads, "Attention heads.").between(1, most_heads).default_is(inherited);
  keys.optional("kv_heads", type.kv_heads, "Heads of keys and values.").between(1, most_heads).default_is(inherited);
  keys.optional("head_dim", type.head_dim, "The width of a head.").between(1, most_width).default_is(inherited);
  keys.optional("v_dim", type.v_dim, "The width of a head's value.")
      .between(1, most_width)
      .default_is("head_dim, or that of mla");
  keys.optional("sliding_window", type.sliding_window,
                "The most keys that a query sees; 0 for no limit. With compressed, those that it also sees unpooled.")
      .default_is("by the model's sliding_window and full_attention_every");
  keys.optional("q_rank", type.q_rank, "The width that queries are compressed to.").between(1, most_width);
  keys.optional("output_rank", type.output_rank, "The width that each group of heads is narrowed to for the output.")
      .between(1, most_width);
  keys.optional("output_groups", type.output_groups, "How many such groups there are.")
      .between(1, most_heads)
      .default_is("1");
  keys.optional("output_gate", type.output_gate, "Whether a projection of the input gates attention's output.")
      .default_is("false");
  keys.optional("kv", type.kv, sources,
                "Whether keys and values have a projection each, share one, are also cached as one, or are an earlier "
                "layer's.")
      .default_is("separate");
  keys.optional("sparse", type.sparse, "Attention to only the entries that an indexer chooses.");
  keys.optional("compressed", type.compressed, "Attention to entries that each pool several tokens.");
  keys.optional("recurrence", type.recurrence, "Linear attention or a state-space model, with a state of fixed size.");
  keys.optional("mlp", type.mlp, mlps, "What follows the token mixer.")
      .default_is("dense with ffn; else by the model's experts, dense_layers and experts_every");
  keys.optional("ffn", type.ffn, "The inner width of its dense MLP.").between(1, 4 * most_width).default_is(inherited);
  keys.after([&type] { check_layer_type(type); });
}

}  // namespace clustersim
