#include <algorithm>
#include <functional>

#include "analysis/results/mean_estimate.h"
#include "analysis/sweep/points.h"

namespace clustersim {

DataTable intervals_table(const DataTable& points, std::int64_t replications) {
  const std::string units = "as the result";
  DataTable table{"intervals", "One result of one point, over its replications"};
  table.columns = {
      {"point", "1", "The point, as in /points", std::vector<std::int64_t>{}},
      {"result", "1", "The result's column in /points", std::vector<std::string>{}},
      {"count", "1", "The replications that have this result", std::vector<std::int64_t>{}},
      {"mean", units, "Their mean", std::vector<double>{}},
      {"half_width", units, "Of the mean's 95% confidence interval", std::vector<double>{}},
      {"difference", units, "The mean difference from point 0, paired by replication", std::vector<double>{}},
      {"difference_half_width", units, "Of its 95% confidence interval", std::vector<double>{}}};
  std::vector<double> differences(replications);
  for (std::size_t first = 0; replications > 1 && first < points.rows(); first += replications) {
    for (const DataColumn& column : points.columns) {
      const auto* values = std::get_if<std::vector<double>>(&column.values);
      if (values == nullptr || !OutcomeColumns::is_result(column)) continue;
      const auto samples = std::span(*values).subspan(first, replications);
      const MeanEstimate own = estimate_mean(samples);
      if (own.count == 0) continue;
      std::ranges::transform(samples, *values, differences.begin(), std::minus());
      const MeanEstimate paired = estimate_mean(differences);
      const std::int64_t point = static_cast<std::int64_t>(first) / replications;
      table.add_row({point, column.name, own.count, own.mean, own.half_width, paired.mean, paired.half_width});
    }
  }
  return table;
}

}  // namespace clustersim
