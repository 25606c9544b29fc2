#pragma once

#include <optional>
#include <string>

#include "sim/units.h"

namespace clustersim {

// What all links of one kind have in common. The defaults are the textbook's: the nominal rate, and no latency.
struct LinkTechnology {
  std::string name;
  double efficiency = 1;  // the share of the nominal rate that data gets
  Seconds latency;        // of each link crossed

  bool sharp = false;  // whether its switches can reduce: SHARP on a fabric, NVLS on NVLink

  // What a collective library spends on it, where that is not the library's usual figure.
  std::optional<Seconds> launch;      // on each operation of the GPUs that have this link
  std::optional<Seconds> bulk_setup;  // added to that by the LL128 and Simple protocols
  std::optional<Seconds> hop;         // on passing a small message on, beside the links' latency
  std::optional<Bandwidth> ll_rate;   // the most that a server sends over this fabric with the LL protocol
  Seconds handshake;                  // before each bulk message over this fabric

  // Of a fabric's technology only.
  bool rdma = true;              // without it, all data passes through host memory
  bool adaptive_routing = true;  // whether that is the default, rather than ECMP

  // Without RDMA, the host's cores copy every byte to and from TCP's sockets.
  std::optional<Bandwidth> cpu_rate;     // what one CPU sends, and receives, over all its connections
  std::optional<Bandwidth> thread_rate;  // what one thread receives
};

}  // namespace clustersim
