#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "workloads/job/job.h"
#include "workloads/kinds/serving/batching.h"
#include "workloads/kinds/serving/layout.h"
#include "workloads/kinds/serving/requests.h"
#include "workloads/kinds/serving/routing.h"
#include "workloads/kinds/serving/software.h"

namespace clustersim {

struct ReplicaPool {
  int replicas = 1;
  ServingLayout parallel;
  std::optional<std::string> group;
  std::optional<std::int64_t> max_batch, max_batch_tokens;
  bool decodes = true;
};

enum class ReplicaRole : std::uint8_t { both, prefill, decode };

// What a search has found out about a service's replicas.
enum class ReplicaSizing : std::uint8_t {
  given,
  sustains,
  sustains_but_run_misses  // in the long run, although the run that was asked for is an unlucky sample
};

// The offered loads of its pools, where a search has no need to measure them.
struct KnownLoads {
  std::optional<double> prefill, decode;
};

struct Speculation {
  int tokens = 0;         // proposed in each iteration
  double acceptance = 0;  // the chance of each, once those before it are accepted
  std::optional<Model> draft_model;
  std::optional<int> draft_layers;  // in its place: layers like the model's last
};

struct Slo {
  std::optional<Seconds> ttft, tpot, itl, latency;
  double attainment = 0.99;

  bool any() const { return ttft || tpot || itl || latency; }
};

// An inference service: replicas of a model behind a router.
struct ServingWorkload : Workload {
  Model model;
  ServingSoftware software;
  Precision weights = Precision::bf16;
  Precision kv_cache = Precision::bf16;
  std::optional<Bytes> kv_cache_memory;  // of each GPU, in place of the software's shares

  int replicas = 1;  // with `prefill`, these only decode
  ServingLayout parallel;
  // `auto`: left to a search
  bool open_replicas = false, open_parallel = false, open_prefill = false, open_prefill_parallel = false;
  bool one_pool = false;  // the search adds no `prefill`
  ReplicaSizing sizing = ReplicaSizing::given;
  std::optional<std::string> search_gap;  // a warning, if the search left a deployment untried that may be much smaller
  KnownLoads known_loads;
  std::optional<ReplicaPool> prefill;
  Named<RoutingPolicy> routing = builtin_routing_policies().front();

  Named<BatchingPolicy> batching = builtin_batching_policies().front();
  std::optional<std::int64_t> max_batch, max_batch_tokens;  // in place of the software's
  std::optional<std::int64_t> max_context;                  // in place of the model's
  Seconds max_wait;
  std::optional<Speculation> speculative;

  std::optional<Store> load_from;
  Requests requests;
  Slo slo;

  // Throws InputError when the keys do not go together.
  void check() const;

  // The pools in the order of their GPUs, so the one that takes new requests is first. Each has the job's limits
  // where it has none of its own.
  std::vector<ReplicaPool> pools() const;
  ReplicaRole role(int pool) const;
  int speculated_tokens() const { return speculative ? speculative->tokens : 0; }
  // In tokens of prompt and answer together.
  std::int64_t longest_request() const;
  // The model's own layers that each proposal passes through.
  int draft_layers() const;

  GpuRequest request() const override;
  std::optional<MemoryShortfall> memory_shortfall(const Gpu& gpu, Bytes usable, int pool) const override;
  std::unique_ptr<Run> start(const Allocation& allocation) const override;

  KindTraits kind() const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  std::optional<Features> features(const Outcome& outcome) const override;
  void report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                        const Slowdown& slowdown) const override;
  JobTraits traits() const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
  std::optional<Warning> doubt(const Scenario& setting, const Job& job, const Outcome& outcome) const override;
  WorkloadPtr on_faster_hosts(double time) const override;
  WorkloadPtr on_more_nodes(int times) const override;
  WorkloadPtr sized(const Scenario& setting, const Job& job) const override;
};

// Whether the model makes its output token by token, and so keeps a KV cache.
bool generates_tokens(const Model& model);

}  // namespace clustersim
