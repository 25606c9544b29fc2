#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "sim/results/recorder.h"
#include "sim/results/series.h"
#include "sim/time.h"
#include "topology/cluster.h"
#include "workloads/job/outcome.h"
#include "workloads/job/settings.h"

namespace clustersim {

// A handle to one table of the trace. A default one discards its rows.
class Table {
 public:
  Table() = default;
  Table(Recorder& recorder, int table) : recorder_(&recorder), table_(table) {}

  explicit operator bool() const { return recorder_ != nullptr; }
  void add(std::initializer_list<Cell> row) const { add_cells(row); }
  void add_cells(std::span<const Cell> row) const {
    if (recorder_ != nullptr) recorder_->append(table_, row);
  }

 private:
  Recorder* recorder_ = nullptr;
  int table_ = 0;
};

// Columns of the kinds that most tables have.
Column id_column(std::string name, std::string description);
Column job_column();
Column code_column(const std::string& name, const std::string& category);
Column seconds_column(std::string name, std::string description);
Column number_column(std::string name, std::string description, std::string units = "1");

// An instant as a cell: seconds, or NaN for one that never came.
double time_cell(Time time);

// Calls `row` with the start and end of each bin up to `length`, and each series' mean per second within it.
using BinRow = std::function<void(Time start, Time end, const std::vector<double>& means)>;
void each_bin(std::vector<Series> series, Time length, const BinRow& row);

// The tables of one simulation, and the rules on how much goes into them.
class Trace {
 public:
  Trace(Recorder& recorder, const TraceSettings& settings, int gpus);

  // Creates the table at the first call. Below the trace level `from`, it stays empty.
  Table table(const TableSchema& schema, TraceLevel from = TraceLevel::standard);
  // The code of `name` in the table /names/`category`.
  std::int64_t code(std::string_view category, std::string_view name);
  // For a category that its owner numbers.
  Table names_table(std::string_view category) { return names(category).table; }

  // Adds rows to /placements when the job gives GPUs back. A job that names no classes has one, numbered 0.
  void assign_class(std::span<const GpuId> gpus, int rank_class);
  void placement(std::int64_t job, std::span<const GpuId> gpus, int first_rank, Time start, Time end);

  void job(std::int64_t id, std::int64_t parent, const Job& job, const Outcome& outcome);
  void interruption(std::int64_t job, std::string_view cause, Time start, Time end, Seconds lost);
  void steps(std::int64_t job, std::int64_t first, std::int64_t count, bool skipped, Time start, Time end);

  // Whether to record the spans of a job's `step`th simulated step or iteration, counted from 0.
  bool wants_spans(std::int64_t step, Time start, Time end) const;
  bool wants_spans_of(std::span<const GpuId> rank_class) const;
  void span(std::int64_t job, int rank_class, std::string_view stream, std::string_view activity, Time start, Time end);
  // The same, with the names' codes.
  void span(std::int64_t job, int rank_class, std::int64_t stream, std::int64_t activity, Time start, Time end) const {
    spans_.add({job, rank_class, stream, activity, time_cell(start), time_cell(end)});
  }

  // At the `full` level, adds a row to /flows. `bytes` are those of one connection.
  void transfer(std::int64_t job, std::string_view activity, Bytes bytes, Time start, Time end);
  void flow(std::int64_t job, std::int64_t number, GpuId src, GpuId dst, Bytes bytes, Time start, Time end);

 private:
  struct Names {
    Table table;
    std::map<std::string, std::int64_t, std::less<>> codes;
  };

  Names& names(std::string_view category);

  Recorder& recorder_;
  const TraceSettings& settings_;
  std::map<std::string, Table> tables_;
  std::map<std::string, Names, std::less<>> names_;
  std::vector<int> class_of_gpu_;
  Table steps_, spans_, placements_, flows_, jobs_, interruptions_;
};

}  // namespace clustersim
