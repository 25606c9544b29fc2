#include "analysis/import/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "topology/graph.h"

namespace clustersim {

void FoundServer::set_interconnect(const std::vector<std::vector<int>>& links) {
  std::vector<Graph::Edge> pairs;
  for (int a = 0; a < gpus; ++a) {
    nvlinks = std::max(nvlinks, std::reduce(links[a].begin(), links[a].end()));
    for (int b = 0; b < a; ++b) {
      if (links[a][b] > 0) pairs.push_back({a, b, static_cast<double>(links[a][b])});
    }
  }
  if (pairs.empty()) {
    interconnect = "pcie";
    return;
  }
  const auto widest = static_cast<int>(std::ranges::max(pairs, {}, &Graph::Edge::capacity).capacity);
  const bool alike = std::ranges::min(pairs, {}, &Graph::Edge::capacity).capacity == widest;
  const std::vector<int> islands = Graph(gpus, pairs).components();
  if (gpus == 2 || std::ranges::count(islands, islands.front()) < gpus) {
    interconnect = "nvlink-pairs";
    if (!alike || nvlinks > widest || std::ssize(pairs) != gpus / 2) {
      warnings.emplace_back("NVLink joins the GPUs in islands that are not all pairs. They are simulated as pairs.");
    } else if (std::ranges::any_of(pairs, [](const Graph::Edge& pair) { return pair.a != (pair.b ^ 1); })) {
      warnings.emplace_back("The GPUs are renumbered, so that NVLink joins 0 and 1, 2 and 3, and so on.");
    }
    return;
  }
  // Through NVSwitches every pair shows all of a GPU's links, which would add up to more than any GPU has.
  constexpr int most_nvlinks = 18;
  const bool even = alike && std::ssize(pairs) == gpus * (gpus - 1) / 2;
  interconnect = even && nvlinks > most_nvlinks ? "nvswitch" : "nvlink-mesh";
  if (interconnect == "nvswitch") nvlinks = widest;
  if (!even) warnings.emplace_back("The NVLink mesh is uneven. It is simulated as an even one with as many links.");
}

void FoundServer::set_nics(int beside_gpus, int others) {
  nics = beside_gpus > 0 ? beside_gpus : others;
  if (beside_gpus == 0 || others == 0) return;
  warnings.push_back(
      fmt::format("Of {} NICs, only the {} that share a PCIe switch with a GPU are taken for the compute "
                  "fabric. --nics sets the number.",
                  beside_gpus + others, beside_gpus));
}

void refuse_at(const InputFile& file, std::string_view token, const std::string& problem) {
  throw LocatedError(file, static_cast<std::size_t>(token.data() - file.text.data()), problem);
}

}  // namespace clustersim
