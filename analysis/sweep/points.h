#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/results/data_table.h"
#include "analysis/sweep/plan.h"
#include "scenarios/keys/job_kinds.h"

// The tables of a sweep, which docs/sweep-file.md specifies.
namespace clustersim {

// The columns of /points that say what was run: point, replication, seed, label, and one for each swept path.
std::vector<DataColumn> design_columns(const Sweep& sweep, Shard shard);
DataTable swept_table(const Sweep& sweep);
// /intervals, from the whole of /points: for each point and numeric result, the mean over the replications and its
// difference from point 0, with 95% confidence intervals by Student's t. It has no rows without replications.
DataTable intervals_table(const DataTable& points, std::int64_t replications);

// A run's numbers and words by their dotted paths, without what is not known. Lists are left out.
Figures flat_results(const Figures& summary);
// The dotted path of a result's column, whose name has a prefix if a swept path is called the same.
std::string_view result_path(std::string_view name);
// The job, as a result's column spells it, and the path below it. A result of the whole run has no job.
std::pair<std::string_view, std::string_view> job_and_path(std::string_view column);

// Gives the results in /points their declared metrics and units. Those of other kinds of job stay as they are.
void attach_result_metrics(DataTable& points, const Registry<JobKind>& kinds);

// Why these runs of one point are no answer, as "invalid" or "train: still running". Empty if nothing is amiss.
std::string point_trouble(const DataTable& points, std::size_t first, std::size_t runs);
// The first different texts of a column, each after the points that have it, and how many more there are.
std::vector<std::string> remarks_in(const DataTable& points, std::string_view column, std::size_t most);

// The columns of /points that say what came out: status, reason, warnings, and the results by name.
class OutcomeColumns {
 public:
  explicit OutcomeColumns(std::size_t rows) : rows_(rows) {}

  void set(std::size_t row, const Figures& outcome);
  void set(Shard shard, const DataColumn& column);  // with its units, since its kind of job may be unknown here

  // The whole of /points. Nothing in it depends on the order in which cells were set.
  DataTable points_table(std::vector<DataColumn> design) &&;

  static bool holds(const DataColumn& column);
  static bool is_result(const DataColumn& column);

 private:
  struct Cells {
    std::string units = "1";
    // Each is empty until it is needed.
    std::vector<double> numbers;
    std::vector<std::string> texts;
  };

  void set(std::size_t row, const std::string& name, const Cell& cell);
  DataColumn::Values values_of(Cells cells) const;

  std::size_t rows_;
  std::map<std::string, Cells> columns_;
};

// The columns with the interval of a job's result, and with its job's grade. Null for those that there are not.
struct TrustColumns {
  const DataColumn *low = nullptr, *high = nullptr, *grade = nullptr;
};
TrustColumns trust_columns(const DataTable& points, std::string_view result);

}  // namespace clustersim
