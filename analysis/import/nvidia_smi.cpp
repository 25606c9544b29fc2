// The matrix that `nvidia-smi topo -m` prints, anywhere in a text.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/import/compute_nics.h"
#include "scenarios/text/input_file.h"
#include "topology/device.h"
#include "topology/graph.h"

namespace clustersim {
namespace {

constexpr std::size_t most_matrix_columns = 256;
constexpr std::string_view cell_separators = " \t|";  // also those of Markdown

struct SmiMatrix {
  std::vector<std::string> devices;                // GPUs, then NICs
  std::vector<std::vector<std::string>> rows;      // of the GPUs: a cell for each device, then the affinities
  std::vector<std::vector<std::string>> nic_rows;  // as many as were copied
  std::map<std::string, std::string> legend;       // from "NIC0: mlx5_0"
};

// Text that was pasted from a terminal keeps the remains of the heading's underlining.
std::string plain_cell(std::string_view cell) {
  if (const std::size_t start = cell.find("[4m"); start != std::string_view::npos) cell.remove_prefix(start + 3);
  return lower_case(cell);
}

bool is_path_cell(const std::string& cell) {
  const std::set<std::string_view> paths{"x", "pix", "pxb", "phb", "node", "sys", "soc"};
  return paths.contains(cell) || number_after("nv", cell).value_or(1000) < 1000;
}

// The cells of a line from the one that reads `first`.
std::vector<std::string> cells_from(std::string_view line, std::string_view first) {
  std::vector<std::string> cells;
  for (const std::string_view token : split(line, cell_separators)) {
    std::string cell = plain_cell(token);
    if (!cells.empty() || cell == first) cells.push_back(std::move(cell));
  }
  return cells;
}

bool is_matrix_heading(std::string_view line) {
  const std::vector<std::string> cells = cells_from(line, "gpu0");
  return cells.size() > 1 &&
         (cells[1] == "gpu1" || cells[1] == "cpu" || cells[1] == "nic0" || cells[1].starts_with("mlx"));
}

SmiMatrix matrix_in(const InputFile& file) {
  const std::vector<std::string_view> lines = split(file.text, "\n");
  const auto heading = std::ranges::find_if(lines, is_matrix_heading);
  SmiMatrix matrix{cells_from(*heading, "gpu0")};
  matrix.devices.erase(std::ranges::find(matrix.devices, "cpu"), matrix.devices.end());
  const auto width = std::ssize(matrix.devices);
  if (matrix.devices.size() > most_matrix_columns) {
    refuse_at(file, *heading, fmt::format("a matrix may have up to {} devices", most_matrix_columns));
  }
  auto line = heading;
  for (const std::string& device : matrix.devices) {
    if (!number_after("gpu", device)) break;
    std::vector<std::string> row;
    while (row.empty() && ++line != lines.end()) row = cells_from(*line, device);
    const std::size_t gpu = matrix.rows.size();
    if (row.empty()) refuse_at(file, *heading, fmt::format("the matrix has no row for GPU{}. Copy all of it", gpu));
    row.erase(row.begin());
    if (std::ranges::find_if_not(row, is_path_cell) - row.begin() != width || row[gpu] != "x") {
      refuse_at(file, *line,
                fmt::format("this row should have {} cells, each NV#, PIX, PXB, PHB, NODE or SYS, and X for GPU{} "
                            "itself. Save the output of 'nvidia-smi topo -m' without wrapping its lines",
                            width, gpu));
    }
    matrix.rows.push_back(std::move(row));
  }
  for (auto below = line; below != lines.end() && (below == line || !is_matrix_heading(*below)); ++below) {
    const std::vector<std::string_view> words = split(trimmed(*below), cell_separators);
    if (words.size() == 2 && words[0].starts_with("NIC") && words[0].ends_with(':'))
      matrix.legend.emplace(lower_case(words[0].substr(0, words[0].size() - 1)), words[1]);
  }
  for (std::size_t nic = matrix.rows.size(); nic < matrix.devices.size(); ++nic) {
    std::vector<std::string> row;
    while (row.empty() && line != lines.end() && ++line != lines.end()) row = cells_from(*line, matrix.devices[nic]);
    if (std::ssize(row) <= width) break;
    matrix.nic_rows.emplace_back(row.begin() + 1, row.end());
  }
  return matrix;
}

// Numbers from 0 the groups of GPUs that are connected by these types of path, directly or through a NIC. Returns each
// device's group, which is -1 for a NIC in none.
std::vector<int> groups_by(const SmiMatrix& matrix, const std::set<std::string_view>& paths) {
  std::vector<Graph::Edge> edges;
  for (int gpu = 0; gpu < std::ssize(matrix.rows); ++gpu) {
    for (int device = gpu + 1; device < std::ssize(matrix.devices); ++device) {
      if (paths.contains(matrix.rows[gpu][device])) edges.push_back({gpu, device});
    }
  }
  std::vector<int> groups = Graph(static_cast<int>(matrix.devices.size()), std::move(edges)).components();
  std::map<int, int> numbers;
  for (std::size_t gpu = 0; gpu < matrix.rows.size(); ++gpu) numbers.emplace(groups[gpu], numbers.size());
  for (int& group : groups) group = numbers.contains(group) ? numbers.at(group) : -1;
  return groups;
}

int count_groups(const std::vector<int>& groups) { return std::ranges::max(groups) + 1; }

void find_pcie_tree(const SmiMatrix& matrix, FoundServer& server) {
  std::set<std::string> paths;
  std::set<std::string> between_gpus;
  std::map<std::string, int> affinities;  // how many GPUs have each
  for (const std::vector<std::string>& row : matrix.rows) {
    between_gpus.insert(row.begin(), row.begin() + server.gpus);
    if (row.size() > matrix.devices.size()) ++affinities[row[matrix.devices.size()]];
    for (std::size_t device = 0; device < matrix.devices.size(); ++device) {
      if (row[device] != "x" && !row[device].starts_with("nv")) paths.insert(row[device]);
    }
  }
  const bool across_sockets = between_gpus.contains("sys") || between_gpus.contains("soc");
  server.numa_nodes = std::max(static_cast<int>(affinities.size()), across_sockets ? 2 : 0);
  std::vector<int> numa_gpus(affinities.size());
  std::ranges::transform(affinities, numa_gpus.begin(), [](const auto& affinity) { return affinity.second; });
  server.warn_if_uneven(numa_gpus, "NUMA nodes");
  if (paths.contains("pix") || paths.contains("pxb")) {
    server.switches = count_groups(groups_by(matrix, {"pix", "pxb"}));
    if (between_gpus.contains("pix") && between_gpus.contains("pxb")) {
      server.upper_switches = *server.switches;
      server.switches = count_groups(groups_by(matrix, {"pix"}));
    }
  } else if (!paths.empty()) {
    server.switches = 0;
  }
}

std::string nic_name(const SmiMatrix& matrix, std::size_t device) {
  const std::string& name = matrix.devices[device];
  if (matrix.legend.contains(name)) return matrix.legend.at(name);
  return number_after("nic", name) ? "NIC" + name.substr(3) : name;
}

// Such as rocep4s0f0 and rocep4s0f1.
bool are_functions_of_one_card(std::string_view a, std::string_view b) {
  const std::size_t at = a.rfind('f');
  return at != std::string_view::npos && at > 0 && is_digit(a[at - 1]) && b.starts_with(a.substr(0, at + 1));
}

// The ports of one card are PIX to each other. So are cards on a GPU's own switch, but those are PIX to the GPU too.
void warn_of_shared_slots(const SmiMatrix& matrix, FoundServer& server) {
  const std::size_t gpus = matrix.rows.size();
  const auto is_kept = [&](const std::string& name) { return std::ranges::count(server.nics_left_out, name) == 0; };
  for (std::size_t nic = gpus; nic < matrix.devices.size(); ++nic) {
    const bool row_tells = nic - gpus < matrix.nic_rows.size() &&
                           std::ranges::none_of(matrix.rows, [&](const auto& row) { return row[nic] == "pix"; });
    for (std::size_t other = nic + 1; other < matrix.devices.size(); ++other) {
      const std::vector names{nic_name(matrix, nic), nic_name(matrix, other)};
      const bool named = are_functions_of_one_card(names[0], names[1]);
      if (!named && (!row_tells || matrix.nic_rows[nic - gpus][other] != "pix")) continue;
      if (!std::ranges::all_of(names, is_kept)) continue;
      server.warnings.push_back(
          fmt::format("Some NICs, such as {}, {} ports of one card that share its slot. Each is simulated with a "
                      "slot of its own, so give --nic-rate no more than its share, or import NCCL's XML.",
                      some_names(names), named ? "are" : "may be"));
      return;
    }
  }
}

void find_smi_nics(const SmiMatrix& matrix, FoundServer& server) {
  const std::vector<int> switches = groups_by(matrix, {"pix", "pxb"});
  std::vector<int> switch_gpus(server.switches > 0 ? count_groups(switches) : 0);
  for (int gpu = 0; gpu < server.gpus && !switch_gpus.empty(); ++gpu) ++switch_gpus[switches[gpu]];
  std::vector<FoundNic> nics;
  for (std::size_t nic = matrix.rows.size(); nic < matrix.devices.size(); ++nic) {
    const auto near =
        std::ranges::find_if(matrix.rows, [&](const auto& row) { return row[nic] != "sys" && row[nic] != "soc"; });
    const auto gpu = static_cast<int>(near - matrix.rows.begin());
    nics.push_back({.name = nic_name(matrix, nic),
                    .technology = technology_of_device(nic_name(matrix, nic)),
                    .pcie_switch = switches[nic],
                    .socket = gpu < server.gpus ? gpu * server.numa_nodes / server.gpus : -1});
  }
  set_compute_nics(server, nics, switch_gpus);
  warn_of_shared_slots(matrix, server);
}

}  // namespace

bool is_nvidia_smi_matrix(const InputFile& file) {
  return std::ranges::any_of(split(file.text, "\n"), is_matrix_heading);
}

FoundServer read_nvidia_smi_matrix(const InputFile& file) {
  const SmiMatrix matrix = matrix_in(file);
  FoundServer server{.gpus = static_cast<int>(matrix.rows.size())};
  std::vector<std::vector<int>> links;
  for (const std::vector<std::string>& row : matrix.rows) {
    links.emplace_back();
    for (int gpu = 0; gpu < server.gpus; ++gpu) links.back().push_back(number_after("nv", row[gpu]).value_or(0));
  }
  server.set_interconnect(links);
  find_pcie_tree(matrix, server);
  find_smi_nics(matrix, server);
  if (server.nvlinks == 0) {
    server.gpu = "l40s";
  } else if (server.interconnect == "nvlink-pairs" && server.nvlinks <= 12) {
    server.gpu = server.nvlinks <= 4 ? "rtx-a6000" : "a100-pcie-80gb";
  } else if ((server.interconnect == "nvlink-pairs" || server.interconnect == "nvlink-quads") && server.nvlinks > 12) {
    server.gpu = "h200-nvl";
  } else {
    server.gpu = server.nvlinks > 12 ? "h100-sxm" : "a100-sxm-80gb";
  }
  return server;
}

}  // namespace clustersim
