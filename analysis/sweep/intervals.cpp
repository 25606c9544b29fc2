#include <algorithm>
#include <functional>

#include "analysis/results/mean_estimate.h"
#include "analysis/sweep/points.h"

namespace clustersim {

DataTable intervals_table(const DataTable& points, std::int64_t replications) {
  std::vector<std::int64_t> point;
  std::vector<std::string> result;
  std::vector<std::int64_t> count;
  std::vector<double> mean;
  std::vector<double> half_width;
  std::vector<double> difference;
  std::vector<double> difference_half_width;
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
      point.push_back(static_cast<std::int64_t>(first) / replications);
      result.push_back(column.name);
      count.push_back(own.count);
      mean.push_back(own.mean);
      half_width.push_back(own.half_width);
      difference.push_back(paired.mean);
      difference_half_width.push_back(paired.half_width);
    }
  }
  const std::string units = "as the result";
  return {"intervals",
          "One result of one point, over its replications",
          {{"point", "1", "The point, as in /points", std::move(point)},
           {"result", "1", "The result's column in /points", std::move(result)},
           {"count", "1", "The replications that have this result", std::move(count)},
           {"mean", units, "Their mean", std::move(mean)},
           {"half_width", units, "Of the mean's 95% confidence interval", std::move(half_width)},
           {"difference", units, "The mean difference from point 0, paired by replication", std::move(difference)},
           {"difference_half_width", units, "Of its 95% confidence interval", std::move(difference_half_width)}}};
}

}  // namespace clustersim
