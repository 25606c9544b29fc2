#include "workloads/kinds/serving/batch_scheduler.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "workloads/kinds/serving/prefetch.h"

namespace clustersim {
namespace {

// Speculation makes the sums of tokens fractional, and their rounding must not evict a request that just fits.
constexpr double token_rounding = 1e-3;

// Each iteration gives the proposals up to the first that is refused, and one token more.
std::int64_t speculative_iterations(const Speculation& speculation, std::int64_t tokens, RandomStream random) {
  std::int64_t iterations = 0;
  for (; tokens > 0; ++iterations) {
    int accepted = 0;
    while (accepted < speculation.tokens && random.uniform() < speculation.acceptance) ++accepted;
    tokens -= accepted + 1;
  }
  return iterations;
}

// Deployments cap the prefill tokens of an iteration to keep decoding responsive. An offline batch needs no such cap.
std::int64_t prefill_limit(const ServingWorkload& service, const BatchScheduler::Setup& setup) {
  const std::optional<std::int64_t>& limit = service.software.max_prefill_tokens;
  return limit && !is_offline(service.requests) && !service.max_batch_tokens ? *limit * setup.layout.data
                                                                             : setup.limits.max_batch_tokens;
}

}  // namespace

BatchScheduler::BatchScheduler(const ServingWorkload& service, const Setup& setup, const RandomStream& random,
                               TokenGaps& gaps, std::pmr::memory_resource* memory)
    : service_(service),
      setup_(setup),
      number_(setup_.pool->add(*this)),
      gaps_(gaps),
      acceptances_(random.branch("speculative")),
      grows_(service.software.kv_admission == KvAdmission::preempt),
      mixes_(service.software.mixed_batches && !service.batching.value.whole_batches),
      chunks_(service.software.chunked_prefill && generates_tokens(service.model)),
      prefill_limit_(prefill_limit(service, setup_)),
      opening_(opening_of(service, random)),
      max_wait_(Time::nearest(service.max_wait)),
      cache_(setup_.kv_tokens, prefix_block_tokens(service.requests),
             [this](std::int64_t block, bool cached) { pool().set_cached(number_, block, cached); }),
      reserve_(grows_ && setup_.role == ReplicaRole::both && !service.batching.value.whole_batches
                   ? service.software.output_reserve
                   : 0,
               setup_.layout.data),
      received_(memory),
      batches_(memory) {
  batches_.reserve(setup_.layout.pipeline);
  while (std::ssize(batches_) < setup_.layout.pipeline) batches_.emplace_back(gaps, memory);
}

KvCache::Blocks BatchScheduler::prefix(const Request& request) const {
  const bool caches = service_.software.prefix_caching && setup_.role != ReplicaRole::decode;
  return caches ? request.prefix_blocks : KvCache::Blocks{};
}

std::int64_t BatchScheduler::cached_tokens(const Request& request) const {
  if (!setup_.prefix_hits) return cache_.cached_tokens(prefix(request));
  const std::int64_t tokens = std::ssize(prefix(request)) * prefix_block_tokens(service_.requests);
  return std::llround(*setup_.prefix_hits * static_cast<double>(tokens));
}

// A sequence's last page is half empty on average. Its state and its windows get all their room at once.
double BatchScheduler::footprint(const Request& request, double context) const {
  const SequenceCache& sequence = setup_.sequence;
  const Bytes bounded = sequence.bounded(static_cast<double>(request.input_tokens + request.output_tokens));
  const double fixed =
      (service_.software.page_tokens - 1) / 2.0 + (sequence.token > Bytes{} ? bounded / sequence.token : 0);
  if (setup_.role == ReplicaRole::prefill) return static_cast<double>(request.input_tokens) + fixed;
  return (grows_ ? context : static_cast<double>(request.input_tokens + request.output_tokens)) + fixed;
}

std::optional<Rejection> BatchScheduler::rejection(const Request& request) const {
  const std::int64_t longest = request.input_tokens + (generates_tokens(service_.model) ? request.output_tokens : 0);
  if (longest > service_.longest_request()) return Rejection::context;
  const bool whole_prompts = !chunks_ && setup_.role != ReplicaRole::decode && service_.software.rejects_long_prompts;
  if (whole_prompts && request.input_tokens > setup_.limits.max_batch_tokens / setup_.layout.data) {
    return Rejection::iteration;
  }
  if (footprint(request, static_cast<double>(longest)) > cache_.capacity() / setup_.layout.data) {
    return Rejection::kv_cache;
  }
  return std::nullopt;
}

// Requests reach the engine in another order than they were sent, since their delays differ.
void BatchScheduler::enqueue(Request& request) {
  const auto is_ahead = [&](const Request* other) { return other->ready <= request.ready || other->preemptions > 0; };
  waiting_.insert(std::ranges::find_if(std::views::reverse(waiting_), is_ahead).base(), &request);
  report_load();
}

void BatchScheduler::set_down(bool down) {
  down_ = down;
  report_load();
}

void BatchScheduler::report_load() const { pool().set_load(number_, when(!down_, load())); }

std::int64_t BatchScheduler::fair_size() const {
  const std::int64_t all = std::min(load(), setup_.limits.max_batch);
  return batches_.size() == 1 ? all : divided_up(all, std::ssize(batches_));
}

Time BatchScheduler::opens(const Batch& batch) const {
  if (waiting_.empty()) return Time::never();
  const std::int64_t max_batch = divided_up(setup_.limits.max_batch, std::ssize(batches_));
  return service_.batching.value.opens({waiting_, batch.size(), max_batch, max_wait_});
}

bool BatchScheduler::has_room(const Batch& batch, const Request& request) const {
  if (running_ >= setup_.limits.max_batch || batch.size() >= fair_size()) return false;
  const std::int64_t context = request.context() + (request.prefilled > 0 ? 0 : 1);
  const double needed = footprint(request, static_cast<double>(context)) - cache_.shared_tokens(prefix(request));
  const double output =
      running_ > 0 ? reserve_.tokens() + reserve_.needed_for(request.output_tokens - request.generated) : 0;
  return needed + cache_growth(batch) + output <= cache_.free() + token_rounding;
}

Time BatchScheduler::next_intake(int batch) const {
  const Batch& own = batches_[batch];
  if (!between_chunks_.empty() && own.size() < fair_size()) return between_chunks_.front()->ready;
  const Time joins = !received_.empty() && own.size() < fair_size() ? received_.front()->ready : Time::never();
  return !waiting_.empty() && has_room(own, *waiting_.front()) ? std::min(joins, opens(own)) : joins;
}

void BatchScheduler::receive(Request& request) {
  if (!down_) gaps_.deliver(request, request.ready);
  received_.push_back(&request);
}

void BatchScheduler::release(const Request& request) {
  cache_.release(footprint(request, static_cast<double>(request.context())), prefix(request));
}

void BatchScheduler::update_reserve() {
  if (running_ == 0) reserve_.reset();
  double output = 0;
  for (const Batch& batch : batches_) output += batch.decoding.output_to_come();
  reserve_.update(output, static_cast<double>(running_));
}

// Evicts the newest sequences until the rest can grow. They wait at the head of the queue, to be computed again.
bool BatchScheduler::make_room(Batch& batch, Time now) {
  bool preempted = false;
  while (!batch.decoding.empty() && cache_growth(batch) > cache_.free() + token_rounding) {
    const auto [request, context] = batch.decoding.take_newest();
    cache_.release(footprint(*request, context), prefix(*request));
    request->prefilled = 0;
    ++request->preemptions;
    request->enter(RequestPhase::preempted, now);
    waiting_.push_front(request);
    --running_;
    preempted = true;
  }
  if (preempted) {
    reserve_.reset();
    update_reserve();
  }
  return preempted;
}

void BatchScheduler::admit(Batch& batch, Time now) {
  Request& request = *waiting_.front();
  waiting_.pop_front();
  if (++running_ == setup_.limits.max_batch) reached_max_batch_ = true;
  reserve_.admit(request.output_tokens - request.generated);
  if (request.preemptions == 0) request.queued += now - request.ready;
  request.ready = now;
  request.admitted = true;
  request.enter(request.prefilled > 0 ? RequestPhase::kv_transfer : RequestPhase::prefill, now);
  if (request.prefilled > 0) {
    cache_.acquire(footprint(request, static_cast<double>(request.context())), {});
    setup_.fetch(request);
    return;
  }
  // The last token is always computed, for its logits.
  request.prefilled = std::min(cached_tokens(request), request.context() - 1);
  if (request.preemptions == 0) request.cached_tokens = request.prefilled;
  cache_.acquire(footprint(request, static_cast<double>(request.context() + 1)), prefix(request));
  batch.prefilling.push_back(&request);
}

void BatchScheduler::plan_prefills(Batch& batch, BatchShape& shape, Time now, Time seen, bool may_admit) {
  const auto is_ready = [&] { return may_admit && !waiting_.empty() && waiting_.front()->ready <= seen; };
  const auto admits = [&] { return is_ready() && has_room(batch, *waiting_.front()); };
  while (service_.batching.value.whole_batches && admits()) admit(batch, now);

  std::int64_t budget = setup_.limits.max_batch_tokens;
  if (mixes_) budget -= batch.decoding.size() * (1 + service_.speculated_tokens());
  budget = std::min(budget, prefill_limit_);
  const std::int64_t longest_chunk = divided_up(budget, setup_.layout.data);  // a prompt stays in one group
  // A prompt that is not chunked and exceeds the limit runs as the iteration's only one.
  const auto may_run = [&](std::int64_t tokens) { return chunks_ || tokens <= budget || shape.prefills == 0; };
  batch.prefills_ending = 0;
  for (std::int64_t planned = 0; budget > 0;) {
    if (planned == std::ssize(batch.prefilling)) {
      if (!admits()) break;
      const Request& next = *waiting_.front();
      const std::int64_t tokens = next.context() - cached_tokens(next);
      if (next.prefilled == 0 && !may_run(tokens)) break;
      if (opening_.holds_back(next, tokens, shape)) break;
      admit(batch, now);
      continue;
    }
    Request& request = *batch.prefilling[planned];
    const std::int64_t left = request.context() - request.prefilled;
    if (!may_run(left)) break;
    const std::int64_t piece = chunks_ ? std::min({left, budget, longest_chunk}) : left;
    shape.add_prefill(static_cast<double>(piece), static_cast<double>(request.prefilled));
    request.prefilled += piece;
    budget -= piece;
    // Those that end go to the front, in their order.
    const auto own = batch.prefilling.begin() + planned++;
    if (piece == left) std::rotate(batch.prefilling.begin() + batch.prefills_ending++, own, own + 1);
  }
}

BatchShape BatchScheduler::plan(int batch, Time now, Time seen) {
  Batch& own = batches_[batch];
  auto joined = received_.begin();
  for (; joined != received_.end() && (*joined)->ready <= seen && own.size() < fair_size(); ++joined) {
    start_decoding(own, **joined);
  }
  received_.erase(received_.begin(), joined);
  const bool preempted = make_room(own, now);
  for (int group = 0; group < setup_.layout.data && !between_chunks_.empty() && own.size() < fair_size(); ++group) {
    own.prefilling.push_back(between_chunks_.front());
    between_chunks_.erase(between_chunks_.begin());
  }
  BatchShape shape;
  plan_prefills(own, shape, now, seen, (!preempted || own.size() == 0) && opens(own) <= seen);
  while (batches_.size() > 1 && !service_.batching.value.whole_batches &&
         own.prefills_ending < std::ssize(own.prefilling)) {
    between_chunks_.insert(between_chunks_.begin(), own.prefilling.back());
    own.prefilling.pop_back();
  }
  own.decodes = !own.decoding.empty() && (mixes_ || shape.prefills == 0);
  if (own.decodes) {
    shape.decodes = static_cast<double>(own.decoding.size());
    shape.context = own.decoding.context();
    cache_.grow(cache_growth(own));
  }
  return shape;
}

std::int64_t BatchScheduler::repeats(int batch) const {
  const Batch& own = batches_[batch];
  const auto to_finish = static_cast<double>(own.decoding.iterations_to_finish());
  const double to_fill = grows_ ? 1 + (cache_.free() + token_rounding) / own.decoding.growth() : to_finish;
  return static_cast<std::int64_t>(std::clamp(to_fill, 1.0, to_finish));
}

void BatchScheduler::start_decoding(Batch& batch, Request& request) {
  const std::int64_t tokens = request.output_tokens - request.generated;
  const auto& speculation = service_.speculative;
  batch.decoding.add(
      request, speculation ? speculative_iterations(*speculation, tokens, acceptances_.branch(request.id)) : tokens);
}

std::vector<Request*> BatchScheduler::evacuate() {
  std::vector<Request*> requests(waiting_.begin(), waiting_.end());
  const auto evict = [&](Request& request, double context) {
    cache_.release(footprint(request, context), prefix(request));
    requests.push_back(&request);
    --running_;
  };
  for (Request* request : received_) evict(*request, static_cast<double>(request->context()));
  for (Request* request : between_chunks_) evict(*request, static_cast<double>(request->context() + 1));
  for (Batch& batch : batches_) {
    for (Request* request : batch.prefilling) evict(*request, static_cast<double>(request->context() + 1));
    if (batch.decodes) cache_.grow(-cache_growth(batch));
    while (!batch.decoding.empty()) {
      const auto [request, context] = batch.decoding.take_last();
      evict(*request, context);
    }
    batch.prefilling.clear();
    batch.prefills_ending = 0;
    batch.decodes = false;
  }
  waiting_.clear();
  received_.clear();
  between_chunks_.clear();
  cache_.drop_idle();
  report_load();
  update_reserve();
  std::ranges::sort(requests, {}, &Request::id);
  return requests;
}

void BatchScheduler::prefetch_requests(std::int64_t iterations) const {
  const Batch& own = batches_.front();
  if (!own.decoding.empty() && own.decoding.iterations_to_finish() == iterations)
    prefetch(own.decoding.first_to_finish());
  for (const Request* request : own.decoding.joining()) prefetch(*request);
  if (!own.prefilling.empty()) prefetch(*own.prefilling.front());
  if (!received_.empty()) prefetch(*received_.front());
  if (!waiting_.empty()) prefetch(*waiting_.front());
}

void BatchScheduler::complete(int batch, const Deliveries& ends, std::pmr::vector<Request*>& leaving) {
  Batch& own = batches_[batch];
  const auto leave = [&](Request& request) {
    if (request.generated == request.output_tokens) release(request);
    leaving.push_back(&request);
    --running_;
  };
  const std::int64_t decoding = own.decoding.size();
  const std::int64_t running = running_;
  if (std::exchange(own.decodes, false)) {
    cache_.grow(cache_growth(own) * static_cast<double>(ends.count - 1));
    own.decoding.deliver(ends);
    own.decoding.advance(ends.count);
    reserve_.count_iterations(ends.count);
    while (own.decoding.has_finished()) leave(*own.decoding.take_finished().request);
  }
  const std::int64_t prefilled = std::exchange(own.prefills_ending, 0);
  for (std::int64_t index = 0; index < prefilled; ++index) {
    Request& request = *own.prefilling[index];
    if (request.generated++ == 0) request.first_token = ends.last;
    request.enter(RequestPhase::decode, ends.last);
    if (setup_.role != ReplicaRole::prefill) gaps_.deliver(request, ends.last);
    if (request.generated == request.output_tokens || setup_.role == ReplicaRole::prefill) {
      leave(request);
    } else {
      start_decoding(own, request);
    }
  }
  own.prefilling.erase(own.prefilling.begin(), own.prefilling.begin() + prefilled);
  if (running_ != running) report_load();
  if (own.decoding.size() != decoding || running_ != running) update_reserve();
}

}  // namespace clustersim
