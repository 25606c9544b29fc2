#pragma once

#include <cstdint>
#include <vector>

namespace clustersim {

enum class PipelineSchedule : std::uint8_t { one_forward_one_backward, gpipe };

// The model is cut into `stages * interleave` chunks, and chunk c lives on stage c % stages.
struct Pipeline {
  int stages = 1;
  int interleave = 1;
  std::int64_t micro_batches = 1;
  PipelineSchedule schedule = PipelineSchedule::one_forward_one_backward;

  int chunks() const { return stages * interleave; }
};

// A forward or backward pass of a micro-batch through one chunk.
struct Pass {
  int chunk;
  bool backward;
  std::int64_t micro_batch;
  std::int64_t count = 1;  // consecutive micro-batches, merged when there is no pipeline
};

// What a stage does in a step, in order (Narayanan et al., SC 2021, section 2.2). Without a pipeline, `batched` merges
// the micro-batches between the first and the last into a few passes, to keep the step small.
std::vector<Pass> passes_of(const Pipeline& pipeline, int stage, bool batched);

// How many layers each chunk gets. Those that do not divide evenly avoid the first and last chunks, which have the
// embedding and the loss.
std::vector<int> spread_layers(int layers, int chunks);

}  // namespace clustersim
