#include <fmt/core.h>

#include <algorithm>

#include "scenarios/importers/hugging_face.h"
#include "scenarios/keys/builtin.h"
#include "topology/device.h"
#include "workloads/performance/models/limits.h"

namespace clustersim {
namespace {

constexpr double most_amount = 1e24;

Resolution parse_resolution(std::string_view text) {
  const auto side = [text](std::string_view digits) {
    const int pixels = number_after("", digits).value_or(0);
    if (pixels < 1 || pixels > 65'536) {
      throw InputError(fmt::format(
          "'{}' is not a resolution. Write 1280x720, or 1024 for a square, with sides of 1 to 65536 pixels.", text));
    }
    return pixels;
  };
  const std::size_t cross = text.find('x');
  if (cross == std::string_view::npos) return {side(text), side(text)};
  return {side(text.substr(0, cross)), side(text.substr(cross + 1))};
}

void declare_attention_keys(Keys& keys, Transformer& model) {
  keys.required("heads", model.heads, "Attention heads in a layer.").between(1, most_heads);
  keys.optional("kv_heads", model.kv_heads, "Heads of keys and values, which groups of queries share.")
      .between(1, most_heads)
      .default_is("heads");
  keys.optional("head_dim", model.head_dim, "The width of a head; with mla, without its rotary part.")
      .between(1, most_width)
      .default_is("hidden / heads");
  keys.group("mla", "Multi-head latent attention, as in DeepSeek-V2.", [&model](Keys& mla) {
    mla.optional("kv_rank", model.mla.kv_rank, "The width of the compressed keys and values; 0 for no MLA.")
        .at_most(most_width);
    mla.optional("q_rank", model.mla.q_rank, "The width of the compressed queries; 0 when they are not compressed.")
        .at_most(most_width);
    mla.optional("rope_dim", model.mla.rope_dim, "The rotary part of a key.").at_most(most_width);
    mla.optional("v_dim", model.mla.v_dim, "The width of a head's value.").at_most(most_width).default_is("head_dim");
  });
  keys.optional("sliding_window", model.sliding_window, "The most keys that a query sees; 0 for no limit.");
  keys.optional("full_attention_every", model.full_attention_every,
                "Every nth layer sees past the sliding window; 0 for none of them.");
  keys.optional("causal", model.causal,
                "Whether a token sees only those before it. False for an encoder such as BERT.");
}

void declare_expert_keys(Keys& keys, Transformer& model) {
  keys.optional("experts", model.experts, "Routed experts in a layer; 0 for a dense model.").at_most(most_heads);
  keys.optional("top_k", model.top_k, "The routed experts that each token visits. Required with experts.");
  keys.optional("expert_ffn", model.expert_ffn, "The inner width of one expert.").at_most(most_width).default_is("ffn");
  keys.optional("shared_experts", model.shared_experts, "Experts that every token visits.").at_most(most_heads);
  keys.optional("shared_expert_ffn", model.shared_expert_ffn, "The inner width of one of those.")
      .between(1, most_width)
      .default_is("expert_ffn");
  keys.optional("expert_hidden", model.expert_hidden, "The width that tokens are narrowed to for the routed experts.")
      .between(1, most_width)
      .default_is("they are not narrowed");
  keys.optional("dense_layers", model.dense_layers, "Leading layers that have a dense MLP in place of experts.");
  keys.optional("experts_every", model.experts_every, "Only every nth layer has experts.").at_least(1);
}

}  // namespace

// "1280x720", or "1024" for a square.
Slot slot_of(Resolution& resolution) {
  return text_slot(
      "resolution", [&resolution](std::string_view text) { resolution = parse_resolution(text); },
      [&resolution] { return fmt::format("{}x{}", resolution.width, resolution.height); });
}

void declare_media_size(Keys& keys, Media& media) {
  keys.optional("resolution", media.resolution, "Of an image or a video, in pixels: 1280x720, or 1024 for a square.")
      .default_is("the model's own");
  keys.optional("frames", media.frames, "Of a video.").between(1, 1e6).default_is("the model's own");
}

void declare(Keys& keys, Media& media) {
  declare_media_size(keys, media);
  keys.optional("denoising_steps", media.denoising_steps, "Passes of a diffusion model for one image or video.")
      .between(1, 1e4)
      .default_is("the model's own");
}

void declare(Keys& keys, Transformer& model) {
  keys.required("layers", model.layers, "Transformer layers.").between(1, most_layers);
  keys.required("hidden", model.hidden, "The width of the residual stream.").between(1, most_width);
  keys.optional("ffn", model.ffn, "The inner width of a dense MLP.")
      .between(1, 4 * most_width)
      .default_is("8/3 of hidden, rounded up to 256, with gated_mlp; else 4 times hidden");
  keys.required("vocab", model.vocab, "Tokens in the vocabulary.").between(1, 1e8);
  keys.optional("gated_mlp", model.gated_mlp, "Whether an MLP has a gate, and so three matrices, as SwiGLU does.");
  keys.optional("tied_embeddings", model.tied_embeddings, "Whether the output layer is the input embedding.");
  declare_attention_keys(keys, model);
  declare_expert_keys(keys, model);
  keys.optional("layer_types", model.layer_types, "Kinds of layer, each by how it differs from the keys above.");
  keys.optional("layer_pattern", model.layer_pattern, "The type of each layer, repeated or cut to their number.")
      .default_is("the layer_types in turn");
  keys.optional("residual_streams", model.residual_streams, "How many of them hyper-connections carry between layers.")
      .between(1, 64);
  keys.group("biases", "Which parts have biases. They count as parameters and take no time.", [&model](Keys& biases) {
    biases.optional("qkv", model.biases.qkv, "The projections to queries, keys and values.");
    biases.optional("output", model.biases.output, "Attention's output projection.");
    biases.optional("mlp", model.biases.mlp, "MLPs, experts and routers.");
    biases.optional("norm", model.biases.norm, "The norms, as in LayerNorm.");
  });
  keys.optional("learned_positions", model.learned_positions, "Rows of a learned position embedding; 0 for rotary.");
  keys.optional("other_parameters", model.other_parameters,
                "Parameters that take memory but are not run, such as a vision tower's.")
      .at_most(1e15);
  keys.optional("context_length", model.context_length,
                "The most tokens of a request, prompt and output together; 0 for no limit. Training ignores it.");
  keys.optional("prediction_layers", model.prediction_layers,
                "The checkpoint's layers for multi-token prediction, which are not among its layers or parameters.")
      .at_most(most_layers);
  keys.optional("quantization", model.quantization, "How the checkpoint is stored. Training ignores it.");
  keys.after([&model] { model = complete(model); });
}

void declare(Keys& keys, Layer& layer) {
  const Registry<LayerOp> ops{{"gemm", LayerOp::gemm},
                              {"convolution", LayerOp::convolution},
                              {"attention", LayerOp::attention},
                              {"elementwise", LayerOp::elementwise}};
  const Registry<Exchange> exchanges{
      {"none", Exchange::none}, {"all-to-all", Exchange::all_to_all}, {"halo", Exchange::halo}};
  keys.optional("name", layer.name, "A label.");
  keys.optional("op", layer.op, ops, "The kind of kernel, which sets the rate that its FLOPs run at.");
  keys.optional("repeat", layer.repeat, "How many such layers there are.").between(1, 1e6);
  keys.optional("kernels", layer.kernels, "Kernels in the forward pass of one of them.").between(1, 1e6);
  keys.optional("flops", layer.flops, "Of one sample's forward pass.").at_most(most_amount);
  keys.optional("bytes", layer.bytes, "Read and written in one sample's forward pass, weights apart.")
      .at_most(most_amount);
  keys.optional("activations", layer.activations, "Kept of one sample for the backward pass.").at_most(most_amount);
  keys.optional("parameters", layer.parameters, "Its weights, as a count.").at_most(1e15);
  keys.optional("precision", layer.precision, precisions(), "What it always runs in, and its bytes are stated in.")
      .default_is("the job's, with bytes stated for 16 bits");
  keys.optional(
      "sharded", layer.sharded,
      "Whether its parameters are a table that is split over the job's GPUs, looked up and updated in place.");
  keys.optional("tables", layer.tables,
                "How many tables its lookups or its exchange come from. Each stays whole while there are no more GPUs "
                "than tables, and the GPU with the most sets the pace. 0 splits them evenly.")
      .between(0, 1e6);
  keys.optional("head_dim", layer.head_dim, "Of attention: it sets the number of scores without 'flash_attention'.")
      .between(1, 1e6);
  keys.optional("exchange", layer.exchange, exchanges, "What the job's GPUs send each other after it.");
  keys.optional("exchange_bytes", layer.exchange_bytes, "What a GPU puts into that exchange for one sample.")
      .at_most(most_amount);
  keys.optional("once", layer.once, "Whether it runs once for a request, outside the denoising loop and untrained.");
  keys.optional("growth", layer.growth,
                "Its FLOPs grow as this power of the pixels: 2 for self-attention, 0 for a text encoder.")
      .at_most(3);
  keys.after([&layer] {
    if (layer.exchange != Exchange::none && layer.exchange_bytes == Bytes{}) {
      throw InputError("An exchange needs exchange_bytes, what a GPU sends for one sample.", {"exchange"});
    }
    if (layer.exchange == Exchange::none && layer.exchange_bytes > Bytes{}) {
      throw InputError("exchange_bytes needs an exchange: all-to-all or halo.", {"exchange_bytes"});
    }
  });
}

void declare(Keys& keys, LayerList& model) {
  keys.required("layers", model.layers, "The layers, in the order that they run.");
  keys.optional("backward", model.backward, "False for a solver, which has no backward pass, gradients or optimizer.");
  declare(keys, model.media);
  keys.optional("frame_stride", model.frame_stride, "Frames after the first that share one latent frame.").at_least(1);
  keys.optional("guidance", model.guidance,
                "Samples in a denoising step for a request: 2 with classifier-free guidance.")
      .between(1, 16);
  keys.after([&model] {
    const auto works = [](const Layer& layer) {
      return !layer.once && (layer.flops > Flops{} || layer.bytes > Bytes{});
    };
    if (std::ranges::none_of(model.layers, works)) {
      throw InputError("The model does no work. Give flops or bytes to a layer that is not marked once.", {"layers"});
    }
  });
}

void declare(Keys& keys, Model& model) {
  keys.optional("name", model.name, "What results call it.");
  keys.kinds({{"transformer", "A language model, by its shape."}, {"layers", "Any model, as a list of layers."}},
             "transformer", [&model](Keys& own, std::size_t kind) {
               if (own.is_new()) model.shape = kind == 0 ? decltype(model.shape){Transformer{}} : LayerList{};
               std::visit([&own](auto& shape) { declare(own, shape); }, model.shape);
             });
}

void declare_model(Keys& keys, Model& model) {
  keys.required("model", model, "A model of the catalog, a map, or the path of a YAML file or a Hugging Face config.")
      .from_catalog("models")
      .converting_files(from_hugging_face);
}

}  // namespace clustersim
