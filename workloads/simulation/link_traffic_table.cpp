#include <algorithm>
#include <map>

#include "workloads/simulation/cluster_report.h"

namespace clustersim {
namespace {

struct BusyLink {
  Link link;
  std::int64_t row;  // in /links
  double load;
};

// The links of a trunk carry the same, so its first stands for them all. Ties go to the earlier row.
std::vector<BusyLink> busiest_links(const World& world, Time makespan, const LinkHistory& history) {
  const auto wanted = static_cast<std::size_t>(world.settings.trace.links);
  std::vector<std::vector<BusyLink>> by_tier(Cluster::tier_names().size());
  std::vector<bool> seen(world.cluster.capacities().size());
  std::int64_t rows = 0;
  world.cluster.each_link([&](const Link& link) {
    const BusyLink busy{link, rows++, load_of(world, link, makespan).mean};
    if (busy.load == 0 || seen[link.trunk] || !history.knows(link.trunk)) return;
    seen[link.trunk] = true;
    std::vector<BusyLink>& best = by_tier[link.tier];
    if (best.size() == wanted && busy.load <= best.back().load) return;
    best.insert(std::ranges::upper_bound(best, busy.load, std::greater(), &BusyLink::load), busy);
    if (best.size() > wanted) best.pop_back();
  });
  std::vector<BusyLink> all;
  for (const std::vector<BusyLink>& best : by_tier) all.insert(all.end(), best.begin(), best.end());
  std::ranges::sort(all, {}, [](const BusyLink& busy) { return busy.link.trunk; });
  return all;
}

}  // namespace

void trace_link_traffic(const World& world, Time makespan) {
  const Table table = world.trace.table(
      {"series/link_traffic",
       "One job's traffic on one of the busiest links in one time bin",
       {seconds_column("start_s", "The bin's start"), seconds_column("end_s", "Its end"),
        id_column("link", "The link's row in /links"), code_column("from", "device"), code_column("to", "device"),
        code_column("tier", "tier"),
        id_column("job", "The job, as in /jobs; -1 for all beyond the bin's largest eight"),
        number_column("bytes_per_s", "Its mean rate", "B/s"), number_column("load", "That rate over the nominal")}});
  LinkHistory* history = world.traffic.history();
  if (history == nullptr || world.traffic.bytes().empty() || makespan == Time()) return;
  const std::vector<BusyLink> links = busiest_links(world, makespan, *history);
  std::vector<LinkId> trunks(links.size());
  std::ranges::transform(links, trunks.begin(), [](const BusyLink& busy) { return busy.link.trunk; });
  const std::vector<LinkHistory::Bins> shares = history->shares(trunks, makespan);
  const Time width = history->bin_width(makespan);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Link& link = links[i].link;
    for (std::int64_t bin = 0; bin < std::ssize(shares[i]); ++bin) {
      const Time start = width * bin;
      const Time inside = std::min(width, makespan - start);
      for (const auto& [job, bytes] : shares[i][bin]) {
        const Bandwidth rate = bytes / inside.seconds() / world.cluster.trunk_widths()[link.trunk];
        table.add({time_cell(start), time_cell(start + inside), links[i].row, link.from, link.to, link.tier, job,
                   rate.value, rate / link.nominal});
      }
    }
  }
}

}  // namespace clustersim
