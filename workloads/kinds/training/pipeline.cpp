#include "workloads/kinds/training/pipeline.h"

#include <algorithm>

namespace clustersim {
namespace {

// Where part `i` of `total` things in `parts` even parts begins. The larger parts come first.
std::int64_t part_start(std::int64_t total, std::int64_t parts, std::int64_t i) {
  return i * (total / parts) + std::min(i, total % parts);
}

std::vector<Pass> batched_passes(std::int64_t micro_batches) {
  constexpr std::int64_t most_batches = 14;
  const std::int64_t middle = std::max<std::int64_t>(micro_batches - 2, 0);
  const std::int64_t batches = std::min(middle, most_batches);
  std::vector<Pass> passes;
  std::int64_t next = 0;
  const auto run = [&](std::int64_t count) {
    for (const bool backward : {false, true}) passes.push_back({0, backward, next, count});
    next += count;
  };
  run(1);
  for (std::int64_t i = 0; i < batches; ++i) run(part_start(middle, batches, i + 1) - part_start(middle, batches, i));
  if (micro_batches > 1) run(1);
  return passes;
}

}  // namespace

std::vector<Pass> passes_of(const Pipeline& pipeline, int stage, bool batched) {
  const auto [p, v, m, schedule] = pipeline;
  if (batched && p == 1) return batched_passes(m);

  // Micro-batches go round the chunks in groups. A group smaller than the pipeline would leave stages idle, so those
  // left over join the others.
  const std::int64_t groups = std::max<std::int64_t>(m / p, 1);
  std::vector<Pass> forward;
  std::vector<Pass> backward;
  for (std::int64_t group = 0; group < groups; ++group) {
    for (int round = 0; round < v; ++round) {
      for (std::int64_t i = part_start(m, groups, group); i < part_start(m, groups, group + 1); ++i) {
        forward.push_back({round * p + stage, false, i});
        backward.push_back({(v - 1 - round) * p + stage, true, i});
      }
    }
  }
  const std::int64_t later_stages = p - 1 - stage;
  std::int64_t warm_up = v == 1 ? later_stages : 2 * later_stages + (v - 1) * part_start(m, groups, 1);
  if (schedule == PipelineSchedule::gpipe || warm_up > m * v) warm_up = m * v;

  std::vector<Pass> passes(forward.begin(), forward.begin() + warm_up);
  for (std::int64_t i = 0; i < m * v; ++i) {
    if (warm_up + i < m * v) passes.push_back(forward[warm_up + i]);
    passes.push_back(backward[i]);
  }
  return passes;
}

std::vector<int> spread_layers(int layers, int chunks) {
  std::vector<int> counts(chunks, layers / chunks);
  const int spare = layers % chunks;
  const int first = spare == chunks - 1 ? 0 : 1;
  for (int chunk = first; chunk < first + spare; ++chunk) ++counts[chunk];
  return counts;
}

}  // namespace clustersim
