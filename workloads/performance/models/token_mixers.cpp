#include "workloads/performance/models/token_mixers.h"

#include <algorithm>

namespace clustersim {
namespace {

void add_mixer_matrix(LayerShard& shard, double n, double k, bool bias = false) {
  add_projection(shard, {LayerPart::attention, n, k}, bias);
}

void add_grouped_heads(LayerShard& shard, const Transformer& model, const LayerType& type, int tensor) {
  AttentionShape& shape = shard.attention;
  shape.kv_heads = slice_of(*type.kv_heads, tensor);
  shape.qk_dim = *type.head_dim;
  const KeysAndValues kv = type.kv.value_or(KeysAndValues::separate);
  shape.borrows_cache = kv == KeysAndValues::borrowed;
  if (kv == KeysAndValues::one_vector) shape.latent = shape.kv_heads * shape.qk_dim;

  const double queries = shape.heads * shape.qk_dim;
  const double keys = shape.borrows_cache ? 0 : shape.kv_heads * shape.qk_dim;
  const double values = kv == KeysAndValues::separate ? shape.kv_heads * shape.v_dim : 0;
  add_mixer_matrix(shard, (type.q_rank ? *type.q_rank : queries) + keys + values, model.hidden, model.biases.qkv);
  if (!type.q_rank) return;
  add_mixer_matrix(shard, queries, *type.q_rank);
  ++shard.elementwise_kernels;  // the norm between them
}

// Every GPU keeps the down-projections and the latent whole.
void add_latent_heads(LayerShard& shard, const Transformer& model, const LayerType& type) {
  const LatentAttention& mla = model.mla;
  AttentionShape& shape = shard.attention;
  shape.kv_heads = shape.heads;
  shape.qk_dim = *type.head_dim + mla.rope_dim;
  shape.latent = mla.kv_rank + mla.rope_dim;
  add_mixer_matrix(shard, mla.q_rank + shape.latent, model.hidden, model.biases.qkv);
  add_mixer_matrix(shard, shape.heads * shape.qk_dim, mla.q_rank > 0 ? mla.q_rank : model.hidden);
  add_mixer_matrix(shard, shape.heads * (*type.head_dim + shape.v_dim), mla.kv_rank);
  shard.parameters += mla.q_rank + mla.kv_rank;  // their norms
  shard.elementwise_kernels += 2;
}

// Gives each token a candidate and a weight for each of an entry's `values`, and keeps them until the entry is pooled.
void add_compressor(LayerShard& shard, const Transformer& model, const CompressedAttention& compressed, double values) {
  const double spans = compressed.overlap ? 2 : 1;
  const double outputs = 2 * spans * values;
  add_mixer_matrix(shard, outputs, model.hidden);
  shard.attention.pooling += spans * compressed.ratio * outputs;
  shard.inner_values += outputs;
  shard.mixer_values += outputs;
  ++shard.elementwise_kernels;
}

// Every GPU runs the whole indexer, so that all choose the same entries.
void add_indexer(LayerShard& shard, const Transformer& model, const LayerType& type) {
  const SparseAttention& sparse = *type.sparse;
  shard.attention.indexer = {1.0 * sparse.heads, 1.0 * sparse.head_dim, sparse.keys};
  const double queries = 1.0 * sparse.heads * sparse.head_dim;
  const int q_rank = type.q_rank.value_or(model.mla.q_rank);
  add_mixer_matrix(shard, queries, q_rank > 0 ? q_rank : model.hidden);
  // A weight for each head, and the key.
  add_mixer_matrix(shard, sparse.heads + (type.compressed ? 0 : sparse.head_dim), model.hidden);
  if (type.compressed) add_compressor(shard, model, *type.compressed, sparse.head_dim);
  shard.inner_values += 2 * (queries + sparse.head_dim);
  shard.mixer_values += queries + sparse.head_dim + 2.0 * sparse.top_k;  // a choice is a 32-bit index
  ++shard.elementwise_kernels;
}

void add_attention_output(LayerShard& shard, const Transformer& model, const LayerType& type, int tensor) {
  double values = shard.attention.heads * shard.attention.v_dim;
  if (type.output_gate.value_or(false)) {
    add_mixer_matrix(shard, values, model.hidden);
    shard.inner_values += 3 * values;
    shard.mixer_values += 2 * values;
    ++shard.elementwise_kernels;
  }
  if (type.output_rank) {
    const double groups = slice_of(type.output_groups.value_or(1), tensor);
    add_projection(shard, {LayerPart::attention_output, groups * *type.output_rank, values / groups}, false);
    values = groups * *type.output_rank;
    shard.mixer_values += values;
  }
  add_projection(shard, {LayerPart::attention_output, 1.0 * model.hidden, values}, model.biases.output);
}

// The tokens in a chunk of the reference kernels: flash-linear-attention's, and Mamba-2's as Nemotron-H sets it.
double chunk_of(RecurrenceKind kind) {
  if (kind == RecurrenceKind::mamba) return 0;
  return kind == RecurrenceKind::mamba2 ? 128 : 64;
}

}  // namespace

void add_projection(LayerShard& shard, const Projection& projection, bool bias) {
  shard.projections.push_back(projection);
  (projection.part == LayerPart::experts ? shard.expert_parameters : shard.parameters) +=
      projection.groups * projection.n * (projection.k + (bias ? 1 : 0));
}

void add_attention(LayerShard& shard, const Transformer& model, const LayerType& type, int tensor) {
  AttentionShape& shape = shard.attention;
  shape.heads = slice_of(*type.heads, tensor);
  shape.v_dim = *type.v_dim;
  shape.causal = model.causal;
  if (model.mla.kv_rank > 0) {
    add_latent_heads(shard, model, type);
  } else {
    add_grouped_heads(shard, model, type, tensor);
  }
  shard.mixer_values += (shape.heads + shape.kv_heads) * (shape.qk_dim + shape.v_dim);

  // A compressed layer sees the tokens in its window one by one, and all before them pooled.
  (type.compressed ? shape.recent : shape.window) = *type.sliding_window;
  if (type.compressed) {
    shape.compression = type.compressed->ratio;
    add_compressor(shard, model, *type.compressed, cached_values(shape));
  }
  if (type.sparse) shape.top_k = type.sparse->top_k;
  if (type.sparse && type.sparse->heads > 0) add_indexer(shard, model, type);
  add_attention_output(shard, model, type, tensor);

  if (model.learned_positions == 0) {
    shard.inner_values += 2 * (shape.heads + shape.kv_heads) * shape.qk_dim;
    ++shard.elementwise_kernels;
  }
}

void add_recurrence(LayerShard& shard, const Transformer& model, const Recurrence& recurrence, int tensor) {
  RecurrentShape& shape = shard.attention.recurrent;
  shape = {.heads = slice_of(recurrence.heads, tensor),
           .key_heads = slice_of(recurrence.key_heads, tensor),
           .key_dim = 1.0 * recurrence.key_dim,
           .value_dim = 1.0 * recurrence.value_dim,
           .delta_rule = recurrence.kind == RecurrenceKind::gated_delta,
           .chunk = chunk_of(recurrence.kind),
           .state = recurrence.state};
  const double values = shape.heads * shape.value_dim;
  const double queries_and_keys = 2 * shape.key_heads * shape.key_dim;
  double channels = values;  // that are convolved
  if (recurrence.kind == RecurrenceKind::convolution) {
    add_mixer_matrix(shard, 3 * values, model.hidden);  // the input, and a gate before and after
  } else if (recurrence.kind == RecurrenceKind::mamba) {
    // Its queries, keys and time step come from the convolved input, and each number of the state has its own decay.
    add_mixer_matrix(shard, 2 * values, model.hidden);
    add_mixer_matrix(shard, recurrence.decay_rank + queries_and_keys, values);
    add_mixer_matrix(shard, values, recurrence.decay_rank, true);
    shard.parameters += values * shape.key_dim;
  } else {
    channels += queries_and_keys;
    const double gate = recurrence.gate_rank > 0 ? recurrence.gate_rank : values;
    const double decay = recurrence.decay_rank > 0 ? recurrence.decay_rank : shape.heads;
    add_mixer_matrix(shard, channels + gate + decay + (shape.delta_rule ? shape.heads : 0), model.hidden);
    if (recurrence.gate_rank > 0) add_mixer_matrix(shard, values, gate);
    if (recurrence.decay_rank > 0) add_mixer_matrix(shard, shape.heads * shape.key_dim, decay);
  }
  add_projection(shard, {LayerPart::attention_output, 1.0 * model.hidden, values}, false);

  shape.convolved = channels * std::max(0, recurrence.convolution - 1);
  shard.parameters += channels * recurrence.convolution;
  // The convolution reads and writes its channels. The gate reads two vectors and writes one.
  const bool convolves = recurrence.convolution > 0;
  shard.inner_values += (convolves ? 2 * channels : 0) + 3 * values;
  shard.mixer_values += (convolves ? 2 : 1) * channels + 3 * values;
  shard.elementwise_kernels += convolves ? 2 : 1;
}

}  // namespace clustersim
