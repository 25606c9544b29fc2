#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sim/non_copyable.h"
#include "sim/results/series.h"
#include "topology/cluster.h"
#include "workloads/job/charges.h"
#include "workloads/job/settings.h"

namespace clustersim {

// Each moment of each GPU goes to one of these.
enum class GpuTime : std::uint8_t {
  computing,
  communicating,
  bubble,
  input_stall,
  checkpoint,
  held_idle,
  lost_to_failure,
  lost_to_preemption,
  down,
  spare,
  idle_with_jobs_waiting,
  idle
};
struct GpuTimePart {
  std::string_view name, help;
};
inline constexpr std::array<GpuTimePart, 12> gpu_time_parts{{
    {"computing", "Computing work that was kept. A `fixed` job computes whenever it works."},
    {"communicating", "Waiting for a collective or another transfer. What is overlapped counts as computing."},
    {"bubble", "Waiting for another pipeline stage, or for a slower rank."},
    {"input_stall", "Waiting for training data."},
    {"checkpoint", "Waiting for a checkpoint to be written, or for a checkpoint or a model to be read."},
    {"held_idle", "Held, but waiting for its host or for requests."},
    {"lost_to_failure", "Restarting, or doing work that a failure then lost."},
    {"lost_to_preemption", "Doing work that a preemption then lost."},
    {"down", "Broken, or cut off from the fabric."},
    {"spare", "Free, on a spare node."},
    {"idle_with_jobs_waiting", "Free while the queue was not empty."},
    {"idle", "Free, and wanted by nobody."},
}};

// An amount over time, and its total after the warm-up.
class Tally {
 public:
  explicit Tally(const Settings& settings)
      : series_(settings.trace.first_bin()), warm_up_(Time::nearest(settings.warm_up)) {}

  // Spreads `amount` evenly from `start` to `end`.
  void add(double amount, Time start, Time end);

  const Series& series() const { return series_; }
  double counted() const { return counted_; }

 private:
  Series series_;
  Time warm_up_;
  double counted_ = 0;
};

// Where GPU time went, by GPU and over time.
struct Usage {
  struct Held {
    double whole_gpus = 0;
    double computing = 0;  // in seconds of whole GPUs
    Charges charges;
  };

  // Time spent computing, and the time at the GPU's peak power that would take the same energy.
  struct Busy {
    Busy& operator+=(const Busy& more) {
      computing += more.computing;
      at_peak += more.at_peak;
      return *this;
    }

    Seconds computing, at_peak;
  };

  Usage(const Cluster& cluster, const Settings& settings, std::vector<GpuRates> rates_by_group);

  // A job gives back its `fraction` of each of these GPUs. Its meters must be gone.
  Held hold(std::span<const GpuId> gpus, double fraction, Time start, Time end);
  const GpuRates& rates_of(GpuId gpu) const { return rates[cluster.nodes()[cluster.node_of(gpu)].group]; }
  // For holding a GPU for `time`, and computing on it.
  Energy energy_of(GpuId gpu, Seconds time, const Busy& work) const;
  Tally& of(GpuTime part) { return account[static_cast<std::size_t>(part)]; }
  const Tally& of(GpuTime part) const { return account[static_cast<std::size_t>(part)]; }

  const Cluster& cluster;
  std::vector<Seconds> held;
  std::vector<Seconds> held_by_group;  // after the warm-up, in seconds of whole GPUs
  std::vector<Busy> busy;
  std::vector<Busy> unclaimed;                // the part of `busy` that is of the present holder
  Tally held_over_time, computing_over_time;  // in seconds of whole GPUs, as are the next two
  std::vector<Tally> account;                 // by GpuTime
  Tally stranded;                             // idle on partly used nodes
  Tally queued_jobs, queued_gpus;             // in job-seconds and GPU-seconds
  std::vector<GpuRates> rates;
  Tally active_energy;  // in joules, beyond what the cluster draws when idle
  Time warm_up;
};

// Counts the computing of GPUs that work in lockstep, at a cost that does not grow with their number.
class ComputeMeter : NonCopyable {
 public:
  ComputeMeter(Usage& usage, std::vector<GpuId> gpus);
  ~ComputeMeter();

  // Each GPU computed for `busy`, some time between `start` and `end`, and drew this share of its power above idle.
  // Returns the energy of that.
  Energy add(Seconds busy, Time start, Time end, double draw = 1) {
    total_ += {busy, busy * draw};
    usage_.computing_over_time.add(busy.value * whole_gpus_, start, end);
    const Energy energy = busy * draw * active_power_;
    usage_.active_energy.add(energy.value, start, end);
    return energy;
  }

 private:
  Usage& usage_;
  std::vector<GpuId> gpus_;
  double whole_gpus_ = 0;
  Power active_power_;
  Usage::Busy total_;
};

}  // namespace clustersim
