#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include "workloads/kinds/serving/kv_transfers.h"
#include "workloads/kinds/serving/replica_memory.h"
#include "workloads/kinds/serving/sampler.h"
#include "workloads/steps/storage/loader.h"
#include "workloads/steps/storage/store_access.h"

namespace clustersim {
namespace {

// What replicas of one pool on one type of GPU share.
struct ReplicaDesign {
  int pool;
  const Gpu* gpu;
  ReplicaMemory memory;
  std::unique_ptr<ModelTime> model;
  DecodeTimesByLinks decode_times{};
  Replica::Setup setup{};
};

class Service : public Run {
 public:
  Service(const ServingWorkload& service, const Allocation& allocation)
      : service_(service),
        allocation_(allocation),
        world_(allocation.world),
        sender_(world_.traffic, allocation.id),
        clock_(world_.events),
        run_ends_(clock_, service.replicas + (service.prefill ? service.prefill->replicas : 0)),
        results_(allocation.results<ServiceResults>()),
        meter_(allocation, service, clock_, results_),
        saturation_(allocation, service),
        source_(service.requests, allocation.random),
        load_(load_of(service.requests)),
        start_(world_.events.now()),
        generates_tokens_(generates_tokens(service.model)),
        offline_(is_offline(service.requests)),
        arrivals_(
            world_.events, load_, allocation.random.branch("arrival"), [this](std::int64_t id) { arrive(id); },
            allocation.finish) {
    results_ = {};  // an earlier Run's do not count
    for (std::string& warning : warnings(service.model))
      world_.warn(allocation_.job, std::move(warning), Severity::note);
    for (std::string& warning : warnings(service.requests)) world_.warn(allocation_.job, std::move(warning));
    place_replicas();
    sender_.on_change([this] { for_each_replica([](const Replica& replica) { replica.notice_outsiders(); }); });
    start_sampler();
  }

  double progress() const override { return arrivals_.progress(); }

  bool survives(std::span<const GpuId> failed) override {
    if (sampler_) sampler_->replicas_change();
    for_each_replica([&](Replica& replica) { replica.fail(failed); });
    reroute();
    return true;
  }

  void regain(std::span<const GpuId> repaired) override {
    if (sampler_) sampler_->replicas_change();
    for_each_replica([&](Replica& replica) { replica.repair(repaired); });
    reroute();
  }

  std::vector<RankBlock> broken_blocks() const override {
    std::vector<RankBlock> blocks;
    for (const std::deque<Replica>* pool : {&prefill_replicas_, &replicas_}) {
      for (const Replica& replica : *pool) {
        if (replica.has_gpus_down()) blocks.push_back(replica.ranks());
      }
    }
    return blocks;
  }

  void vacate(const RankBlock& block) override { replica_on(block).vacate(); }

  void restart(const RankBlock& block, Seconds delay) override {
    Replica& replica = replica_on(block);
    replica.restart(delay, [this] { reroute(); });
    if (transfers_) transfers_->reconnect(replica);
    if (sampler_) sampler_->replicas_change();
    ++results_.restarts;
  }

  Figures stop() override {
    stop_sampler();
    for_each_replica([](Replica& replica) {
      replica.stop();
      replica.evacuate();  // which brings its requests up to date
    });
    double unserved = 0;
    for (const Request& request : requests_) {
      if (!request.present) continue;
      meter_.leave(request, RequestOutcome::unfinished);
      unserved += request.admitted ? 0.5 : 1;
    }
    const std::optional<Seconds> span = arrival_span(unserved == 0);
    if (span) results_.loads = offered_loads(*span, unserved);
    meter_.stop(time_of_rates(span, unserved == 0));
    if (transfers_) results_.kv_transfer = transfers_->times().all().statistic();
    results_.hardware = held_hardware(world_.cluster, std::span(allocation_.gpus).last(service_.parallel.gpus()));
    results_.max_batch = designs_.back().memory.limits.max_batch;
    results_.memory = designs_.back().memory;
    warn_of_overload(results_.loads);
    warn_of_rejections();
    warn_of_split_batch();
    warn_of_close_sample();
    return {};
  }

 private:
  template <class Visit>
  void for_each_replica(const Visit& visit) {
    for (Replica& replica : prefill_replicas_) visit(replica);
    for (Replica& replica : replicas_) visit(replica);
  }

  Replica& replica_on(const RankBlock& block) {
    std::deque<Replica>& pool = service_.role(block.pool) == ReplicaRole::prefill ? prefill_replicas_ : replicas_;
    return pool[(block.first - pool.front().ranks().first) / block.count];
  }

  // A replica on unlike GPUs goes at the pace of the slowest, within the memory of the smallest.
  const ReplicaDesign& design_for(int pool, const ReplicaPool& replicas, std::span<const GpuId> gpus) {
    const Cluster& cluster = world_.cluster;
    const Gpu& gpu = cluster.gpu(std::ranges::min(
        gpus, {}, [&](GpuId id) { return std::tuple(cluster.gpu(id).memory, cluster.gpu(id).memory_bandwidth); }));
    for (const ReplicaDesign& design : designs_) {
      if (design.pool == pool && design.gpu == &gpu) return design;
    }
    const bool transformer = std::holds_alternative<Transformer>(service_.model.shape);
    const ReplicaMemory memory = replica_memory(service_, replicas, gpu, world_.settings.usable(gpu.memory));
    designs_.push_back(
        {pool, &gpu, memory,
         transformer ? transformer_time(service_, replicas, memory.limits, gpu) : layer_list_time(service_, gpu)});
    if (memory.shortfall > Bytes{}) results_.fits = false;
    designs_.back().setup = setup_of(designs_.back(), replicas.parallel);
    return designs_.back();
  }

  Replica::Setup setup_of(ReplicaDesign& design, const ServingLayout& layout) {
    const ReplicaMemory& memory = design.memory;
    const ReplicaRole role = service_.role(design.pool);
    const auto fetch = [this](Request& request) { transfers_->fetch(request); };
    const auto observe = [this, role](double sequences, double kv_use, Time start, Time end) {
      if (role != ReplicaRole::prefill) meter_.observe(sequences, kv_use, start, end);
    };
    return {.scheduler = {&indexes_[design.pool], role, layout, memory.limits, memory.capacity, memory.sequence, fetch},
            .weights = memory.weights,
            .decode_times = &design.decode_times,
            .run_ends = &run_ends_,
            .leave = [this](Request& request) { pass_on(request); },
            .observe = observe,
            .draw = [this](Energy energy, Time start, Time end) { meter_.draw(energy, start, end); }};
  }

  void place_replicas() {
    const std::vector<ReplicaPool> pools = service_.pools();
    std::vector<SequenceCache> caches;
    int rank = 0;
    int rank_class = 0;
    for (int pool = 0; pool < std::ssize(pools); ++pool) {
      const ServingLayout& layout = pools[pool].parallel;
      const bool decodes = service_.role(pool) != ReplicaRole::prefill;
      indexes_.emplace_back(pools[pool].replicas);
      for (int index = 0; index < pools[pool].replicas; ++index) {
        const RankBlock ranks{pool, rank, layout.gpus()};
        const std::span<const GpuId> gpus = std::span(allocation_.gpus).subspan(rank, ranks.count);
        const ReplicaDesign& design = design_for(pool, pools[pool], gpus);
        if (layout.is_wide() && !layout.dispatch &&
            dispatch_in(world_.cluster, service_.software, {layout, gpus}) == Dispatch::deepep) {
          results_.chose_deepep = true;
        }
        (decodes ? replicas_ : prefill_replicas_)
            .emplace_back(allocation_, service_, *design.model, sender_, clock_, meter_.gaps(), design.setup, ranks,
                          rank_class);
        if (decodes) caches.push_back(design.memory.sequence);
        rank += ranks.count;
        rank_class += layout.pipeline;
      }
    }
    router_ = std::make_unique<RequestRouter>(service_.routing, service_.prefill ? prefill_replicas_ : replicas_, 0,
                                              pools.front().replicas);
    if (service_.prefill) {
      transfers_ = std::make_unique<KvTransfers>(allocation_, service_, sender_, clock_, prefill_replicas_, replicas_,
                                                 caches, [this](Replica& replica) { evacuate(replica); });
    }
  }

  void arrive(std::int64_t id) {
    if (unused_.empty()) {
      unused_.push_back(&requests_.emplace_back());
      if (meter_.writes_requests()) requests_.back().phases = &phases_.emplace_back();
    }
    Request& request = *unused_.back();
    unused_.pop_back();
    request = {.phases = request.phases};
    if (request.phases != nullptr) *request.phases = RequestPhases(clock_.now());
    describe(request, id, world_.events.now());
    request.arrival = clock_.now();
    request.ready = request.arrival + Time::nearest(delay_of(request));
    meter_.arrive(request);
    route(request);
  }

  void describe(Request& request, std::int64_t id, Time arrival) {
    last_arrival_ = arrival;
    request.id = id;
    source_.describe(request);
    if (!generates_tokens_) request.output_tokens = 1;
  }

  // A request that came while the service rested is served, unless it is too long.
  void pass(std::int64_t id, Time arrival) {
    describe(passing_, id, arrival);
    const std::optional<std::size_t> holder = router_->first_to_hold(passing_);
    passing_.prefill_replica = static_cast<int>(holder.value_or(0));
    const bool fits = holder && (!transfers_ || transfers_->could_decode(passing_));
    if (!fits) count_rejection(passing_, (transfers_ && !holder ? prefill_replicas_ : replicas_).front());
    meter_.pass(passing_, fits ? RequestOutcome::completed : RequestOutcome::rejected);
  }

  // A trace with a row for each request needs them all.
  void start_sampler() {
    const Settings& settings = world_.settings;
    if (!settings.fast_forward || !settings.sample_services || meter_.writes_requests()) return;
    const Seconds left = (settings.end() - start_).seconds();
    const auto plan = sampling_plan(service_, std::min(left, allocation_.job.time_limit.value_or(left)));
    if (!plan) return;
    sampler_.emplace(allocation_, service_, *plan,
                     ServiceSampler::Parts{clock_,
                                           sender_,
                                           arrivals_,
                                           meter_,
                                           saturation_,
                                           {&prefill_replicas_, &replicas_},
                                           transfers_.get(),
                                           [this](std::int64_t id, Time time) { pass(id, time); }});
  }

  void stop_sampler() {
    if (!sampler_) return;
    sampler_->unsettle();
    sampler_.reset();
    if (service_.requests.shared_prefix) saturation_.forget();  // it was measured before the hit rate was known
    world_.sampling_effort += Seconds{2e-7} * static_cast<double>(arrivals_.arrived()) +
                              Seconds{1e-5} * static_cast<double>(meter_.simulated());
  }

  // Before the engine sees it. A batch job has tokenized its prompts already.
  Seconds delay_of(const Request& request) const {
    const double tokens = offline_ ? 0 : static_cast<double>(request.input_tokens);
    return service_.software.request_overhead + service_.software.tokenizing * tokens;
  }

  void route(Request& request) {
    const std::optional<std::size_t> chosen = router_->route(request);
    if (!chosen) return reject(request, (transfers_ ? prefill_replicas_ : replicas_).front());
    (transfers_ ? request.prefill_replica : request.replica) = static_cast<int>(*chosen);
    if (transfers_ && !transfers_->could_decode(request)) return reject(request, replicas_.front());
    (transfers_ ? prefill_replicas_ : replicas_)[*chosen].enqueue(request);
  }

  void reroute() {
    router_->refresh();
    if (transfers_) transfers_->refresh_routers();
    for_each_replica([this](Replica& replica) {
      if (replica.scheduler().down()) evacuate(replica);
    });
  }

  // A request starts again from its prompt, unless that is still held by the replica that prefilled it.
  void evacuate(Replica& replica) {
    for (Request* request : replica.evacuate()) {
      const Time now = clock_.now();
      const bool prefilled_elsewhere = transfers_ && request->replica >= 0 && request->first_token == Time::never();
      const bool started = request->prefilled > 0 || request->generated > 0;
      if (request->preemptions == 0 && (prefilled_elsewhere || !started)) {
        request->queued += now - std::min(now, request->ready);
        if (request->phases != nullptr) request->phases->count_as_waiting();
      }
      if (prefilled_elsewhere) {
        transfers_->hand_over(*request);
        continue;
      }
      if (started) ++results_.retries;
      request->enter(RequestPhase::waiting, now);
      if (request->phases != nullptr) request->phases->lose_work();
      request->replica = -1;
      request->generated = request->prefilled = 0;
      request->first_token = Time::never();
      request->ready = std::max(now, request->ready);
      route(*request);
    }
  }

  void pass_on(Request& request) {
    if (request.generated < request.output_tokens) return transfers_->hand_over(request);
    depart(request, RequestOutcome::completed);
  }

  void count_rejection(const Request& request, const Replica& by) {
    ++results_.rejections[by.scheduler().rejection(request).value_or(Rejection::kv_cache)];
  }

  void reject(Request& request, const Replica& by) {
    count_rejection(request, by);
    request.prefill_replica = -1;
    depart(request, RequestOutcome::rejected);
  }

  void depart(Request& request, RequestOutcome outcome) {
    meter_.leave(request, outcome);
    request.present = false;
    unused_.push_back(&request);
    arrivals_.depart();
  }

  // The time in which the arrivals came, if they have a rate. A steady one says it without the noise of their gaps.
  std::optional<Seconds> arrival_span(bool all_served) const {
    const std::optional<Frequency> rate = load_.arrival->mean_rate();
    if (!rate) return std::nullopt;
    const Seconds elapsed = (world_.events.now() - start_).seconds();
    if (load_.count && arrivals_.arrived() == *load_.count) {
      const bool varies = load_.arrival->peak_rate() && last_arrival_ > start_;
      return varies ? (last_arrival_ - start_).seconds() : static_cast<double>(arrivals_.arrived()) / *rate;
    }
    const Seconds duration = load_.duration.value_or(elapsed);
    return all_served ? duration : std::min(duration, elapsed);
  }

  // The requests over those that the pool's replicas could serve while they were up in the span.
  std::optional<double> pool_load(const std::deque<Replica>& pool, double requests, Seconds span) {
    const std::vector<Frequency> rates = saturation_.rates(pool, {arrivals_.arrived(), meter_.prefix_hits()});
    double capacity = 0;
    for (std::size_t index = 0; index < pool.size(); ++index) {
      constexpr double rounding = 1e-6;
      const Seconds up = span - pool[index].time_down_before(start_.plus_or_never(span));
      if (up > span * rounding) capacity += rates[index] * up;
    }
    return when(capacity > 0, requests / capacity);
  }

  OfferedLoads offered_loads(Seconds span, double unserved) {
    if (arrivals_.arrived() == results_.rejected || span == Seconds{}) return {};
    const std::optional<Frequency> peak_rate = load_.arrival->peak_rate();
    const auto arrived = static_cast<double>(arrivals_.arrived());
    const double accepted = arrived - static_cast<double>(results_.rejected);
    const double expected =
        peak_rate || service_.requests.is_replay() ? arrived : load_.arrival->mean_rate().value() * span;
    const double offered = expected * accepted / arrived;
    OfferedLoads loads;
    const KnownLoads& known = service_.known_loads;
    loads.prefill = known.prefill ? known.prefill : pool_load(prefill_replicas_, offered, span);
    loads.decode = known.decode ? known.decode : pool_load(replicas_, offered, span);
    if (transfers_ && accepted > unserved) {
      const double simulated = static_cast<double>(meter_.simulated()) / arrived;
      loads.network = transfers_->time_needed() / span * offered / ((accepted - unserved) * simulated);
    }
    if (const std::optional<double> highest = loads.highest(); peak_rate && highest) {
      loads.peak = *highest * std::max(1.0, *peak_rate * span / arrived);
    }
    return loads;
  }

  // Without the wait for the last answers. An overload takes longer to work off than to arrive, and the higher it is,
  // the more it is like a batch, whose rates are over its whole run.
  std::optional<Seconds> time_of_rates(std::optional<Seconds> span, bool all_served) const {
    const std::optional<double> load = results_.loads.highest();
    if (!span || !load || results_.completed == 0) return std::nullopt;
    if (*load <= 1) return span;
    const Seconds whole = (world_.events.now() - start_).seconds();
    const Seconds working = *span * *load;
    return when(all_served && *load < 2 && working < whole, working + (whole - working) * (*load - 1));
  }

  void warn_of_overload(const OfferedLoads& loads) {
    if (loads.overloaded()) {
      world_.warn(allocation_.job,
                  fmt::format("it is overloaded: its offered load is {:.2f} times what {}, so its queue grows "
                              "for as long as requests come, and its latencies depend on the length of the run",
                              *loads.highest(), loads.limit()),
                  Severity::serious);
    } else if (loads.peak > 1.0 && (held_peak(service_.requests) || results_.meets_slo != true)) {
      world_.warn(allocation_.job,
                  fmt::format("it is overloaded at its peaks of {} requests/s, which offer {:.2f} times what {}",
                              human(load_.arrival->peak_rate().value().value), *loads.peak, loads.limit()));
    }
  }

  void warn_of_rejections() {
    for (const auto& [reason, count] : results_.rejections) {
      world_.warn(allocation_.job,
                  fmt::format("it rejected {} of its requests, {}", count, why_rejected(service_, reason)),
                  Severity::serious);
    }
  }

  void warn_of_close_sample() {
    constexpr double error_of_sampled_misses = 0.2;
    if (!results_.simulated_share || !results_.slo_attainment) return;
    const double missed = 1 - *results_.slo_attainment;
    results_.sample_too_close =
        std::abs(missed - (1 - service_.slo.attainment)) <= error_of_sampled_misses * std::min(missed, 1 - missed);
    // A search has shown that its replicas meet it.
    if (!results_.sample_too_close || (service_.sizing != ReplicaSizing::given && results_.meets_slo == true)) return;
    world_.warn(allocation_.job,
                "a sample of its requests cannot tell whether it meets its SLO. 'simulation.sample_services: false' "
                "simulates them all");
  }

  // Engines' flags count for each data-parallel group, so a copied one gives a smaller batch than was meant.
  void warn_of_split_batch() {
    const int groups = service_.parallel.data;
    if (groups == 1 || !service_.max_batch || offline_) return;
    if (std::ranges::none_of(replicas_, &BatchScheduler::reached_max_batch, &Replica::scheduler)) return;
    world_.warn(
        allocation_.job,
        fmt::format(
            "it reached its 'max_batch' of {0}, which its {1} data-parallel groups share. An engine's flag such as "
            "--max-num-seqs {0} is for each group, and means 'max_batch: {2}'",
            *service_.max_batch, groups, *service_.max_batch * groups));
  }

  const ServingWorkload& service_;
  const Allocation& allocation_;
  World& world_;
  Sender sender_;
  ServiceClock clock_;
  RunEnds run_ends_;
  ServiceResults& results_;
  ServiceMeter meter_;
  std::deque<ReplicaDesign> designs_;
  Saturation saturation_;
  std::deque<PoolIndex> indexes_;
  std::deque<Replica> prefill_replicas_, replicas_;
  std::unique_ptr<KvTransfers> transfers_;
  std::unique_ptr<RequestRouter> router_;

  RequestSource source_;
  Load load_;
  Time start_, last_arrival_;
  bool generates_tokens_, offline_;
  std::deque<Request> requests_;
  std::deque<RequestPhases> phases_;
  std::vector<Request*> unused_;
  Request passing_;
  Arrivals arrivals_;
  std::optional<ServiceSampler> sampler_;
};

// A service that starts once its weights have been read.
class LoadingService : public Run {
 public:
  LoadingService(const ServingWorkload& service, const Allocation& allocation, Transfer read)
      : allocation_(allocation),
        start_([&, this] { service_.emplace(service, allocation); }),
        loader_(allocation, {std::move(read)}, start_) {}

  Figures stop() override {
    if (!service_) start_();  // for its results
    allocation_.results<ServiceResults>().loading = loader_.stop();
    return service_->stop();
  }

  double progress() const override { return service_ ? service_->progress() : 0; }
  bool survives(std::span<const GpuId> failed) override { return service_ && service_->survives(failed); }
  void regain(std::span<const GpuId> repaired) override { service_->regain(repaired); }
  std::vector<RankBlock> broken_blocks() const override { return service_->broken_blocks(); }
  void vacate(const RankBlock& block) override { service_->vacate(block); }
  void restart(const RankBlock& block, Seconds delay) override { service_->restart(block, delay); }

 private:
  const Allocation& allocation_;
  std::function<void()> start_;
  std::optional<Service> service_;
  Loader loader_;
};

}  // namespace

std::unique_ptr<Run> ServingWorkload::start(const Allocation& allocation) const {
  if (!load_from) return std::make_unique<Service>(*this, allocation);
  const Cluster& cluster = allocation.world.cluster;
  Bytes held;  // every GPU reads its own weights
  std::size_t first = 0;
  for (const ReplicaPool& pool : pools()) {
    const Gpu& gpu = cluster.gpu(allocation.gpus[first]);
    const int gpus = pool.replicas * pool.parallel.gpus();
    held += replica_memory(*this, pool, gpu, gpu.memory).weights * gpus;
    first += gpus;
  }
  const StoreAccess source(cluster, load_from, allocation.gpus, {"load_from"});
  return std::make_unique<LoadingService>(*this, allocation, source.read(held, true));
}

}  // namespace clustersim
