#include "sim/results/metrics.h"

namespace clustersim {

Figures Metrics::parts_of(const Statistic& statistic) {
  const auto [mean, p50, p90, p99, max] = statistic;
  return {{"mean", mean}, {"p50", p50}, {"p90", p90}, {"p99", p99}, {"max", max}};
}

void attach_metrics(Figures& figures, const Figures& listing) {
  const bool named = listing.size() == 1 && listing.front().key == Metrics::any_name;
  for (Figure& own : figures) {
    const Figure* declared = named ? listing.data() : find_figure(listing, own.key);
    if (declared == nullptr) continue;
    own.metric = declared->metric;
    const auto* inner = std::get_if<Figures>(&declared->value);
    if (auto* parts = std::get_if<Figures>(&own.value); parts != nullptr && inner != nullptr)
      attach_metrics(*parts, *inner);
    const auto* declared_rows = std::get_if<std::vector<Figures>>(&declared->value);
    if (auto* rows = std::get_if<std::vector<Figures>>(&own.value); rows != nullptr && declared_rows != nullptr) {
      for (Figures& row : *rows) attach_metrics(row, declared_rows->front());
    }
  }
}

}  // namespace clustersim
