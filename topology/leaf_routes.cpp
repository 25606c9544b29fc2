#include "topology/leaf_routes.h"

namespace clustersim {

const LeafRoutes::Way& LeafRoutes::between(NicId from, NicId to) {
  constexpr std::size_t most_ways = 1 << 16;
  const Ends wanted = ends(from, to);
  if (last_ != nullptr && last_->first == wanted) return last_->second;
  auto known = ways_.find(wanted);
  if (known == ways_.end()) {
    std::vector<LinkWeight> trunks;
    Way way{cluster_.route_between_nics(from, to, 1, trunks)};
    if (!hashed_) way.trunks.assign(trunks.begin() + 1, trunks.end() - 1);  // less the NICs' cables
    if (ways_.size() == most_ways) ways_.clear();
    known = ways_.emplace(wanted, std::move(way)).first;
  }
  last_ = &*known;
  return known->second;
}

}  // namespace clustersim
