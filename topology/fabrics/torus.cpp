#include <fmt/core.h>

#include "sim/error.h"
#include "topology/wiring.h"

namespace clustersim {
namespace {

// Close to a cube, with the longest side first.
std::vector<int> cube_holding(int count) {
  int x = 1;
  while (x * x * x < count) ++x;
  int y = 1;
  while (x * y * y < count) ++y;
  return {x, y, (count + x * y - 1) / (x * y)};
}

}  // namespace

// Leaves on a grid that wraps around, the last dimension varying fastest. A leaf's uplinks are split evenly among its
// neighbours. Points that no node needs get a switch all the same.
Wiring wire_torus(const Fabric& fabric, std::span<const NodePorts> nodes) {
  constexpr double most_points = 1 << 20;
  Wiring wiring;
  const Leaves leaves = fill_leaves_by_node(wiring, fabric, nodes);
  const int filled = static_cast<int>(leaves.switches.size());
  std::vector<int> sides = fabric.dimensions.empty() ? cube_holding(filled) : fabric.dimensions;
  std::erase(sides, 1);

  double volume = 1;
  for (const int side : sides) volume *= side;
  if (volume < filled || volume > most_points) {
    throw InputError(
        fmt::format("These dimensions give {:.0f} switches. The nodes need {}, and a torus may have up to {}.", volume,
                    filled, most_points),
        {"dimensions"});
  }
  const int points = static_cast<int>(volume);
  const int neighbours = 2 * static_cast<int>(sides.size());
  if (leaves.ports.up < neighbours) {
    throw InputError(
        fmt::format("A leaf's {} uplinks cannot reach its {} neighbours. Give it more uplinks, or the torus "
                    "fewer dimensions.",
                    leaves.ports.up, neighbours),
        {"dimensions"});
  }
  for (int point = filled; point < points; ++point) wiring.add_switch(DeviceKind::leaf);
  int stride = points;
  for (const int side : sides) {
    stride /= side;
    for (int point = 0; point < points; ++point) {
      const bool wraps = point / stride % side == side - 1;
      wiring.connect(point, wraps ? point - (side - 1) * stride : point + stride, leaves.ports.up_rate,
                     leaves.ports.up / neighbours);
    }
  }
  return wiring;
}

}  // namespace clustersim
