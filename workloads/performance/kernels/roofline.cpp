#include "workloads/performance/kernels/roofline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "sim/error.h"

namespace clustersim {
namespace {

[[noreturn]] void refuse_precision(const Gpu& gpu, Precision precision) {
  std::string usable;
  for (std::size_t i = 0; i < precision_names.size(); ++i) {
    if (gpu.flops.at(static_cast<Precision>(i)) <= FlopRate{}) continue;
    usable += fmt::format("{}{}", usable.empty() ? "" : ", ", precision_names[i]);
  }
  throw InputError(
      fmt::format("The {} GPU cannot compute in {}. Use one of: {}.", gpu.name, name_of(precision), usable));
}

// Busy tensor cores are limited by power. Power grows with the clock and with the square of the voltage, which must
// rise too, so the clock is taken to follow the square root of the power limit.
double sustained_share(const Gpu& gpu) {
  const Architecture& architecture = gpu.architecture;
  const Power reference = architecture.reference_power * (gpu.flops.bf16 / FlopRate{1e15});
  if (reference <= Power{} || gpu.power_limit <= Power{}) return gpu.clock * architecture.gemm_efficiency;
  return gpu.clock * std::min(1.0, architecture.gemm_efficiency * std::sqrt(gpu.power_limit / reference));
}

double narrowed(double efficiency, Precision precision) {
  const Bytes operand = width(compute_precision(precision));
  if (operand >= Bytes{2}) return 1;
  return operand >= Bytes{1} ? efficiency : efficiency * efficiency;
}

}  // namespace

FlopRate peak_rate(const Gpu& gpu, Precision precision) {
  const FlopRate rate = gpu.flops.at(precision);
  if (rate <= FlopRate{}) refuse_precision(gpu, precision);
  return rate;
}

FlopRate sustained_rate(const Gpu& gpu, Precision precision) {
  return peak_rate(gpu, precision) * sustained_share(gpu) *
         narrowed(gpu.architecture.narrow_gemm_efficiency, precision);
}

FlopRate attention_rate(const Gpu& gpu, Precision precision) {
  return peak_rate(gpu, precision) * sustained_share(gpu) * gpu.architecture.attention_efficiency *
         narrowed(gpu.architecture.narrow_attention_efficiency, precision);
}

// Libraries pick among many tile shapes to fill the last wave, so the loss is a mean and not a sawtooth.
double idle_tiles(const Gpu& gpu) {
  constexpr double usual_sms = 128;
  return gpu.architecture.wave_loss * (gpu.sms > 0 ? gpu.sms : usual_sms);
}

Seconds elementwise_time(const Gpu& gpu, Bytes traffic, double kernels) {
  return kernels * gpu.architecture.kernel_floor + memory_time(gpu, traffic);
}

Seconds roofline(const Architecture& architecture, Seconds arithmetic, Seconds memory) {
  const auto [shorter, longer] = std::minmax(arithmetic, memory);
  if (shorter <= Seconds{}) return longer;
  return longer + architecture.ridge * (shorter / longer) * shorter;
}

}  // namespace clustersim
