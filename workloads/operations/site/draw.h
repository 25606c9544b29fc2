#pragma once

#include "topology/hardware.h"

namespace clustersim {

// What a server takes from the wall. Between the two, the draw follows its GPUs'.
struct ServerDraw {
  Power idle, peak;  // both 0 when not known
};

ServerDraw server_draw(const Server& server);

Power gpu_idle_power(const Gpu& gpu);
Power gpu_peak_power(const Gpu& gpu);  // under its cap
// Its clock under its cap, as a share of that at its power limit.
double capped_clock(const Gpu& gpu);
// What it draws in memory-bound kernels, as a share of the power between idle and its peak. `arithmetic` is the share
// of their time for which its cores are busy.
double draw_while_streaming(const Gpu& gpu, double arithmetic);

// The cap that brings the server's peak down to `peak`.
Power cap_for_peak(const Server& server, Power peak);
// Lowers the GPU's cap to `cap`, or as near to it as a GPU can hold.
void lower_cap(Gpu& gpu, Power cap);
// Gives the GPU the speed that its cap allows.
void slow_to_cap(Gpu& gpu);

// Estimates for hardware that states no figure.
Power estimated_port_power(Bandwidth rate);  // of a NIC
bool has_baseboard(const Server& server);

}  // namespace clustersim
