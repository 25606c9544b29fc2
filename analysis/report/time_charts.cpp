#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/report/charts.h"

namespace clustersim {
namespace {

constexpr std::size_t most_span_jobs = 6;
constexpr std::size_t fewest_chart_lines = 10;
constexpr std::size_t most_charted_classes = 16;

// The entry for the key, unless that would be one too many.
template <class Map>
Map::mapped_type* entry_within(Map& map, const typename Map::key_type& key, std::size_t most) {
  return map.size() < most || map.contains(key) ? &map[key] : nullptr;
}

// The share of each cell of GPUs and time that was held, for when there are too many blocks to draw.
class HeldRaster {
 public:
  HeldRaster(std::int64_t gpus, double makespan, std::size_t cells)
      : gpus_(gpus),
        height_((gpus + most_lanes - 1) / most_lanes),
        bins_(static_cast<std::int64_t>(cells) / most_lanes),
        width_(makespan / static_cast<double>(bins_)),
        held_(most_lanes * bins_) {}

  void add(const HeldBlock& block) {
    for (std::int64_t lane = block.gpu / height_; lane * height_ < block.gpu + block.gpus; ++lane) {
      const std::int64_t gpus =
          std::min(block.gpu + block.gpus, (lane + 1) * height_) - std::max(block.gpu, lane * height_);
      for (auto bin = static_cast<std::int64_t>(block.start / width_); bin < bins_ && edge(bin) < block.end; ++bin) {
        const double time = std::min(block.end, edge(bin + 1)) - std::max(block.start, edge(bin));
        held_[(lane * bins_) + bin] += static_cast<double>(gpus) * time;
      }
    }
  }

  ChartTable table() const {
    ChartTable table("placements", {"share", "gpu", "gpus", "start_s", "end_s"});
    for (std::int64_t cell = 0; cell < std::ssize(held_); ++cell) {
      if (held_[cell] <= 0) continue;
      const std::int64_t gpu = cell / bins_ * height_;
      const std::int64_t gpus = std::min(height_, gpus_ - gpu);
      table.add(
          {held_[cell] / width_ / static_cast<double>(gpus), gpu, gpus, edge(cell % bins_), edge((cell % bins_) + 1)});
    }
    return table;
  }

 private:
  static constexpr std::int64_t most_lanes = 32;

  double edge(std::int64_t bin) const { return static_cast<double>(bin) * width_; }

  std::int64_t gpus_, height_, bins_;
  double width_;
  std::vector<double> held_;  // GPU-seconds
};

bool is_measure(const DataColumn& column) {
  return std::holds_alternative<std::vector<double>>(column.values) && column.name != "start_s" &&
         column.name != "end_s";
}

// Time-weighted means of the neighbouring bins of one line of a series, which has these `rows`.
void add_series_line(ChartTable& table, const DataTable& series, const Cell& line, const std::vector<std::size_t>& rows,
                     std::size_t most_bins) {
  const std::vector<double>& starts = series.reals("start_s");
  const std::vector<double>& ends = series.reals("end_s");
  const std::size_t merged = (rows.size() + most_bins - 1) / most_bins;
  for (std::size_t first = 0; first < rows.size(); first += merged) {
    const auto bins = std::span(rows).subspan(first, std::min(merged, rows.size() - first));
    std::vector<Cell> cells{line, starts[bins.front()], ends[bins.back()]};
    for (const DataColumn& column : series.columns) {
      if (!is_measure(column)) continue;
      double sum = 0;
      for (const std::size_t row : bins) sum += std::get<double>(column.cell(row)) * (ends[row] - starts[row]);
      cells.emplace_back(sum / (ends[bins.back()] - starts[bins.front()]));
    }
    table.add(cells);
  }
}

class TimeCharts {
 public:
  TimeCharts(const StoredFile& trace, Seconds warm_up, std::vector<Seconds> span_window, std::size_t most_rows)
      : trace_(trace),
        warm_up_(warm_up.value),
        window_(std::move(span_window)),
        most_rows_(most_rows),
        most_lines_(std::max(fewest_chart_lines, most_rows / 2000)),
        makespan_(trace.makespan().value) {}

  std::vector<ChartTable> make() && {
    if (!(makespan_ > 0)) return {};
    trace_.each_row("jobs", [&](const DataRow& row) {
      name_of_job_[row.integer("job")] = &*names_.insert(row.text("name")).first;
      if (row.text("kind") == "serving") services_.insert(row.integer("job"));
    });
    choose_span_jobs();
    end_spans_at_gaps();
    find_rank_classes();
    add_placements();
    add_spans();
    add_quantiles();
    for (const std::string& table : trace_.tables()) {
      if (table.starts_with("series/") && table != "series/link_traffic") add_series(trace_.read(table));
    }
    ChartTable& left_out = tables_.emplace_back("left_out", std::vector<std::string>{"table", "job"});
    for (const auto& [table, job] : left_out_) left_out.add({table, job});
    return std::move(tables_);
  }

 private:
  struct Span {
    std::int64_t rank_class;
    const std::string *stream, *activity;
    double start, end;
  };

  struct RankClass {
    std::set<std::int64_t> gpus;
    bool shown = false;
  };

  struct SpanJob {
    std::map<std::int64_t, RankClass> classes;
    std::vector<Span> spans;
    // The first stretch of spans. It ends where steps were skipped or not recorded, which would look like waiting.
    double start = std::numeric_limits<double>::infinity();
    double end = std::numeric_limits<double>::infinity();
  };

  const std::string& job_name(std::int64_t job) const {
    const auto found = name_of_job_.find(job);
    if (found == name_of_job_.end()) trace_.refuse_as_damaged("a job is not in /jobs");
    return *found->second;
  }

  // The first job of each name, in the scenario's order.
  void choose_span_jobs() {
    std::map<std::int64_t, SpanJob> jobs;
    trace_.each_row("spans", [&](const DataRow& row) {
      SpanJob& job = jobs[row.integer("job")];
      job.classes[row.integer("rank_class")];
      job.start = std::fmin(job.start, row.real("start_s"));
    });
    std::set<std::string> taken;
    for (auto& [job, own] : jobs) {
      if (!taken.insert(job_name(job)).second) continue;
      if (span_jobs_.size() == most_span_jobs) {
        left_out_.emplace("spans", job_name(job));
        continue;
      }
      const std::size_t stride = (own.classes.size() + most_charted_classes - 1) / most_charted_classes;
      std::size_t index = 0;
      for (auto& [number, rank_class] : own.classes) rank_class.shown = index++ % stride == 0;
      span_jobs_[job] = std::move(own);
    }
  }

  // Without a window, recording stops after the first steps, and begins again when a job or a replica restarts.
  void end_spans_at_gaps() {
    const auto end_at = [&](std::int64_t id, double time) {
      const auto job = span_jobs_.find(id);
      if (job != span_jobs_.end() && time > job->second.start) job->second.end = std::min(job->second.end, time);
    };
    trace_.each_row("steps", [&](const DataRow& row) {
      if (row.integer("skipped") != 0) end_at(row.integer("job"), row.real("start_s"));
    });
    if (!window_.empty()) return;
    trace_.each_row("interruptions", [&](const DataRow& row) { end_at(row.integer("job"), row.real("start_s")); });
    trace_.each_row("failures", [&](const DataRow& row) {
      for (const auto& [job, own] : span_jobs_) {
        if (services_.contains(job) && row.integer("jobs") > 0) end_at(job, row.real("start_s"));
      }
    });
  }

  void find_rank_classes() {
    if (span_jobs_.empty()) return;
    trace_.each_row("placements", [&](const DataRow& row) {
      // A job that restarts may have other GPUs.
      const auto job = span_jobs_.find(row.integer("job"));
      if (job != span_jobs_.end() && row.real("start_s") <= job->second.start &&
          job->second.start < std::fmin(row.real("end_s"), makespan_)) {
        job->second.classes[row.integer("rank_class")].gpus.insert(row.integer("gpu"));
      }
    });
  }

  void add_placements() {
    const std::size_t most_blocks = most_rows_ / 6;
    HeldRaster raster(static_cast<std::int64_t>(trace_.rows("gpus")), makespan_, most_blocks);
    ChartTable table("placements", {"job", "id", "gpu", "gpus", "start_s", "end_s"});
    std::size_t blocks = 0;
    each_held_block(trace_, [&](const HeldBlock& block) {
      raster.add(block);
      if (++blocks > most_blocks) return;
      table.add({job_name(block.job), block.job, block.gpu, block.gpus, block.start, block.end});
    });
    tables_.push_back(blocks <= most_blocks ? std::move(table) : raster.table());
  }

  // Outside it, a gap before the first or after the last span of a class may hide work. Without a window, a job
  // records whole steps, but each replica of a service only its own first iterations.
  std::pair<double, double> recorded_time(std::int64_t job) const {
    if (!window_.empty()) return {window_.front().value, window_.back().value};
    return {0, services_.contains(job) ? 0 : makespan_};
  }

  void add_spans() {
    trace_.each_row("spans", [&](const DataRow& row) {
      const auto job = span_jobs_.find(row.integer("job"));
      const std::int64_t rank_class = row.integer("rank_class");
      const double start = row.real("start_s");
      if (job == span_jobs_.end() || !job->second.classes[rank_class].shown || !(start < job->second.end)) return;
      job->second.spans.push_back({rank_class, &*names_.insert(row.text("stream")).first,
                                   &*names_.insert(row.text("activity")).first, start, row.real("end_s")});
    });
    ChartTable jobs("span_jobs", {"job", "start_s", "classes", "compute_only", "cut", "recorded_from", "recorded_to"});
    ChartTable table("spans",
                     {"job", "class", "first_gpu", "last_gpu", "gpus", "stream", "activity", "start_s", "end_s"});
    std::size_t room = most_rows_ / 2;
    std::size_t jobs_left = span_jobs_.size();
    for (auto& [job, own] : span_jobs_) {
      // An earlier job may take half of what is left.
      const std::size_t most = --jobs_left == 0 ? room : room / 2;
      std::vector<Span>& spans = own.spans;
      const bool compute_only =
          spans.size() > most && std::erase_if(spans, [](const Span& span) { return *span.stream != "compute"; }) > 0;
      if (spans.empty()) continue;
      std::ranges::stable_sort(spans, {}, &Span::start);
      const double start = spans.front().start;
      const double cut = spans.size() > most ? spans[most].start : std::numeric_limits<double>::quiet_NaN();
      spans.resize(std::min(spans.size(), most));
      room -= spans.size();
      const auto [from, to] = recorded_time(job);
      jobs.add({job_name(job), start, std::ssize(own.classes), std::int64_t{compute_only ? 1 : 0}, cut - start,
                from - start, to - start});
      for (const Span& span : spans) {
        const std::set<std::int64_t>& gpus = own.classes[span.rank_class].gpus;
        table.add({job_name(job), span.rank_class, gpus.empty() ? -1 : *gpus.begin(),
                   gpus.empty() ? -1 : *gpus.rbegin(), std::ssize(gpus), *span.stream, *span.activity,
                   span.start - start, std::fmin(span.end, cut) - start});
      }
    }
    tables_.insert(tables_.end(), {std::move(jobs), std::move(table)});
  }

  // Of what the summary's statistics count.
  void add_quantiles() {
    using Measures = std::map<std::string_view, std::vector<double>>;
    std::map<std::int64_t, Measures> jobs;
    const auto add = [&](std::int64_t job, std::string_view measure, double value) {
      if (!std::isfinite(value)) return;
      if (Measures* measures = entry_within(jobs, job, most_lines_)) {
        (*measures)[measure].push_back(value);
      } else {
        left_out_.emplace("quantiles", job_name(job));
      }
    };
    trace_.each_row("requests", [&](const DataRow& row) {
      const double arrival = row.real("arrival_s");
      if (row.text("outcome") != "completed" || arrival < warm_up_) return;
      const std::int64_t job = row.integer("job");
      const double first_token = row.real("first_token_s");
      const double end = row.real("end_s");
      const std::int64_t tokens = row.integer("output_tokens");
      add(job, "latency_s", end - arrival);
      if (tokens > 0) add(job, "ttft_s", first_token - arrival);
      if (tokens > 1) add(job, "tpot_s", (end - first_token) / static_cast<double>(tokens - 1));
    });
    trace_.each_row("jobs", [&](const DataRow& row) {
      const std::int64_t parent = row.integer("parent");
      if (parent >= 0 && row.real("submit_s") >= warm_up_) add(parent, "job_wait_s", row.real("wait_s"));
    });

    ChartTable table("quantiles", {"job", "measure", "share", "value"});
    for (auto& [job, measures] : jobs) {
      for (auto& [measure, values] : measures) {
        std::ranges::sort(values);
        for (std::size_t permille = 0; permille <= 1000; permille += permille < 990 ? 10 : 1) {
          const std::size_t rank = std::max<std::size_t>(1, ((values.size() * permille) + 999) / 1000);
          table.add({job_name(job), measure, static_cast<double>(permille) / 1000, values[rank - 1]});
        }
      }
    }
    tables_.push_back(std::move(table));
  }

  // A series with a job or a category has a line for each.
  void add_series(const DataTable& series) {
    std::vector<std::string> columns{"line", "start_s", "end_s"};
    const DataColumn* key = nullptr;
    for (const DataColumn& column : series.columns) {
      if (is_measure(column)) columns.push_back(column.name);
      if (!std::holds_alternative<std::vector<double>>(column.values)) key = &column;
    }
    std::map<Cell, std::vector<std::size_t>> lines;  // the rows of each
    for (std::size_t row = 0; row < series.rows(); ++row) {
      if (auto* line = entry_within(lines, key != nullptr ? key->cell(row) : Cell(std::string_view()), most_lines_)) {
        line->push_back(row);
      } else if (key != nullptr && key->name == "job") {
        left_out_.emplace(series.path, job_name(series.integers("job")[row]));
      }
    }
    ChartTable& table = tables_.emplace_back(series.path, std::move(columns));
    for (const auto& [name, rows] : lines) {
      const auto* job = key != nullptr && key->name == "job" ? std::get_if<std::int64_t>(&name) : nullptr;
      add_series_line(table, series, job != nullptr ? Cell(job_name(*job)) : name, rows, most_rows_ / 120);
    }
  }

  const StoredFile& trace_;
  double warm_up_;
  std::vector<Seconds> window_;  // empty, or when spans were recorded
  std::size_t most_rows_, most_lines_;
  double makespan_;
  std::set<std::string> names_;
  std::map<std::int64_t, const std::string*> name_of_job_;
  std::map<std::int64_t, SpanJob> span_jobs_;
  std::set<std::int64_t> services_;
  std::set<std::pair<std::string, std::string>> left_out_;  // a table and a job
  std::vector<ChartTable> tables_;
};

}  // namespace

void each_held_block(const StoredFile& trace, const std::function<void(const HeldBlock&)>& take) {
  const auto gpus = static_cast<std::int64_t>(trace.rows("gpus"));
  const double makespan = trace.makespan().value;
  HeldBlock block{};
  trace.each_row("placements", [&](const DataRow& row) {
    const HeldBlock next{row.integer("job"), row.integer("gpu"), 1, row.real("start_s"),
                         std::fmin(row.real("end_s"), makespan)};
    if (next.gpu < 0 || next.gpu >= gpus || !(next.start >= 0 && next.start <= makespan)) {
      trace.refuse_as_damaged("a placement lies outside the cluster or the run");
    }
    if (next.job == block.job && next.gpu == block.gpu + block.gpus && next.start == block.start &&
        next.end == block.end) {
      ++block.gpus;
    } else {
      if (block.gpus > 0) take(block);
      block = next;
    }
  });
  if (block.gpus > 0) take(block);
}

std::vector<ChartTable> time_charts(const StoredFile& trace, Seconds warm_up, const std::vector<Seconds>& span_window,
                                    std::size_t most_rows) {
  return TimeCharts(trace, warm_up, span_window, most_rows).make();
}

}  // namespace clustersim
