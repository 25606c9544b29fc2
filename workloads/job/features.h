#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topology/hardware.h"
#include "workloads/job/run.h"
#include "workloads/performance/models/model.h"

namespace clustersim {

// One respect in which a job is like or unlike a measurement. docs/models/intervals.md lists them.
struct Feature {
  // What it means for the grade when no measurement shares it.
  enum class Role : std::uint8_t { minor, major, decisive };

  std::string_view name;
  std::string word;   // its value, unless that is an amount
  double amount = 0;  // above 0
  double weight = 0;  // the distance to a measurement that differs in it; for an amount, of each doubling
  Role role = Role::minor;
  std::string phrase;  // "on AMD GPUs", or an amount's noun: "GPUs"
};

// Something that the model does for a job, and that no measurement checks.
struct UncheckedEffect {
  std::string what;  // "offloading to host memory"
  double share = 0;  // of the job's time that rests on it
};

// What decides how far a job's results can be trusted.
struct Features {
  void word(std::string_view name, std::string_view word, double weight, Feature::Role role = Feature::Role::minor,
            std::string phrase = "");
  void flag(std::string_view name, bool holds, double weight, std::string phrase);          // major where it holds
  void amount(std::string_view name, double amount, double weight, std::string noun = "");  // major with a noun
  void unchecked(bool applies, std::string what, double share);

  std::string_view verb;                  // "trains"
  std::vector<std::string_view> figures;  // the measured errors that bear on it, the main one first
  std::vector<Feature> all;
  std::vector<UncheckedEffect> effects;
};

// What a job ran on, kept for when the cluster is gone. Of unlike GPUs, the first stands for all.
struct HeldHardware {
  std::string gpu, architecture, link, network, fabric;
  std::optional<std::string> maker;
  FlopRate flops;
  Bandwidth memory_bandwidth;
  int gpus = 0;
  int switches = 0;  // on the way from its first server to its last
  double clock = 1;
  bool mixed = false, partitioned = false, sliced = false, hashed = false, lossless = false, degraded = false;
};

// Of GPUs that work together.
HeldHardware held_hardware(const Cluster& cluster, std::span<const GpuId> gpus);

void add_model_features(Features& features, const Model& model);
void add_maker_feature(Features& features, const HeldHardware& hardware);
void add_gpu_features(Features& features, const HeldHardware& hardware, Precision precision);
// `share` is that of the job's time which goes to waiting for traffic.
void add_link_features(Features& features, const HeldHardware& hardware, double share);

}  // namespace clustersim
