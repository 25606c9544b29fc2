#include "topology/views/drawing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <set>
#include <tuple>

#include "topology/graph.h"

namespace clustersim {
namespace {

constexpr std::size_t most_boxes = 36;
constexpr std::size_t most_lines = 100;

struct Picture {
  struct Element {
    std::string name;
    std::string category;  // what several of them are called; elements of different categories are never folded
    DeviceKind kind;
    std::set<int> racks{}, rails{};  // that it is in, or serves
  };
  struct Wire {
    int upper, lower;
    Tier tier;
    Bandwidth rate;
  };

  std::vector<Element> elements;
  std::vector<Wire> wires;
};

struct FoldedPicture {
  struct Box {
    int first, last, count;  // elements
    std::set<int> racks{}, rails{};
  };

  std::vector<Box> boxes;
  std::map<std::tuple<int, int, Tier, double>, int> lines;  // wires by upper box, lower box, tier and rate

  FoldedPicture(const Picture& picture, const std::vector<int>& box_of) {
    for (int element = 0; element < std::ssize(box_of); ++element) {
      if (box_of[element] == std::ssize(boxes)) boxes.push_back({element, element, 0});
      Box& box = boxes[box_of[element]];
      box.last = element;
      ++box.count;
      box.racks.merge(std::set(picture.elements[element].racks));
      box.rails.merge(std::set(picture.elements[element].rails));
    }
    for (const Picture::Wire& wire : picture.wires) {
      int upper = box_of[wire.upper];
      int lower = box_of[wire.lower];
      if (picture.elements[wire.upper].kind == picture.elements[wire.lower].kind && upper > lower)
        std::swap(upper, lower);
      ++lines[{upper, lower, wire.tier, wire.rate.value}];
    }
  }

  bool readable() const { return boxes.size() <= most_boxes && lines.size() <= most_lines; }
};

// Numbers the elements by their category, and by their racks or rails if those are to be kept apart.
std::vector<int> alike_elements(const Picture& picture, bool by_rack, bool by_rail) {
  const std::set<int> any;
  std::map<std::tuple<std::string, std::set<int>, std::set<int>>, int> numbers;
  std::vector<int> classes;
  classes.reserve(picture.elements.size());
  for (const Picture::Element& one : picture.elements) {
    const std::tuple key{one.category, by_rack && one.rails.empty() ? one.racks : any, by_rail ? one.rails : any};
    classes.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  }
  return classes;
}

// Folds as little as makes the picture readable. In turn it tries: nothing; a rack's elements that are cabled alike,
// below the switches; the same everywhere but at the leaves; a box for each rack and rail; for each rail; elements that
// are cabled alike; and one box for each category.
FoldedPicture fold_picture(const Picture& picture) {
  const int count = static_cast<int>(picture.elements.size());
  std::vector<Graph::Edge> edges;
  edges.reserve(picture.wires.size());
  for (const Picture::Wire& wire : picture.wires) edges.push_back({wire.upper, wire.lower, wire.rate.value});
  const Graph graph(count, std::move(edges));

  using enum DeviceKind;
  const std::vector<int> by_rack = alike_elements(picture, true, true);
  for (const auto& [lowest, highest] : {std::pair{gpu, core}, {leaf, core}, {leaf, leaf}}) {
    std::vector<int> classes = by_rack;
    for (int i = 0; i < count; ++i) {
      if (picture.elements[i].kind >= lowest && picture.elements[i].kind <= highest) classes[i] = count + i;
    }
    FoldedPicture folded(picture, graph.refine(std::move(classes)));
    if (folded.readable()) return folded;
  }
  const std::vector<int> by_rail = alike_elements(picture, false, true);
  const std::vector<int> categories = alike_elements(picture, false, false);
  std::vector<std::vector<int>> foldings;
  if (by_rack != by_rail) foldings.push_back(by_rack);
  if (by_rail != categories) foldings.push_back(by_rail);
  foldings.push_back(graph.refine(categories));
  for (const std::vector<int>& classes : foldings) {
    if (FoldedPicture folded(picture, classes); folded.readable()) return folded;
  }
  return {picture, categories};
}

// Graphviz reads backslashes and HTML entities in a label.
std::string dot_string(std::string_view text) {
  std::string quoted(text);
  for (const auto& [plain, escaped] : {std::pair{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"&", "&amp;"}}) {
    boost::replace_all(quoted, plain, escaped);
  }
  std::ranges::replace_if(quoted, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return '"' + quoted + '"';
}

// "rail 3", or "rails 0 to 7".
std::string numbers_label(std::string_view word, const std::set<int>& numbers) {
  if (numbers.empty()) return "";
  const int first = *numbers.begin();
  const int last = *numbers.rbegin();
  if (first == last) return fmt::format("\n{} {}", word, first);
  if (last - first >= std::ssize(numbers)) return fmt::format("\n{} {}s", numbers.size(), word);
  return fmt::format("\n{}s {} to {}", word, first, last);
}

// A frame is drawn around each rack that has boxes of its own. A leaf is not in the racks that it serves.
bool in_one_rack(const Picture& picture, const FoldedPicture::Box& box) {
  return box.racks.size() == 1 && picture.elements[box.first].kind < DeviceKind::leaf;
}

std::string box_label(const Picture& picture, const FoldedPicture::Box& box) {
  const Picture::Element& first = picture.elements[box.first];
  const bool names_racks = first.kind == DeviceKind::gpu && !in_one_rack(picture, box);
  const std::string place = names_racks ? numbers_label("rack", box.racks) : numbers_label("rail", box.rails);
  if (box.count == 1) return first.name + place;
  const bool consecutive = box.last - box.first + 1 == box.count;
  return fmt::format("{} × {}\n{}{}{}{}", box.count, first.category, first.name,
                     consecutive     ? " to "
                     : box.count > 2 ? ", ..., "
                                     : ", ",
                     picture.elements[box.last].name, place);
}

std::string boxes_text(const Picture& picture, const FoldedPicture& folded, int number) {
  constexpr std::array fills{"#cfe8c4", "#b5dbd4", "#eeeeee", "#fbe3b9", "#fdf3dc", "#e3d7f0",
                             "#d3e3f6", "#b3cdee", "#95b7e4", "#f3d1d1", "#f3d1d1", "#f3d1d1"};
  std::string text;
  std::map<int, std::string> racks;
  for (int i = 0; i < std::ssize(folded.boxes); ++i) {
    const FoldedPicture::Box& box = folded.boxes[i];
    text += fmt::format("    n{}_{} [label={}, fillcolor=\"{}\"{}];\n", number, i, dot_string(box_label(picture, box)),
                        fills[static_cast<std::size_t>(picture.elements[box.first].kind)],
                        box.count > 1 ? ", shape=box3d" : "");
    if (in_one_rack(picture, box)) racks[*box.racks.begin()] += fmt::format(" n{}_{};", number, i);
  }
  for (const auto& [rack, boxes] : racks) {
    text += fmt::format(
        "    subgraph cluster_rack{0} {{ label=\"rack {0}\"; labelloc=b; fontsize=11; style=dashed;{1} }}\n", rack,
        boxes);
  }
  return text;
}

std::string line_label(Tier tier, Bandwidth rate, int wires) {
  const std::string each = tier >= Tier::nic && tier <= Tier::core
                               ? fmt::format("{:g} Gb/s", rate.value * 8 / 1e9)
                               : fmt::format("{} {}", Cluster::tier_names()[static_cast<int>(tier)], human(rate));
  const std::string all = wires > 1 ? fmt::format("{} × {}", wires, each) : each;
  return tier == Tier::uplink || tier == Tier::core ? all + ", " + Cluster::tier_names()[static_cast<int>(tier)] : all;
}

// Lines that read the same share a colour, and one entry in the key: Graphviz loses the labels of lines when it packs.
std::string subgraph(const Picture& picture, int number, std::string_view title) {
  constexpr std::array colors{"#0072b2", "#009e73", "#d55e00", "#8e44ad", "#b8860b", "#555555", "#cc79a7", "#56b4e9"};
  const FoldedPicture folded = fold_picture(picture);
  std::string text = boxes_text(picture, folded, number);
  std::vector<std::pair<Tier, std::string>> entries;
  std::string key;
  for (const auto& [line, wires] : folded.lines) {
    const auto& [upper, lower, tier, rate] = line;
    const std::pair entry{tier, line_label(tier, Bandwidth{rate}, wires)};
    const auto index = static_cast<std::size_t>(std::ranges::find(entries, entry) - entries.begin());
    const char* const color = colors[index % colors.size()];
    if (index == entries.size()) {
      entries.push_back(entry);
      key += fmt::format(R"(<tr><td align="left"><font color="{}">━━ {}</font></td></tr>)", color, entry.second);
    }
    const DeviceKind kind = picture.elements[folded.boxes[upper].first].kind;
    const bool same_rank = kind < DeviceKind::leaf && kind != DeviceKind::pcie_switch &&
                           kind == picture.elements[folded.boxes[lower].first].kind;
    const bool color_reused = index >= colors.size();
    text += fmt::format("    n{0}_{1} -- n{0}_{2} [color=\"{3}\", fontcolor=\"{3}\"{4}{5}];\n", number, upper, lower,
                        color, color_reused ? ", xlabel=" + dot_string(" " + entry.second) : "",
                        same_rank ? ", constraint=false" : "");
  }
  if (!key.empty()) {
    text += fmt::format("    key{} [shape=plain, style=\"\", label=<<table border=\"0\">{}</table>>];\n", number, key);
  }
  return fmt::format("  subgraph cluster_{} {{\n    label={};\n{}  }}\n", number, dot_string(title), text);
}

// Switches are drawn above what they join, but NVSwitches and storage below.
int height_of(DeviceKind kind) {
  constexpr std::array heights{1, 0, 2, 3, 4, 1, 5, 6, 7, 1, 0, -1};
  return heights[static_cast<std::size_t>(kind)];
}

// `element_of` gives each device's element, or -1.
void add_wires(Picture& picture, const Cluster& cluster, const std::vector<int>& element_of) {
  cluster.each_link([&](const Link& link) {
    int upper = element_of[link.from];
    int lower = element_of[link.to];
    if (link.from < link.to || upper < 0 || lower < 0 || upper == lower) return;
    if (height_of(picture.elements[upper].kind) < height_of(picture.elements[lower].kind)) std::swap(upper, lower);
    picture.wires.push_back({upper, lower, static_cast<Tier>(link.tier), link.nominal});
  });
}

// Tells each switch which racks and rails it serves. Rails are shown if a leaf takes only some NICs of several nodes.
void add_places(Picture& picture, const Cluster& cluster, const std::vector<int>& element_of) {
  for (const Picture::Wire& wire : picture.wires) {
    Picture::Element& upper = picture.elements[wire.upper];
    Picture::Element& lower = picture.elements[wire.lower];
    if (wire.tier == Tier::nic) upper.racks.insert(*lower.racks.begin());
    if (wire.tier == Tier::nvlink) lower.racks.insert(*upper.racks.begin());
  }
  std::map<int, std::set<int>> rails_on, nodes_on;
  std::set<int> all_rails;
  for (NodeId node = 0; node < std::ssize(cluster.nodes()); ++node) {
    for (const NicId nic : cluster.working_nics(node)) {
      rails_on[cluster.leaf_of(nic)].insert(cluster.rail_of(nic));
      nodes_on[cluster.leaf_of(nic)].insert(node);
      all_rails.insert(cluster.rail_of(nic));
    }
  }
  if (rails_on.empty() || nodes_on.begin()->second.size() < 2 || rails_on.begin()->second == all_rails) return;
  for (const auto& [leaf, rails] : rails_on) picture.elements[element_of[leaf]].rails = rails;
}

std::string fabric_subgraph(const Cluster& cluster, std::span<const int> rack_of_node) {
  Picture picture;
  for (const Node& node : cluster.nodes()) {
    picture.elements.push_back({fmt::format("node{}", picture.elements.size()),
                                cluster.spec().nodes[node.group].name + " node",
                                DeviceKind::gpu,
                                {rack_of_node[picture.elements.size()]}});
  }
  std::vector<int> element_of(cluster.device_count());
  for (int device = 0; device < cluster.device_count(); ++device) element_of[device] = cluster.node_of_device(device);
  std::vector<bool> spans_nodes(element_of.size());
  cluster.each_link([&](const Link& link) {
    const NodeId node = element_of[link.from];
    if (node < 0 || element_of[link.to] >= 0) return;
    spans_nodes[link.to] = cluster.group_of(node).value.domain_spans_servers();
  });
  for (int device = 0; device < cluster.device_count(); ++device) {
    const DeviceKind kind = cluster.device_kind(device);
    if (element_of[device] >= 0 || (kind == DeviceKind::nvswitch && !spans_nodes[device])) continue;
    element_of[device] = static_cast<int>(picture.elements.size());
    picture.elements.push_back({cluster.device_name(device), std::string(name_of(kind)), kind});
  }
  add_wires(picture, cluster, element_of);
  add_places(picture, cluster, element_of);
  const Fabric& fabric = cluster.spec().fabric;
  const std::string network =
      cluster.has_fabric() ? fabric.technology.name + " " + fabric.kind.name : "one NVLink domain";
  return subgraph(
      picture, 0,
      fmt::format("{} GPUs in {} nodes: {}", cluster.physical_gpu_count(), cluster.nodes().size(), network));
}

std::string server_subgraph(const Cluster& cluster, NodeId node) {
  Picture picture;
  std::vector<int> element_of(cluster.device_count(), -1);
  const auto add = [&](int device) {
    const std::string name = cluster.device_name(device);
    const DeviceKind kind = cluster.device_kind(device);
    element_of[device] = static_cast<int>(picture.elements.size());
    picture.elements.push_back({name.substr(name.find('/') + 1), std::string(name_of(kind)), kind});
  };
  for (int device = 0; device < cluster.device_count(); ++device) {
    if (cluster.node_of_device(device) == node) add(device);
  }
  const auto links = cluster.links();
  const auto nvlink = std::ranges::find_if(links, [&](const Link& link) {
    return element_of[link.from] >= 0 && cluster.device_kind(link.to) == DeviceKind::nvswitch;
  });
  if (nvlink != links.end()) add(nvlink->to);
  add_wires(picture, cluster, element_of);
  const int group = cluster.nodes()[node].group;
  const Server& server = cluster.server(node);
  return subgraph(picture, group + 1,
                  fmt::format("Inside node{} of {}: {} × {}", node, cluster.spec().nodes[group].name, server.gpus,
                              server.gpu.name));
}

}  // namespace

std::string drawing(const Cluster& cluster, std::span<const int> rack_of_node) {
  std::string text =
      "graph topology {\n"
      "  graph [fontname=Helvetica, color=\"#bbbbbb\", nodesep=0.15, ranksep=0.6, pack=16, packmode=array_u1];\n"
      "  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, width=0.4, height=0.3];\n"
      "  edge [fontname=Helvetica, fontsize=11];\n";
  if (cluster.nodes().size() > 1) text += fabric_subgraph(cluster, rack_of_node);
  NodeId first = 0;
  for (const auto& group : cluster.spec().nodes) {
    text += server_subgraph(cluster, first);
    first += group.value.count;
  }
  return text + "}\n";
}

}  // namespace clustersim
