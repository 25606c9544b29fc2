#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory_resource>
#include <vector>

#include "sim/non_copyable.h"
#include "workloads/kinds/serving/batch_shape.h"
#include "workloads/kinds/serving/decode_set.h"
#include "workloads/kinds/serving/kv_cache.h"
#include "workloads/kinds/serving/opening.h"
#include "workloads/kinds/serving/output_reserve.h"
#include "workloads/kinds/serving/pool_index.h"
#include "workloads/kinds/serving/sequence_cache.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// Decides what each iteration of a replica works on: first come, first served, within the limits on sequences, tokens
// and KV cache. A pipeline has a batch for each stage, and they share the queue and the cache.
class BatchScheduler : NonCopyable {
 public:
  struct Setup {
    PoolIndex* pool = nullptr;  // which it joins, and keeps up to date
    ReplicaRole role = ReplicaRole::both;
    ServingLayout layout;
    BatchLimits limits;
    double kv_tokens = 0;  // the cache, counted in `sequence.token`
    SequenceCache sequence;
    std::function<void(Request&)> fetch;  // a request prefilled elsewhere has room here: bring its KV cache
    std::optional<double> prefix_hits;    // the share of every prefix that counts as cached, whatever the cache holds
  };

  // It keeps a reference to `setup`, and its batches in `memory`.
  BatchScheduler(const ServingWorkload& service, const Setup& setup, const RandomStream& random, TokenGaps& gaps,
                 std::pmr::memory_resource* memory);

  PoolIndex& pool() const { return *setup_.pool; }
  std::size_t number() const { return number_; }  // in the pool
  std::int64_t load() const { return running_ + std::ssize(waiting_); }
  std::int64_t running() const { return running_; }
  KvCache::Blocks prefix(const Request& request) const;  // the blocks that it would cache
  std::int64_t cached_tokens(const Request& request) const;
  std::optional<Rejection> rejection(const Request& request) const;
  bool could_hold(const Request& request) const { return !rejection(request); }
  bool reached_max_batch() const { return reached_max_batch_; }
  const KvCache& cache() const { return cache_; }

  void enqueue(Request& request);
  void receive(Request& request);        // its KV cache has come, and with it its first token
  void release(const Request& request);  // its KV cache has gone to a decoding replica

  // The batch's next iteration, which may be empty. It takes in requests that were ready by `seen`.
  BatchShape plan(int batch, Time now, Time seen);
  // How often an iteration that only decodes can run before a sequence ends or the cache fills.
  std::int64_t repeats(int batch) const;
  double growth(int batch) const { return batches_[batch].decoding.growth(); }
  double cache_growth(int batch) const { return cache_growth(batches_[batch]); }
  // The earliest time at which the batch would take in a request, if nothing else changed.
  Time next_intake(int batch) const;
  // The planned iteration has ended at these times. Appends the requests that have nothing more to do here.
  void complete(int batch, const Deliveries& ends, std::pmr::vector<Request*>& leaving);
  // The same for a run of iterations that is cut short, after which only `evacuate` may follow.
  void deliver(int batch, const Deliveries& ends) { batches_[batch].decoding.deliver(ends); }
  // Of those that `complete` and the next `plan` will need, after so many iterations of the first batch.
  void prefetch_requests(std::int64_t iterations) const;

  // While its GPUs are down, requests only wait.
  bool down() const { return down_; }
  void set_down(bool down);
  // Gives up its requests, oldest first, and the prefixes that it has cached.
  std::vector<Request*> evacuate();

 private:
  struct Batch {
    Batch(TokenGaps& gaps, std::pmr::memory_resource* memory) : prefilling(memory), decoding(gaps, memory) {}

    std::pmr::vector<Request*> prefilling;
    DecodeSet decoding;
    std::int64_t prefills_ending = 0;  // in the planned iteration
    bool decodes = false;              // in the planned iteration

    std::int64_t size() const { return std::ssize(prefilling) + decoding.size(); }
  };

  double footprint(const Request& request, double context) const;
  double cache_growth(const Batch& batch) const { return grows_ ? batch.decoding.growth() : 0; }
  std::int64_t fair_size() const;
  Time opens(const Batch& batch) const;
  bool has_room(const Batch& batch, const Request& request) const;

  void report_load() const;
  void update_reserve();
  bool make_room(Batch& batch, Time now);
  void admit(Batch& batch, Time now);
  void plan_prefills(Batch& batch, BatchShape& shape, Time now, Time seen, bool may_admit);
  void start_decoding(Batch& batch, Request& request);

  const ServingWorkload& service_;
  const Setup& setup_;
  std::size_t number_;
  TokenGaps& gaps_;
  RandomStream acceptances_;
  bool grows_;  // a request's share of the cache grows with its output, and is not reserved
  bool mixes_;
  bool chunks_;
  std::int64_t prefill_limit_;
  Opening opening_;
  Time max_wait_;
  KvCache cache_;
  OutputReserve reserve_;
  std::deque<Request*> waiting_;
  std::pmr::vector<Request*> received_;
  std::pmr::vector<Batch> batches_;
  // In a pipeline, a prompt's next chunk follows the last in whichever batch starts next.
  std::vector<Request*> between_chunks_;
  std::int64_t running_ = 0;
  bool down_ = false;
  bool reached_max_batch_ = false;
};

}  // namespace clustersim
