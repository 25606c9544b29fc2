#pragma once

#include <cstdint>
#include <vector>

#include "sim/registry.h"

namespace clustersim {

// A backward pass may be split in two. Only the input's gradient is urgent, since the stage before waits for it.
enum class PassPhase : std::uint8_t { forward, backward, input_gradient, weight_gradient };

// One phase of a micro-batch in one chunk.
struct Pass {
  int chunk;
  PassPhase phase;
  std::int64_t micro_batch;
  std::int64_t count = 1;  // consecutive micro-batches, merged when there is no pipeline
  bool reversed = false;   // the micro-batch entered the pipeline at the last stage
  bool paired = false;     // runs together with the next pass: both wait for both inputs, and send when both are done
  bool first = false;      // of its chunk's passes on this stage
  bool last = false;
};

struct Pipeline;

struct PipelineSchedule {
  std::vector<Pass> (*order)(const Pipeline& pipeline, int stage) = nullptr;
  bool splits_backward = false;
  bool mirrored = false;  // stages s and p - 1 - s hold the same two chunks, and micro-batches enter at both ends

  bool operator==(const PipelineSchedule&) const = default;
};

// The first is the default.
const Registry<PipelineSchedule>& pipeline_schedules();

// The model is cut into `stages * interleave` chunks, and chunk c lives on stage c % stages.
struct Pipeline {
  int stages = 1;
  int interleave = 1;
  std::int64_t micro_batches = 1;
  Named<PipelineSchedule> schedule = pipeline_schedules().front();

  int chunks() const { return stages * interleave; }
  int copies() const { return schedule.value.mirrored ? 2 : 1; }  // of each chunk, which share its micro-batches
  std::vector<int> chunks_on(int stage) const;
};

// What a stage does in a step, in order. Without a pipeline, `batched` merges the micro-batches between the first and
// the last into a few passes, to keep the step small.
std::vector<Pass> passes_of(const Pipeline& pipeline, int stage, bool batched);

// How many layers each chunk gets, when the output layer takes as long as `output` of them. Those that do not divide
// evenly avoid the first and last chunks.
std::vector<int> spread_layers(int layers, int stages, int interleave, double output);

}  // namespace clustersim
