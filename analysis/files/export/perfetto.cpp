#include "analysis/files/export/perfetto.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "analysis/results/json.h"

namespace clustersim {
namespace {

// "GPU 3", "GPUs 0-7, 16-23", or the first few ranges and a count.
std::string gpus_in_words(const std::set<std::int64_t>& gpus) {
  constexpr int most_ranges = 4;
  std::string words = gpus.size() == 1 ? "GPU " : "GPUs ";
  int ranges = 0;
  for (auto gpu = gpus.begin(); gpu != gpus.end(); ++ranges) {
    if (ranges == most_ranges) return fmt::format("{}, ... ({} in all)", words, gpus.size());
    const std::int64_t first = *gpu;
    std::int64_t last = first;
    while (++gpu != gpus.end() && *gpu == last + 1) ++last;
    words += fmt::format("{}{}{}", ranges > 0 ? ", " : "", first, last > first ? fmt::format("-{}", last) : "");
  }
  return words;
}

// Whole nanoseconds, so that slices that touch do not overlap by a rounding error.
std::int64_t timeline_ns(double seconds) { return std::llround(std::clamp(seconds, 0.0, 9e9) * 1e9); }
std::string microseconds(std::int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

// The cluster is process 1, with the series as counters and a thread for each GPU. Job N is process N + 2, with a
// thread for each stream of each rank class.
class PerfettoExport {
 public:
  PerfettoExport(const StoredFile& trace, const TimelineFilter& filter,
                 const std::function<void(std::string_view)>& write)
      : trace_(trace), filter_(filter), write_(write), makespan_(trace.makespan().value) {}

  void run() {
    text_ = R"({"displayTimeUnit":"ns","traceEvents":[)"
            "\n"
            R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"Cluster"}})";
    for_rows("jobs", &PerfettoExport::learn_job);
    for_rows("placements", &PerfettoExport::add_placement);
    for_rows("interruptions", &PerfettoExport::learn_interruption);
    for_rows("jobs", &PerfettoExport::add_job);
    for_rows("steps", &PerfettoExport::add_steps);
    for_rows("spans", &PerfettoExport::add_span);
    for_rows("requests", &PerfettoExport::add_request);
    for_rows("flows", &PerfettoExport::add_flow);
    for (const std::string& table : trace_.tables()) {
      if (table.starts_with("series/")) for_rows(table, &PerfettoExport::add_counters);
    }
    write_(text_ + "\n]}\n");
  }

 private:
  static constexpr std::int64_t cluster_process = 1;

  struct Interval {
    std::int64_t start_ns, end_ns;
  };

  struct JobTracks {
    std::string name;
    std::map<std::int64_t, std::set<std::int64_t>> gpus_of_class;  // only the wanted ones
    std::vector<std::pair<double, double>> interruptions;          // from and until when
    bool announced = false;
  };

  void for_rows(const std::string& table, void (PerfettoExport::*add)(const DataRow&)) {
    if (!trace_.has(table)) return;
    trace_.read(table, [&](const DataTable& batch) {
      for (std::size_t i = 0; i < batch.rows(); ++i) (this->*add)({batch, i});
      write_(text_);
      text_.clear();
    });
  }

  // The part within the filter's time. What never ended lasts to the end of the run.
  std::optional<Interval> shown_part(double start, double end) const {
    if (std::isnan(end)) end = makespan_;
    const bool began_before = start < filter_.from.value;
    if (!(start < filter_.to.value && start <= end) || (began_before && end <= filter_.from.value)) return std::nullopt;
    return Interval{timeline_ns(std::max(start, filter_.from.value)), timeline_ns(std::min(end, filter_.to.value))};
  }

  std::optional<Interval> shown_part(const DataRow& row, std::string_view from = "start_s",
                                     std::string_view to = "end_s") const {
    return shown_part(row.real(from), row.real(to));
  }

  bool wants_gpu(std::int64_t gpu) const {
    return filter_.gpus.empty() || std::ranges::any_of(filter_.gpus, [&](const auto& range) {
             return range.first <= gpu && gpu <= range.last;
           });
  }

  bool wants_job(const DataRow& row) {
    return filter_.gpus.empty() || !jobs_[row.integer("job")].gpus_of_class.empty();
  }

  std::int64_t process_of(const DataRow& row) {
    const std::int64_t process = row.integer("job") + 2;
    JobTracks& job = jobs_[row.integer("job")];
    if (!std::exchange(job.announced, true)) {
      text_ += fmt::format(R"(,{}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", '\n', process,
                           json_string(job.name));
    }
    return process;
  }

  // Threads are numbered across all processes, as a system's are. `title` is called when the thread is new.
  std::int64_t thread_of(std::int64_t process, std::int64_t number, const std::string& stream, const auto& title) {
    const auto [thread, added] =
        threads_.try_emplace({process, number, stream}, std::ssize(jobs_) + 2 + threads_.size());
    if (added) {
      text_ += fmt::format(R"(,{}{{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})", '\n',
                           process, thread->second, json_string(title()));
    }
    return thread->second;
  }

  void add_slice(std::int64_t process, std::int64_t thread, std::string_view name, Interval when) {
    text_ += fmt::format(R"(,{}{{"ph":"X","name":{},"pid":{},"tid":{},"ts":{},"dur":{}}})", '\n', json_string(name),
                         process, thread, microseconds(when.start_ns), microseconds(when.end_ns - when.start_ns));
  }

  // Slices on a thread must nest, but these may overlap.
  void add_overlapping(std::int64_t process, std::string_view name, Interval when, const Figures& arguments) {
    const std::string common = fmt::format(R"("cat":"clustersim","name":{},"id":{},"pid":{},"tid":{})",
                                           json_string(name), ++overlapping_, process, process);
    text_ += fmt::format(R"(,{0}{{"ph":"b",{1},"ts":{2},"args":{3}}},{0}{{"ph":"e",{1},"ts":{4}}})", '\n', common,
                         microseconds(when.start_ns), json_line(arguments), microseconds(when.end_ns));
  }

  void learn_job(const DataRow& row) {
    const std::string number = row.integer("parent") < 0 ? "" : fmt::format(" #{}", row.integer("job"));
    jobs_[row.integer("job")].name = row.text("name") + number;
  }

  void learn_interruption(const DataRow& row) {
    jobs_[row.integer("job")].interruptions.emplace_back(row.real("start_s"), row.real("end_s"));
  }

  void add_placement(const DataRow& row) {
    const std::int64_t gpu = row.integer("gpu");
    if (!wants_gpu(gpu)) return;
    JobTracks& job = jobs_[row.integer("job")];
    job.gpus_of_class[row.integer("rank_class")].insert(gpu);
    if (const auto when = shown_part(row)) {
      add_slice(cluster_process, thread_of(cluster_process, gpu, "", [&] { return gpus_in_words({gpu}); }), job.name,
                *when);
    }
  }

  void add_job(const DataRow& row) {
    if (!wants_job(row)) return;
    const Figures job{{"job", jobs_[row.integer("job")].name},
                      {"kind", row.text("kind")},
                      {"gpus", row.integer("gpus")},
                      {"status", row.text("status")}};
    const auto add_wait = [&](double from, double to) {
      const auto waiting = shown_part(from, to);
      if (waiting && waiting->start_ns < waiting->end_ns)
        add_overlapping(cluster_process, "waiting job", *waiting, job);
    };
    const auto add_attempt = [&](double from, double to) {
      if (const auto running = shown_part(from, to)) add_overlapping(cluster_process, "running job", *running, job);
    };
    double start = row.real("start_s");
    add_wait(row.real("submit_s"), std::isnan(start) ? row.real("end_s") : start);
    for (const auto& [from, until] : jobs_[row.integer("job")].interruptions) {
      add_attempt(std::exchange(start, until), from);
      add_wait(from, until);
    }
    add_attempt(start, row.real("end_s"));
  }

  void add_steps(const DataRow& row) {
    const auto when = shown_part(row);
    if (!when || !wants_job(row)) return;
    const std::int64_t first = row.integer("step");
    const std::int64_t last = first + row.integer("count") - 1;
    const std::string name = last > first ? fmt::format("steps {}-{}", first, last) : fmt::format("step {}", first);
    const std::int64_t process = process_of(row);
    add_slice(process, thread_of(process, -1, "", [] { return "steps"; }),
              row.integer("skipped") != 0 ? name + " (extrapolated)" : name, *when);
  }

  void add_span(const DataRow& row) {
    const auto when = shown_part(row);
    const std::int64_t rank_class = row.integer("rank_class");
    const auto& classes = jobs_[row.integer("job")].gpus_of_class;
    const auto gpus = classes.find(rank_class);
    if (!when || gpus == classes.end()) return;
    const std::string& stream = row.text("stream");
    const auto title = [&] { return fmt::format("{}: {}", gpus_in_words(gpus->second), stream); };
    const std::int64_t process = process_of(row);
    add_slice(process, thread_of(process, rank_class, stream, title), row.text("activity"), *when);
  }

  void add_request(const DataRow& row) {
    const auto when = shown_part(row, "arrival_s");
    if (!when || !wants_job(row)) return;
    Figures request{{"outcome", row.text("outcome")}, {"ttft_s", row.real("first_token_s") - row.real("arrival_s")}};
    for (const char* key : {"request", "replica", "input_tokens", "output_tokens"}) {
      request.push_back({key, row.integer(key)});
    }
    add_overlapping(process_of(row), "request", *when, request);
  }

  void add_flow(const DataRow& row) {
    const auto when = shown_part(row);
    const std::int64_t src = row.integer("src");
    const std::int64_t dst = row.integer("dst");
    if (!when || !(src < 0 ? wants_job(row) : wants_gpu(src) || wants_gpu(dst))) return;
    add_overlapping(process_of(row), row.text("activity"), *when,
                    {{"src", src}, {"dst", dst}, {"bytes", row.real("bytes")}});
  }

  void add_counters(const DataRow& row) {
    const auto when = shown_part(row);
    const bool of_job = row.table.find("job") != nullptr;
    if (!when || (of_job && !wants_job(row))) return;
    std::string name = row.table.path.substr(row.table.path.find('/') + 1);
    Figures values;
    for (const DataColumn& column : row.table.columns) {
      const Cell cell = column.cell(row.index);
      if (const auto* category = std::get_if<std::string_view>(&cell)) name += fmt::format(" {}", *category);
      const auto* value = std::get_if<double>(&cell);
      const bool is_bin = column.name == "start_s" || column.name == "end_s";
      if (value != nullptr && std::isfinite(*value) && !is_bin) values.push_back({column.name, *value});
    }
    const std::int64_t process = of_job ? process_of(row) : cluster_process;
    text_ += fmt::format(R"(,{}{{"ph":"C","name":{},"pid":{},"ts":{},"args":{}}})", '\n', json_string(name), process,
                         microseconds(when->start_ns), json_line(values));
  }

  const StoredFile& trace_;
  const TimelineFilter& filter_;
  const std::function<void(std::string_view)>& write_;
  double makespan_;
  std::string text_;
  std::map<std::int64_t, JobTracks> jobs_;
  std::map<std::tuple<std::int64_t, std::int64_t, std::string>, std::int64_t> threads_;
  std::int64_t overlapping_ = 0;
};

}  // namespace

void export_perfetto(const StoredFile& trace, const TimelineFilter& filter,
                     const std::function<void(std::string_view)>& write) {
  PerfettoExport(trace, filter, write).run();
}

}  // namespace clustersim
