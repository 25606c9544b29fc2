#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"

namespace clustersim {
namespace {

constexpr double most_request_tokens = 1e9;

void declare_serving_precision(Keys& keys, ServingWorkload& service) {
  const auto checkpoint = [&service] {
    const auto* model = std::get_if<Transformer>(&service.model.shape);
    return model != nullptr ? model->quantization : Quantization{};
  };
  keys.optional("weights", service.weights, precisions(),
                "Of the layers' weights, and of the arithmetic on them if the GPU has it. int4 computes in 16 bits.")
      .defaults_to([checkpoint] { return std::string(name_of(checkpoint().weights.value_or(Precision::bf16))); })
      .default_is("those of the model's 'quantization', or else bf16");
  const auto cache_default = [&service, checkpoint]() -> std::string {
    const Quantization stated = checkpoint();
    if (stated.kv_cache && stated.weights.value_or(service.weights) == service.weights) {
      return std::string(name_of(*stated.kv_cache));
    }
    const bool narrow = service.weights == Precision::fp8 || service.weights == Precision::fp4;
    if (narrow && service.software.narrow_kv_cache && stated.weights != service.weights) return "fp8";
    return is_narrow(service.weights) ? "bf16" : std::string(name_of(service.weights));
  };
  keys.optional("kv_cache", service.kv_cache, precisions(), "Of the cached keys and values.")
      .defaults_to(cache_default)
      .default_is(
          "the checkpoint's, or else the weights' but at least 16 bits; under TensorRT-LLM, fp8 with fp8 or fp4 "
          "weights that are no checkpoint's");
}

void declare_batching(Keys& keys, ServingWorkload& service) {
  keys.optional("max_wait", service.max_wait, "How long dynamic batching lets a request wait for a fuller batch.");
  const auto model_default = [&service]() -> std::string {
    return generates_tokens(service.model) && service.max_wait == Seconds{} ? "continuous" : "dynamic";
  };
  keys.optional("batching", service.batching, keys.registries().batching_policies, "When requests join a batch.")
      .defaults_to(model_default)
      .default_is("continuous for a model that generates tokens, unless 'max_wait' is given; else dynamic");
  keys.optional("max_batch", service.max_batch,
                "The most requests that a replica runs at once, over all the groups of 'parallel.data'.")
      .between(1, 1e6)
      .default_is("the software's, for each group; 1 for a model that denoises");
  keys.optional("max_batch_tokens", service.max_batch_tokens, "The most tokens that one iteration computes, likewise.")
      .between(1, most_request_tokens)
      .default_is("the software's, for each group");
  keys.optional("max_context", service.max_context,
                "The longest prompt and answer together, as vLLM's --max-model-len. The KV cache must hold one.")
      .between(2, most_request_tokens)
      .default_is("the model's 'context_length', or what the KV cache holds if that is less");
}

}  // namespace

void declare(Keys& keys, SharedPrefix& prefix) {
  keys.required("tokens", prefix.tokens, "Its length, which is part of 'input_tokens'. A shorter prompt has none.")
      .between(1, most_request_tokens);
  keys.optional("groups", prefix.groups, "How many different prefixes there are, all as likely.").at_least(1);
}

namespace {

void declare_requests(Keys& keys, Requests& requests, const Model& model) {
  declare_load_keys(keys, requests.load)
      .defaults_to([keys]() -> std::string { return keys.given("file") ? "" : "at-once"; })
      .default_is("the times in `file`, or else at-once");
  keys.at_most_one_of({{"count"}, {"duration"}});
  keys.optional("input_tokens", requests.input_tokens, "The length of a prompt. Required for a transformer.")
      .between(1, most_request_tokens);
  keys.optional("output_tokens", requests.output_tokens,
                "The length of an answer. Required for a model that generates tokens.")
      .between(1, most_request_tokens);
  keys.optional("shared_prefix", requests.shared_prefix,
                "A start that prompts have in common, such as a system prompt.");
  declare(keys, requests.media);
  declare_request_log(keys, requests, model);
  keys.after([&requests] {
    if (!requests.is_replay()) requests.load.check();
  });
}

}  // namespace

void declare(Keys& keys, ServingLayout& layout) {
  constexpr double most_degree = 4096;
  keys.optional("tensor", layout.tensor, "GPUs that split each layer.").between(1, most_degree);
  keys.optional("pipeline", layout.pipeline, "Stages that split the layers. As many batches are in flight.")
      .between(1, most_degree);
  keys.optional("data", layout.data,
                "Tensor groups in a stage that attend to their own requests and share the experts. An engine's batch "
                "limits are for each group, and the job's for all: multiply --max-num-seqs by this.")
      .between(1, most_degree);
  keys.optional("expert", layout.expert,
                "GPUs of a stage that the experts are dealt out over. With fewer than all, each expert is sliced.")
      .at_least(1)
      .defaults_to([&layout] { return std::to_string(layout.data > 1 ? layout.stage_gpus() : 1); })
      .default_is("1; with 'data', all the GPUs of a stage");
  keys.optional("stage_layers", layout.stage_layers, "The layers of each pipeline stage, in the model's order.")
      .at_least(1)
      .default_is("even");

  keys.optional("dispatch", layout.dispatch, serving_dispatches(), "With 'data': how tokens reach their experts.")
      .default_is("deepep where it can run, for whole experts on more than 8 GPUs; else the software's");
  keys.optional("overlap_batches", layout.overlap_batches,
                "With 'data': whether two half batches hide each other's dispatch, when that is faster.")
      .default_is("true for whole experts on more than 8 GPUs");
  keys.optional("balance_experts", layout.balance_experts, "Whether experts are placed by their load, as by EPLB.")
      .default_is("the same, with 'data'; true with redundant experts");
  keys.optional("redundant_experts", layout.redundant_experts, "Further copies of a layer's most popular experts.")
      .at_most(most_degree);
}

void declare(Keys& keys, ReplicaPool& pool) {
  keys.optional("replicas", pool.replicas,
                "Copies of the model that only prefill; auto to size them together with those that decode.")
      .at_least(1)
      .or_auto();
  keys.optional("parallel", pool.parallel, "How each is split over GPUs; auto to search for it.")
      .or_auto()
      .default_is("auto if the job's is; else one GPU");
  keys.optional("group", pool.group, "The node group that they run on.").default_is("the job's");
  keys.optional("max_batch", pool.max_batch, "The most prompts that one of them runs at once.")
      .between(1, 1e6)
      .default_is("the job's");
  keys.optional("max_batch_tokens", pool.max_batch_tokens, "The most tokens that one of its iterations computes.")
      .between(1, most_request_tokens)
      .default_is("the job's");
}

void declare(Keys& keys, Speculation& speculation) {
  keys.required("tokens", speculation.tokens, "Tokens proposed for each sequence in each iteration.").between(1, 64);
  keys.required("acceptance", speculation.acceptance, "The chance that one is accepted, if those before it are.")
      .share();
  keys.optional("draft_model", speculation.draft_model, "A model that proposes them.").from_catalog("models");
  keys.optional("draft_layers", speculation.draft_layers,
                "Layers like the model's last that propose them, as in multi-token prediction or EAGLE. With 0 they "
                "are looked up.")
      .default_is("1 if the model has 'prediction_layers', else 0");
  keys.at_most_one_of({{"draft_model"}, {"draft_layers"}});
}

void declare(Keys& keys, Slo& slo) {
  keys.optional("ttft", slo.ttft, "The longest time to the first token.").positive();
  keys.optional("tpot", slo.tpot, "The longest mean time between a request's later tokens.").positive();
  keys.optional("itl", slo.itl, "The longest gap between any two tokens of a request.").positive();
  keys.optional("latency", slo.latency, "The longest time to the last token.").positive();
  keys.optional("attainment", slo.attainment, "The share of requests that must keep to all of these.")
      .positive()
      .share();
}

void declare(Keys& keys, ServingWorkload& service) {
  declare_model(keys, service.model);
  keys.optional("software", service.software, "The inference engine: its habits and its costs.")
      .from_catalog("serving-software")
      .defaults_to([&service]() -> std::string { return generates_tokens(service.model) ? "vllm" : "triton"; })
      .default_is("vllm for a model that generates tokens, else triton");
  keys.group("precision", "Number formats.", [&service](Keys& own) { declare_serving_precision(own, service); });
  keys.optional("replicas", service.replicas,
                "Copies of the model; auto for the fewest that meet the SLO in the long run. With 'prefill', these "
                "only decode.")
      .at_least(1)
      .or_auto();
  keys.optional("parallel", service.parallel,
                "How a replica is split over GPUs; auto for the layout that meets the SLO on the fewest GPUs.")
      .or_auto();
  keys.optional("prefill", service.prefill, "A pool that prefills, and sends each KV cache to a replica that decodes.");
  keys.optional("one_pool", service.one_pool,
                "Keeps the search from adding 'prefill', as it may when 'replicas' and 'parallel' are both auto.");
  declare_load_from(keys, service.load_from);
  keys.optional("routing", service.routing, keys.registries().routing_policies, "Which replica gets a request.");
  declare_batching(keys, service);
  keys.optional("kv_cache_memory", service.kv_cache_memory, "The size of each GPU's KV cache.")
      .positive()
      .default_is("what the weights and the software leave");
  keys.optional("speculative", service.speculative, "Speculative decoding.");
  keys.required("requests", map_slot([&service](Keys& own) { declare_requests(own, service.requests, service.model); }),
                "The traffic.");
  keys.optional("slo", service.slo, "The service level objective.");
  keys.after([&service, keys] {
    service.open_replicas = keys.was_auto("replicas");
    service.open_parallel = keys.was_auto("parallel");
    if (service.open_replicas) service.replicas = 1;
    service.open_prefill = service.prefill && keys.was_auto("prefill.replicas");
    if (service.open_prefill) service.prefill->replicas = 1;
    service.open_prefill_parallel = service.prefill && (keys.was_auto("prefill.parallel") ||
                                                        (service.open_parallel && !keys.given("prefill.parallel")));
    for (const auto& [open, key] : {std::pair{service.open_replicas, KeyPath{"replicas"}},
                                    {service.open_prefill, KeyPath{"prefill", "replicas"}},
                                    {service.open_parallel, KeyPath{"parallel"}},
                                    {service.open_prefill_parallel, KeyPath{"prefill", "parallel"}}}) {
      if (!open || !keys.in_stream()) continue;
      throw InputError("a service in a stream cannot be 'auto'. 'clustersim capacity' finds the numbers to give it",
                       key);
    }
    service.check();
  });
}

}  // namespace clustersim
