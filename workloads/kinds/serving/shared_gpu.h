#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "workloads/job/world.h"

namespace clustersim {

// A time-sliced GPU whose tenants are all replicas of one GPU, of any services. In each iteration a tenant waits for
// its host, and then computes at an equal share with the others that compute. The network's solver would find the same
// times, with several events for each iteration. Here a loop follows the tenants through many iterations for one event.
class SharedGpu : NonCopyable {
 public:
  // The two parts of an iteration, when nobody else computes.
  struct Parts {
    Seconds host, kernels;
  };

  class Tenant : NonCopyable {
   public:
    // `compute` is the link that stands for the GPU. The tenant must have declared a stream of its own on it. When an
    // outsider comes, `hand_over` gets what is left of the iteration under way, to finish it on the network's solver.
    Tenant(World& world, LinkId compute, std::function<void(Parts)> hand_over);
    ~Tenant();

    // False while the GPU has an outsider, which is a tenant of another kind, or any iteration is on the solver.
    bool may_run() const { return gpu_->on_solver_ == 0 && !gpu_->has_outsiders(); }
    void set_on_solver(bool on_solver);
    // Call it when the users of the link may have changed.
    void notice_outsiders();
    // Ends a run that was handed over, so much later.
    void end_on_solver(Seconds later);
    // Runs up to `count` iterations, each `step` longer than the last, and then calls `done`. It stops early when an
    // outsider comes.
    void run(Parts first, Parts step, std::int64_t count, std::function<void()> done);
    // Makes the first iteration that ends after this wait the last.
    void end_after(Seconds wait);
    void abort();
    // How long each iteration of the run took, of those that have ended. Ask when it is done or aborted.
    std::span<const Seconds> iterations() const { return iterations_; }

    // Stops the GPU's time, for all its tenants: services that share a GPU rest together.
    void set_resting(bool resting) { gpu_->set_resting(resting); }

   private:
    friend class SharedGpu;

    std::shared_ptr<SharedGpu> gpu_;
    std::vector<Seconds> iterations_;
    std::function<void()> done_;
    std::function<void(Parts)> hand_over_;
    Seconds before_hand_over_;  // of the last iteration
    bool on_solver_ = false;
  };

  SharedGpu(World& world, LinkId compute) : events_(world.events), traffic_(world.traffic), compute_(compute) {}
  ~SharedGpu() { events_.cancel(event_); }

 private:
  struct TenantRun {
    bool end_iteration(Seconds now);  // returns whether it was the last

    Tenant* tenant;
    Parts parts, step;  // the former of the iteration under way
    std::int64_t count;
    Seconds began, until;  // of that iteration; and the time from which one is the last
    Seconds due;           // the end of its present part: a `time` while it waits, and a `served` while it computes
    bool computing = false;
    std::int64_t ended = 0;
  };
  // Its time stands still when a run has ended, until the tenant has been told.
  struct State {
    void advance(Seconds limit, int iterations);

    Seconds time;
    Seconds served;  // the kernels' time that a tenant would have got by computing all along
    std::vector<TenantRun> runs;
    Tenant* finished = nullptr;
  };

  bool has_outsiders() const { return traffic_.streams_on(compute_) > tenants_; }
  void set_resting(bool resting);
  void catch_up();
  void look_ahead();
  void arrive();
  void hand_over_runs();

  EventQueue& events_;
  Traffic& traffic_;
  LinkId compute_;
  int tenants_ = 0, on_solver_ = 0;
  State known_;  // at `since_`
  Time since_;
  State ahead_;  // at `event_`, unless something changes before
  EventId event_;
  bool looks_ahead_ = false;
  bool resting_ = false;
};

}  // namespace clustersim
