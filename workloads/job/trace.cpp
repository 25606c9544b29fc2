#include "workloads/job/trace.h"

#include <algorithm>
#include <limits>

namespace clustersim {
namespace {

constexpr std::int64_t steps_with_spans = 3;

Column rank_class_column() { return id_column("rank_class", "The job's class of ranks in lockstep"); }

TableSchema jobs_schema() {
  return {"jobs",
          "One job, in the order in which they ended",
          {id_column("job", "The job's id: the scenario's jobs from 0 in file order, then those of streams"),
           id_column("parent", "The stream that submitted it, or -1"),
           code_column("name", "job"),
           code_column("kind", "kind"),
           code_column("user", "user"),
           code_column("status", "status"),
           id_column("priority", "Higher goes first"),
           id_column("gpus", "How many GPUs it asked for"),
           seconds_column("submit_s", "Submitted; NaN if never"),
           seconds_column("start_s", "Started; NaN if never"),
           seconds_column("end_s", "Ended; NaN if never"),
           seconds_column("wait_s", "From submission to start, or to the end of the run; NaN if never submitted"),
           number_column("progress", "The share of its work that was done"),
           seconds_column("gpu_time_s", "Time held, in seconds of whole GPUs"),
           id_column("failures", "How often a failure interrupted it"),
           id_column("preemptions", "How often it was preempted"),
           seconds_column("lost_s", "Time spent restarting, or on work that was lost"),
           number_column("goodput", "The share of the time since its start that went to work that was kept"),
           number_column("neighbour_slowdown", "Its time over its time alone; NaN if not known"),
           number_column("energy_j", "Of its share of the cluster's servers; 0 if their power is not known", "J"),
           number_column("cloud_bill", "What the cloud billed for it, in the scenario's currency"),
           seconds_column("requeued_s", "Time back in the queue since its first start"),
           number_column("cost", "Of its own GPU time, or its cloud bill; NaN if not known")}};
}

TableSchema interruptions_schema() {
  return {"interruptions",
          "One time that a job lost its GPUs and went back to the queue",
          {job_column(), code_column("cause", "cause"), seconds_column("start_s", "It lost its GPUs"),
           seconds_column("end_s", "It started again, or was given up; NaN if neither"),
           seconds_column("lost_s", "The part of the attempt that went to restarting, or to work that was lost")}};
}

TableSchema steps_schema() {
  return {"steps",
          "One simulated step, or a stretch of skipped ones",
          {job_column(), id_column("step", "The first step, from 0"), id_column("count", "How many steps"),
           id_column("skipped", "1 if extrapolated from earlier steps, 0 if simulated"),
           seconds_column("start_s", "Start of the first step"), seconds_column("end_s", "End of the last step")}};
}

TableSchema spans_schema() {
  return {"spans",
          "What a class of ranks did on one stream",
          {job_column(), rank_class_column(), code_column("stream", "stream"), code_column("activity", "activity"),
           seconds_column("start_s", "Start"), seconds_column("end_s", "End")}};
}

TableSchema placements_schema() {
  return {"placements",
          "Which GPU served which job and rank class",
          {id_column("gpu", "The GPU, as in /gpus"), job_column(), id_column("rank", "The GPU's rank in the job"),
           rank_class_column(), seconds_column("start_s", "Held from"), seconds_column("end_s", "Held until")}};
}

TableSchema flows_schema() {
  return {"flows",
          "One flow of a flows job, in the input's order; at the full level, also every simulated transfer",
          {
              job_column(),
              id_column("flow", "The flow's row in its input, from 0; -1 for other transfers"),
              code_column("activity", "activity"),
              id_column("src", "The sending GPU; -1 for other transfers"),
              id_column("dst", "The receiving GPU; -1 for other transfers"),
              number_column("bytes", "Bytes of one connection", "B"),
              seconds_column("start_s", "Start; NaN if it never came"),
              seconds_column("end_s", "End; NaN if it never came"),
          }};
}

}  // namespace

Column id_column(std::string name, std::string description) {
  return {std::move(name), ColumnType::integer, "1", std::move(description)};
}

Column job_column() { return id_column("job", "The job, as in /jobs"); }

Column code_column(const std::string& name, const std::string& category) {
  return id_column(name, "A row of /names/" + category);
}

Column seconds_column(std::string name, std::string description) {
  return number_column(std::move(name), std::move(description), "s");
}

Column number_column(std::string name, std::string description, std::string units) {
  return {std::move(name), ColumnType::real, std::move(units), std::move(description)};
}

double time_cell(Time time) {
  return time == Time::never() ? std::numeric_limits<double>::quiet_NaN() : time.seconds().value;
}

void each_bin(std::vector<Series> series, Time length, const BinRow& row) {
  for (Series& one : series) one.cover(length);
  std::vector<double> means(series.size());
  const Time width = series.front().width();
  for (std::int64_t bin = 0; length > Time() && bin < std::ssize(series.front().bins()); ++bin) {
    const Time start = width * bin;
    const Time inside = std::min(width, length - start);
    for (std::size_t i = 0; i < series.size(); ++i) means[i] = series[i].bins()[bin] / inside.seconds().value;
    row(start, start + inside, means);
  }
}

Trace::Trace(Recorder& recorder, const TraceSettings& settings, int gpus)
    : recorder_(recorder),
      settings_(settings),
      class_of_gpu_(gpus),
      steps_(table(steps_schema())),
      spans_(table(spans_schema())),
      placements_(table(placements_schema())),
      flows_(table(flows_schema())) {
  names("stream");
  names("activity");
  names("cause");
  jobs_ = table(jobs_schema(), TraceLevel::summary);
  interruptions_ = table(interruptions_schema(), TraceLevel::summary);
}

Table Trace::table(const TableSchema& schema, TraceLevel from) {
  if (!recorder_.keeps_rows()) return {};
  const auto [entry, added] = tables_.try_emplace(schema.path);
  if (added) entry->second = Table(recorder_, recorder_.create(schema));
  return settings_.level >= from ? entry->second : Table();
}

Trace::Names& Trace::names(std::string_view category) {
  if (const auto known = names_.find(category); known != names_.end()) return known->second;
  const TableSchema schema{"names/" + std::string(category),
                           "The names of one category; a code is a row number",
                           {{"name", ColumnType::text, "1", "The name"}}};
  return names_[std::string(category)] = {table(schema, TraceLevel::summary)};
}

std::int64_t Trace::code(std::string_view category, std::string_view name) {
  Names& known = names(category);
  if (const auto entry = known.codes.find(name); entry != known.codes.end()) return entry->second;
  known.table.add({name});
  return known.codes.emplace(name, known.codes.size()).first->second;
}

void Trace::assign_class(std::span<const GpuId> gpus, int rank_class) {
  for (const GpuId gpu : gpus) class_of_gpu_[gpu] = rank_class;
}

void Trace::placement(std::int64_t job, std::span<const GpuId> gpus, int first_rank, Time start, Time end) {
  for (std::int64_t i = 0; placements_ && i < std::ssize(gpus); ++i) {
    placements_.add({gpus[i], job, first_rank + i, class_of_gpu_[gpus[i]], time_cell(start), time_cell(end)});
  }
  assign_class(gpus, 0);
}

void Trace::job(std::int64_t id, std::int64_t parent, const Job& job, const Outcome& outcome) {
  if (!jobs_) return;
  jobs_.add({id,
             parent,
             code("job", job.name),
             code("kind", job.kind),
             code("user", job.user),
             code("status", name_of(outcome.status)),
             job.priority,
             outcome.gpus,
             time_cell(outcome.submit),
             time_cell(outcome.start),
             time_cell(outcome.end),
             outcome.wait().value_or(Seconds{not_known}).value,
             outcome.progress,
             outcome.charges.gpu_time.value,
             outcome.failures,
             outcome.preemptions,
             outcome.lost.value,
             outcome.goodput().value_or(not_known),
             outcome.neighbour_slowdown().value_or(not_known),
             outcome.charges.energy.value,
             outcome.charges.cloud_bill.value,
             outcome.requeued().value,
             outcome.charges.cost().value});
}

void Trace::interruption(std::int64_t job, std::string_view cause, Time start, Time end, Seconds lost) {
  if (interruptions_) interruptions_.add({job, code("cause", cause), time_cell(start), time_cell(end), lost.value});
}

void Trace::steps(std::int64_t job, std::int64_t first, std::int64_t count, bool skipped, Time start, Time end) {
  steps_.add({job, first, count, skipped ? 1 : 0, time_cell(start), time_cell(end)});
}

bool Trace::wants_spans(std::int64_t step, Time start, Time end) const {
  if (!spans_) return false;
  if (settings_.window.empty()) return step < steps_with_spans;
  return end.seconds() > settings_.window.front() && start.seconds() < settings_.window.back();
}

bool Trace::wants_spans_of(std::span<const GpuId> rank_class) const {
  return settings_.gpus.empty() || std::ranges::find_first_of(rank_class, settings_.gpus) != rank_class.end();
}

void Trace::span(std::int64_t job, int rank_class, std::string_view stream, std::string_view activity, Time start,
                 Time end) {
  if (spans_) span(job, rank_class, code("stream", stream), code("activity", activity), start, end);
}

void Trace::transfer(std::int64_t job, std::string_view activity, Bytes bytes, Time start, Time end) {
  if (!flows_ || settings_.level != TraceLevel::full) return;
  flows_.add({job, -1, code("activity", activity), -1, -1, bytes.value, time_cell(start), time_cell(end)});
}

void Trace::flow(std::int64_t job, std::int64_t number, GpuId src, GpuId dst, Bytes bytes, Time start, Time end) {
  if (!flows_) return;
  flows_.add({job, number, code("activity", "flow"), src, dst, bytes.value, time_cell(start), time_cell(end)});
}

}  // namespace clustersim
