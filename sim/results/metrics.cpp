#include "sim/results/metrics.h"

namespace clustersim {
namespace {

// What is said of a statistic, or of any other group, holds for its parts.
void with_parts(Figure* figure, const auto& change) {
  if (figure == nullptr) return;
  change(figure->metric);
  if (auto* parts = std::get_if<Figures>(&figure->value)) {
    for (Figure& part : *parts) change(part.metric);
  }
}

}  // namespace

Metrics::Entry Metrics::Entry::in(Unit unit) const {
  with_parts(figure_, [unit](Metric& metric) { metric.unit = unit; });
  return *this;
}

Metrics::Entry Metrics::Entry::better(Better way) const {
  with_parts(figure_, [way](Metric& metric) { metric.better = way; });
  return *this;
}

Metrics::Entry Metrics::Entry::compared(std::string_view label, std::string_view key, std::string_view evidence) const {
  if (figure_ == nullptr) return *this;
  figure_->metric.label = label;
  figure_->metric.compared_as = key;
  figure_->metric.evidence = evidence;
  return *this;
}

Metrics::Entry Metrics::Entry::headline(Headline headline) const {
  if (figure_ != nullptr) figure_->metric.headline = headline;
  return *this;
}

Metrics::Entry Metrics::Entry::sweep_rank(int rank) const {
  if (figure_ != nullptr) figure_->metric.sweep_rank = rank;
  return *this;
}

Metrics::Entry Metrics::Entry::if_false(std::string_view trouble) const {
  if (figure_ != nullptr) figure_->metric.if_false = trouble;
  return *this;
}

Metrics::Entry Metrics::Entry::part(std::string_view key) const {
  auto* parts = std::get_if<Figures>(&figure_->value);
  return Entry(parts == nullptr ? nullptr : find_figure(*parts, key));
}

Metrics::Entry Metrics::add(std::string_view key, const std::optional<Statistic>& statistic, Unit unit,
                            std::string_view help) {
  const auto [mean, p50, p90, p99, max] = statistic.value_or(Statistic{});
  const Figures parts{{"mean", mean}, {"p50", p50}, {"p90", p90}, {"p99", p99}, {"max", max}};
  return add(key, when(gives(statistic.has_value()), parts), help).in(unit);
}

Metrics::Entry Metrics::added(std::string_view key) { return Entry(find_figure(figures_, key)); }

Metrics::Entry Metrics::append(Figure added, std::string_view help) {
  added.metric.help = help;
  return Entry(&figures_.emplace_back(std::move(added)));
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
