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

// A stage's turn at one of its chunks.
struct Pass {
  int chunk;
  bool backward;
  std::int64_t micro_batch;
  std::int64_t count = 1;  // of micro-batches from that one on, which a lone stage may run as one
};

// What a stage does in a step, in order (Narayanan et al., SC 2021, section 2.2). Without a pipeline, the micro-batches
// between the first and the last run in a few batches when `batched`.
std::vector<Pass> passes_of(const Pipeline& pipeline, int stage, bool batched);

// How many layers each chunk gets. Those that do not divide evenly avoid the first and last chunks, which have the
// embedding and the loss.
std::vector<int> spread_layers(int layers, int chunks);

}  // namespace clustersim
