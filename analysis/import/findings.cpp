#include "analysis/import/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "scenarios/text/input_file.h"
#include "topology/graph.h"

namespace clustersim {
namespace {

// `pairs` are the GPUs that have NVLinks to each other, and `alike` is whether all have equally many.
void set_bridges(FoundServer& server, const std::vector<Graph::Edge>& pairs, bool alike) {
  std::map<int, int> sizes;
  int largest = 0;
  for (const int island : Graph(server.gpus, pairs).components()) largest = std::max(largest, ++sizes[island]);
  const int size = largest > 2 ? 4 : 2;
  const std::string name = largest > 2 ? "quads" : "pairs";
  server.interconnect = "nvlink-" + name;
  if (!alike || largest != size || std::ssize(pairs) != server.gpus / size * size * (size - 1) / 2) {
    server.warnings.push_back(
        fmt::format("NVLink joins the GPUs in islands that are not all {0}. They are simulated as {0}.", name));
  } else if (std::ranges::any_of(pairs, [&](const Graph::Edge& pair) { return pair.a / size != pair.b / size; })) {
    server.warnings.push_back(fmt::format("The GPUs are renumbered, so that NVLink joins {}, and so on.",
                                          size == 2 ? "0 and 1, 2 and 3" : "0 to 3, 4 to 7"));
  }
}

}  // namespace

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
    set_bridges(*this, pairs, alike);
    return;
  }
  // Through NVSwitches every pair shows all of a GPU's links, which would add up to more than any GPU has.
  constexpr int most_nvlinks = 18;
  const bool even = alike && std::ssize(pairs) == gpus * (gpus - 1) / 2;
  interconnect = even && nvlinks > most_nvlinks ? "nvswitch" : "nvlink-mesh";
  if (interconnect == "nvswitch") nvlinks = widest;
  if (!even) warnings.emplace_back("The NVLink mesh is uneven. It is simulated as an even one with as many links.");
}

void FoundServer::warn_if_uneven(const std::vector<int>& counts, std::string_view places) {
  if (counts.empty() || std::ranges::max(counts) - std::ranges::min(counts) <= 1) return;
  warnings.push_back(
      fmt::format("The GPUs are spread unevenly over the {}. They are simulated as evenly spread.", places));
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(starts, [&](std::string_view start) { return lower.starts_with(start); });
}

// The name is the driver's, or one that rdma-core has made of the link's type and the slot, such as rocep4s0f0.
std::string technology_of_device(std::string_view name) {
  if (starts_with_any(name, {"roce", "bnxt_re", "irdma", "ionic", "mlx5_bond"})) return "roce";
  if (starts_with_any(name, {"rdmap", "efa"})) return "efa";
  if (starts_with_any(name, {"hfi", "opa"})) return "omni-path";
  return starts_with_any(name, {"ib"}) ? "infiniband" : "";
}

// 100 Gb/s fills 16 lanes of PCIe 3, and each generation doubles that.
Bandwidth nic_slot_rate(int generation, int lanes) {
  return Bandwidth{std::ldexp(12.5e9, generation - 3) * lanes / 16};
}

InputFile with_plain_spaces(InputFile file) {
  replace_all(file.text, "\u00a0", " ");
  return file;
}

std::string plain_name(std::string name) {
  const auto is_odd = [](char c) {
    return is_control(c) || std::string_view(" /[]\"\\").find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(name, is_odd, '-');
  for (const char* line_end : {"\u0085", "\u2028", "\u2029"}) replace_all(name, line_end, "-");
  return name;
}

std::string some_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 6;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + in_quotes(plain_name(names[i]));
  }
  return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

void refuse_at(const InputFile& file, std::string_view token, const std::string& problem) {
  throw LocatedError(file, static_cast<std::size_t>(token.data() - file.text.data()), problem);
}

}  // namespace clustersim
