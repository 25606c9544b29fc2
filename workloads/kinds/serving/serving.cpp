#include "workloads/kinds/serving/serving.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "sim/error.h"
#include "workloads/kinds/serving/service_meter.h"

namespace clustersim {
namespace {

void check_replica_pool(const Model& model, const ReplicaPool& pool, KeyPath place) {
  constexpr double most_gpus = 1e7;
  const ServingLayout& layout = pool.parallel;
  if (const double gpus = 1.0 * pool.replicas * layout.tensor * layout.data * layout.pipeline; gpus > most_gpus) {
    place.emplace_back("replicas");
    throw InputError(fmt::format("this makes {} GPUs; the limit is {}", human(gpus), human(most_gpus)), place);
  }
  place.emplace_back("parallel");
  run_under(place, [&] { check_serving_layout(model, layout); });
}

void check_request_sizes(const ServingWorkload& service) {
  const Requests& requests = service.requests;
  const auto expect = [](bool wanted, bool given, const std::string& key, const char* why_not) {
    if (given && !wanted) throw InputError(fmt::format("'{}' does not apply: {}", key, why_not), {"requests", key});
    if (wanted && !given) throw InputError(fmt::format("this model's requests need '{}'", key), {"requests"});
  };
  const auto* layers = std::get_if<LayerList>(&service.model.shape);
  if (layers == nullptr) {
    constexpr const char* in_tokens = "this model's requests are measured in tokens";
    expect(false, requests.media.resolution.has_value(), "resolution", in_tokens);
    expect(false, requests.media.frames.has_value(), "frames", in_tokens);
    expect(false, requests.media.denoising_steps.has_value(), "denoising_steps", in_tokens);
  } else {
    run_under({"requests"}, [&] { passes(*layers, requests.media, service.weights); });
  }
  if (requests.log) return;  // it was read for the lengths that the model needs
  const bool generates = generates_tokens(service.model);
  expect(layers == nullptr, requests.input_tokens.has_value(), "input_tokens", "this model reads no tokens");
  expect(generates, requests.output_tokens.has_value(), "output_tokens", "this model generates no tokens");
  if (!generates) expect(false, requests.shared_prefix.has_value(), "shared_prefix", "this model has no KV cache");
}

void check_token_features(const ServingWorkload& service) {
  const auto refuse = [&](bool given, KeyPath key) {
    if (!given || generates_tokens(service.model)) return;
    const std::string message =
        fmt::format("'{}' is for models that generate tokens, and this one does not", key.back());
    throw InputError(message, std::move(key));
  };
  if (service.max_context && std::holds_alternative<LayerList>(service.model.shape)) {
    throw InputError("'max_context' counts tokens, and this model reads none", {"max_context"});
  }
  if (generates_tokens(service.model) && !service.software.generates_tokens) {
    throw InputError(
        "this software's costs are those of models that generate no tokens; name the engine that runs this one, such "
        "as vllm or tensorrt-llm",
        {"software"});
  }
  refuse(service.prefill.has_value(), {"prefill"});
  refuse(service.speculative.has_value(), {"speculative"});
  refuse(service.kv_cache_memory.has_value(), {"kv_cache_memory"});
  refuse(service.slo.tpot.has_value(), {"slo", "tpot"});
  refuse(service.slo.itl.has_value(), {"slo", "itl"});
  if (service.speculative && service.speculative->draft_model && !generates_tokens(*service.speculative->draft_model)) {
    throw InputError("a draft model must generate tokens", {"speculative", "draft_model"});
  }
  if (service.speculative && service.draft_layers() > std::get<Transformer>(service.model.shape).layers) {
    throw InputError("the draft cannot have more layers than the model", {"speculative", "draft_layers"});
  }
}

}  // namespace

void ServingWorkload::check() const {
  check_replica_pool(model, pools().back(), {});
  if (prefill) check_replica_pool(model, *prefill, {"prefill"});
  check_request_sizes(*this);
  check_token_features(*this);
  if (prefill && batching.value.whole_batches) {
    throw InputError("separate pools for prefill and decode need 'batching: continuous'", {"batching"});
  }
  if (prefill && one_pool) throw InputError("'one_pool' rules out 'prefill'; leave out one of them", {"one_pool"});
  if (max_wait > Seconds{} && !batching.value.waits) {
    throw InputError(fmt::format("{} batching does not wait; use 'batching: dynamic'", batching.name), {"max_wait"});
  }
}

std::vector<ReplicaPool> ServingWorkload::pools() const {
  const ReplicaPool own{replicas, parallel, {}, max_batch, max_batch_tokens};
  if (!prefill) return {own};
  ReplicaPool first = *prefill;
  first.decodes = false;
  if (!first.max_batch) first.max_batch = max_batch;
  if (!first.max_batch_tokens) first.max_batch_tokens = max_batch_tokens;
  return {first, own};
}

std::int64_t ServingWorkload::longest_request() const {
  const auto* transformer = std::get_if<Transformer>(&model.shape);
  const bool limited = transformer != nullptr && transformer->context_length > 0;
  return max_context.value_or(limited ? transformer->context_length : std::numeric_limits<std::int64_t>::max());
}

int ServingWorkload::draft_layers() const {
  if (!speculative || speculative->draft_model) return 0;
  return speculative->draft_layers.value_or(std::min(1, std::get<Transformer>(model.shape).prediction_layers));
}

ReplicaRole ServingWorkload::role(int pool) const {
  if (!prefill) return ReplicaRole::both;
  return pool == 0 ? ReplicaRole::prefill : ReplicaRole::decode;
}

GpuRequest ServingWorkload::request() const {
  GpuRequest request;
  request.independent = true;
  request.preemptible = false;
  for (const ReplicaPool& pool : pools()) {
    const int replica = pool.parallel.gpus();
    const int stage = pool.parallel.stage_gpus();
    const int tensor = pool.parallel.tensor;
    request.pools.push_back(
        {pool.replicas * replica,
         replica,
         pool.group,
         {{"tensor group", tensor, tensor}, {"expert group", stage, stage}, {"replica", replica, replica}}});
    request.gpus += request.pools.back().gpus;
  }
  return request;
}

KindTraits ServingWorkload::kind() const {
  return {.evidence = "serving",
          .tables = {requests_schema(), serving_series_schema()},
          .work_keys = {"model", "parameters", "requests", "slo"}};
}

JobTraits ServingWorkload::traits() const {
  const auto limit = [](std::optional<Seconds> time) { return time.value_or(Seconds{}).value; };
  const std::optional<Frequency> rate = load_of(requests).arrival->mean_rate();
  const double output = requests.output_tokens ? requests.output_tokens->mean() : 0;
  JobTraits traits{
      .work = fmt::format("{} {} {} {} {} {} {} {} {} {}", parameters(model), mean_tokens(requests), output,
                          rate.value_or(Frequency{}).value, load_of(requests).arrival->most_in_flight().value_or(0),
                          limit(slo.ttft), limit(slo.tpot), limit(slo.itl), limit(slo.latency), slo.attainment),
      .searched = {"parallel"}};
  if (prefill) traits.searched.emplace_back("prefill.parallel");
  if (!slo.any() && !rate) return traits;  // nothing says how many replicas are enough
  traits.searched.emplace_back("replicas");
  if (prefill) traits.searched.emplace_back("prefill.replicas");
  return traits;
}

WorkloadPtr ServingWorkload::on_faster_hosts(double time) const {
  auto faster = std::make_shared<ServingWorkload>(*this);
  faster->software.scale_host_times(time);
  return faster;
}

WorkloadPtr ServingWorkload::on_more_nodes(int times) const {
  auto larger = std::make_shared<ServingWorkload>(*this);
  larger->replicas *= times;
  if (prefill) larger->prefill->replicas *= times;
  return larger;
}

bool generates_tokens(const Model& model) {
  const auto* transformer = std::get_if<Transformer>(&model.shape);
  return transformer != nullptr && transformer->causal;
}

}  // namespace clustersim
