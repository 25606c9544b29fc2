// The fabric that Slurm's switches or blocks stand for.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/import/findings.h"
#include "analysis/import/slurm_files.h"
#include "scenarios/text/input_file.h"
#include "topology/device.h"

namespace clustersim {
namespace {

constexpr std::size_t most_slurm_names = 1 << 20;

// Expands "gpu[01-04,7],rack[1-2]n[1-8]". Numbers are as wide as the first of their range.
class HostLists {
 public:
  std::vector<std::string> names_in(const std::vector<TreePtr>& lists) {
    std::vector<std::string> names;
    for (const TreePtr& list : lists) {
      list_ = list.get();
      for (std::string_view rest = list->text; !rest.empty();) {
        for (std::string& name : take_one(rest)) {
          if (!trimmed(name).empty()) names.emplace_back(trimmed(name));
        }
      }
    }
    return names;
  }

 private:
  // `part` is a view into the list that is being read.
  [[noreturn]] void refuse(std::string_view part, const std::string& problem) const {
    const Place& place = list_->place;
    const std::size_t start = place.file->text.find(list_->text, place.offset);  // after any quote
    throw LocatedError(
        {place.file, start == std::string::npos ? place.offset : start + (part.data() - list_->text.data())}, problem);
  }

  std::vector<std::string> take_one(std::string_view& rest) {
    std::vector<std::string> names(1);
    while (!rest.empty() && rest.front() != ',') {
      const std::size_t end = rest.front() == '[' ? rest.find(']') : rest.find_first_of("[],");
      if (end == 0 || (rest.front() == '[' && (end == std::string_view::npos || end == 1))) {
        refuse(rest, "this bracket has no range or no partner. A range reads gpu[01-16,20], without spaces");
      }
      if (rest.front() == '[') {
        names = with_numbers(names, rest.substr(1, end - 1));
        rest.remove_prefix(end + 1);
      } else {
        for (std::string& name : names) name += rest.substr(0, end);
        rest.remove_prefix(std::min(end, rest.size()));
      }
      if (!names.empty() && names.back().size() > 255) refuse(rest, "a name has at most 255 characters");
    }
    if (!rest.empty()) rest.remove_prefix(1);
    count_ += names.size();
    return names;
  }

  std::vector<std::string> with_numbers(const std::vector<std::string>& starts, std::string_view ranges) const {
    std::vector<std::string> names;
    for (const std::string& start : starts) {
      for (const std::string_view range : split(ranges, ",")) {
        const std::string_view low = range.substr(0, range.find('-'));
        const auto first = number_after("", low);
        const auto last = low == range ? first : number_after("-", range.substr(low.size()));
        if (!first || !last || *first > *last) refuse(range, "expected a number, or a rising range such as 01-16");
        if (count_ + names.size() + static_cast<std::size_t>(*last - *first) >= most_slurm_names) {
          refuse(range, fmt::format("a topology may list up to {} names", most_slurm_names));
        }
        for (std::int64_t i = *first; i <= *last; ++i) names.push_back(fmt::format("{}{:0{}}", start, i, low.size()));
      }
    }
    return names;
  }

  const Tree* list_ = nullptr;
  std::size_t count_ = 0;
};

std::vector<std::set<int>> parents_of(const std::vector<SlurmEntry>& entries, const std::vector<std::string>& names,
                                      HostLists& lists) {
  std::map<std::string, int, std::less<>> numbers;
  for (const SlurmEntry& entry : entries) {
    if (!numbers.emplace(entry.name->text, numbers.size()).second) {
      throw LocatedError(entry.name->place, in_quotes(entry.name->text) + " is defined twice");
    }
    if (entry.kind != entries.front().kind) {
      throw LocatedError(entry.name->place, "a topology has switches or blocks, not both");
    }
  }
  std::vector<std::set<int>> parents(entries.size());
  for (int number = 0; number < std::ssize(entries); ++number) {
    for (const std::string& child : lists.names_in(entries[number].switches)) {
      const auto found = numbers.find(child);
      if (found == numbers.end()) {
        throw LocatedError(entries[number].switches.front()->place,
                           fmt::format("no SwitchName defines {}.{}", in_quotes(child), suggest(child, names)));
      }
      parents[found->second].insert(number);
    }
  }
  return parents;
}

// From the leaves up, each switch gets uplinks for all that comes from below, divided among its parents. Returns a
// switch that is in or above a loop, if there is one.
std::optional<std::size_t> add_uplinks(FoundFabric& fabric, const std::vector<std::set<int>>& parents, double ratio) {
  std::vector<double> load(parents.size());
  std::vector<int> children(parents.size());
  for (const FoundFabric::Host& host : fabric.hosts) {
    for (const FoundFabric::Port& port : host.ports) ++load[port.leaf];
  }
  for (double& nics : load) nics /= ratio;
  for (const std::set<int>& above : parents) {
    for (const int parent : above) ++children[parent];
  }
  std::vector<int> ready;
  for (int i = 0; i < std::ssize(parents); ++i) {
    if (children[i] == 0) ready.push_back(i);
  }
  for (std::size_t next = 0; next < ready.size(); ++next) {
    const int child = ready[next];
    const auto cables =
        static_cast<int>(std::ceil(load[child] / std::max(1.0, static_cast<double>(parents[child].size())) - 1e-9));
    for (const int parent : parents[child]) {
      if (cables > 0) fabric.cables.push_back({child, parent, cables});
      load[parent] += cables;
      if (--children[parent] == 0) ready.push_back(parent);
    }
  }
  if (ready.size() == parents.size()) return std::nullopt;
  return std::ranges::max_element(children) - children.begin();
}

std::vector<FoundFabric::Host> slurm_hosts(const std::vector<SlurmEntry>& entries, HostLists& lists,
                                           std::string_view wanted, int nics) {
  std::vector<FoundFabric::Host> hosts;
  std::map<std::string, std::set<int>> leaves;
  for (int number = 0; number < std::ssize(entries); ++number) {
    const SlurmEntry& entry = entries[number];
    const bool is_block = entry.kind == SlurmEntry::Kind::block;
    for (const std::string& host : lists.names_in(entry.nodes)) {
      if (host.find(wanted) == std::string::npos) continue;
      if (leaves[host].empty()) hosts.push_back({.name = host, .block = is_block ? number : -1});
      leaves[host].insert(number);
      if (hosts.size() * static_cast<std::size_t>(nics) > most_slurm_names) {
        throw LocatedError(
            entry.name->place,
            fmt::format("a cluster may have up to {} NICs. Choose among the hosts with --hosts", most_slurm_names));
      }
      if (is_block && leaves[host].size() > 1) {
        throw LocatedError(entry.name->place, in_quotes(host) + " is in two blocks");
      }
    }
  }
  // A host that is listed under several leaves is cabled in rails: its NICs are divided among them.
  for (FoundFabric::Host& host : hosts) {
    const std::vector<int> own(leaves[host.name].begin(), leaves[host.name].end());
    for (int nic = 0; nic < nics; ++nic) host.ports.push_back({own[nic * std::ssize(own) / nics]});
  }
  return hosts;
}

// Aggregated blocks add no switch and no host. They only show whether a block is missing.
void drop_aggregated_blocks(std::vector<SlurmEntry>& entries) {
  const auto is_aggregated = [](const SlurmEntry& entry) { return entry.kind == SlurmEntry::Kind::aggregated_block; };
  std::set<std::string_view> blocks;
  for (const SlurmEntry& entry : entries) {
    if (!is_aggregated(entry)) blocks.insert(entry.name->text);
  }
  HostLists lists;
  for (const SlurmEntry& entry : entries) {
    if (!is_aggregated(entry)) continue;
    const std::vector<std::string> parts = lists.names_in({entry.name});
    const auto missing = std::ranges::find_if(parts, [&](const std::string& part) { return !blocks.contains(part); });
    if (parts.size() > 1 && missing != parts.end()) {
      throw LocatedError(entry.name->place,
                         fmt::format("no BlockName defines {}, so the file is cut short", in_quotes(*missing)));
    }
  }
  std::erase_if(entries, is_aggregated);
}

}  // namespace

bool is_slurm_topology(const InputFile& file) { return is_slurm_conf(file) || is_slurm_yaml(file); }

FoundFabric read_slurm_topology(const InputFile& file, const SlurmOptions& options) {
  SlurmTopology topology = is_slurm_conf(file) ? read_slurm_conf(file) : read_slurm_yaml(file, options.topology);
  std::vector<SlurmEntry>& entries = topology.entries;
  drop_aggregated_blocks(entries);
  FoundFabric fabric{.is_flat = topology.is_flat, .warnings = std::move(topology.warnings)};
  for (const SlurmEntry& entry : entries) fabric.switches.push_back(entry.name->text);
  HostLists lists;
  std::vector<std::set<int>> parents = parents_of(entries, fabric.switches, lists);
  fabric.hosts = slurm_hosts(entries, lists, options.hosts, options.nics);
  if (entries.size() > 1 && entries.front().kind == SlurmEntry::Kind::block) {
    for (std::set<int>& above : parents) above.insert(static_cast<int>(entries.size()));
    parents.emplace_back();
    fabric.switches.emplace_back("spine");
  }
  // An uplink is as fast as one port of a NIC.
  if (const auto loop = add_uplinks(fabric, parents, options.oversubscription / options.ports)) {
    throw LocatedError(entries[std::min(*loop, entries.size() - 1)].name->place,
                       "the switches under this one form a loop, so they are no tree");
  }
  return fabric;
}

}  // namespace clustersim
