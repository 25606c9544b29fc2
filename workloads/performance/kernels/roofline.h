#pragma once

#include "sim/units.h"
#include "topology/hardware.h"

// Kernel times are the GPU's alone: what the host takes to launch a kernel belongs to the software.
namespace clustersim {

// The precision that numbers stored as `stored` are multiplied in: 16 bits for int4, else their own.
constexpr Precision compute_precision(Precision stored) { return stored == Precision::int4 ? Precision::bf16 : stored; }

// The datasheet's dense rate; fp16 and int4 run at bf16's. Throws InputError, with no path, when the GPU lacks it.
FlopRate peak_rate(const Gpu& gpu, Precision precision);

// What a large GEMM achieves within the GPU's power limit, and large attention.
FlopRate sustained_rate(const Gpu& gpu, Precision precision);
FlopRate attention_rate(const Gpu& gpu, Precision precision);

// The tiles of 128 by 128 outputs that the SMs could have finished while they stood idle in a kernel's last wave.
double idle_tiles(const Gpu& gpu);

inline Seconds memory_time(const Gpu& gpu, Bytes traffic) {
  return traffic / (gpu.memory_bandwidth * gpu.architecture.memory_efficiency);
}
// Operators that only stream memory, such as norms, activations and optimizer steps. `traffic` is reads plus writes.
Seconds elementwise_time(const Gpu& gpu, Bytes traffic, double kernels = 1);

// The time of a kernel whose arithmetic and memory traffic would each take this long alone.
Seconds roofline(const Architecture& architecture, Seconds arithmetic, Seconds memory);

}  // namespace clustersim
