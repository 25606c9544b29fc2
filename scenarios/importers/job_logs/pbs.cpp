// The accounting logs of PBS and Torque. A line is DATE TIME;TYPE;JOB;key=value key=value ...
#include <fmt/core.h>

#include "scenarios/importers/job_logs/readers.h"
#include "scenarios/importers/job_logs/tres.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

class PbsRecord {
 public:
  // Nothing for another kind of line.
  static std::optional<PbsRecord> in(std::string_view line) {
    const std::size_t type = line.find(';') + 1;
    if (type == 0 || type + 1 >= line.size() || line[type + 1] != ';' || line[type] < 'A' || !is_digit(line[0]) ||
        line.find(':') > type) {
      return std::nullopt;
    }
    const std::size_t message = std::min(line.find(';', type + 2), line.size());
    PbsRecord record;
    record.written = line.substr(0, type - 1);
    record.type = line[type];
    record.id = line.substr(type + 2, message - type - 2);
    for (const std::string_view word : split(line.substr(message), "; \t")) {
      const std::size_t equals = word.find('=');
      if (equals != std::string_view::npos) record.values_.emplace(word.substr(0, equals), word.substr(equals + 1));
    }
    return record;
  }

  // That of the first of the keys that it has.
  std::string_view text(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      if (const auto found = values_.find(key); found != values_.end()) return found->second;
    }
    return "";
  }

  char type = 0;
  std::string_view written, id;  // the former is a date in local time

 private:
  std::map<std::string_view, std::string_view> values_;
};

double pbs_number(std::string_view text, std::string_view what) {
  const std::optional<double> number = text.empty() ? 0 : parse_number(text);
  if (!number || *number < 0) throw InputError(fmt::format("{} must be a number, not {}", what, in_quotes(text)));
  return *number;
}

// A list of chunks: PBS's "2:ncpus=8:ngpus=4+1:ngpus=1", or Torque's "2:ppn=8:gpus=4+host:gpus=1".
double gpus_in_chunks(std::string_view list) {
  double gpus = 0;
  for (const std::string_view chunk : split(list, "+()")) {
    const double copies = parse_number(chunk.substr(0, chunk.find(':'))).value_or(1);
    for (const std::string_view part : split(chunk, ":")) {
      if (part.starts_with("ngpus=") || part.starts_with("gpus="))
        gpus += std::max(0.0, copies) * pbs_number(part.substr(part.find('=') + 1), "a count of GPUs");
    }
  }
  return gpus;
}

double pbs_gpus(const PbsRecord& record) {
  const std::string_view total = record.text({"Resource_List.ngpus", "Resource_List.gpus", "Resource_List.gpu"});
  const double in_chunks = gpus_in_chunks(record.text({"Resource_List.select", "Resource_List.nodes"}));
  const auto listed = static_cast<double>(split(record.text({"exec_gpus"}), "+").size());
  return std::max(
      {pbs_number(total, "a count of GPUs"), in_chunks, gpus_in_chunks(record.text({"exec_vnode"})), listed});
}

// Each site names this resource itself, for the job or for a chunk.
std::string_view pbs_gpu_type(const PbsRecord& record) {
  for (const std::string_view part : split(record.text({"Resource_List.select"}), "+:")) {
    const std::string_view key = part.substr(0, part.find('='));
    if (key != part && (key == "gpu_type" || key == "gpu_model" || key == "gputype"))
      return part.substr(key.size() + 1);
  }
  return record.text({"Resource_List.gpu_type", "Resource_List.gpu_model", "Resource_List.gputype"});
}

// `nodect` counts chunks, which may share a host.
int pbs_nodes(const PbsRecord& record) {
  std::set<std::string_view> hosts;
  for (const std::string_view slot : split(record.text({"exec_host"}), "+"))
    hosts.insert(slot.substr(0, slot.find('/')));
  if (!hosts.empty()) return static_cast<int>(hosts.size());
  return static_cast<int>(std::clamp(parse_number(record.text({"Resource_List.nodect"})).value_or(0), 0.0, 1e9));
}

JobRow pbs_row(const PbsRecord& record) {
  const auto time = [&](std::initializer_list<std::string_view> keys) {
    return unix_time(pbs_number(record.text(keys), fmt::format("'{}'", *keys.begin())));
  };
  JobRow row{.job = {.user = std::string(record.text({"user"})), .nodes = pbs_nodes(record)},
             .state = record.type == 'R' ? JobRow::State::requeued : JobRow::State::ended,
             .id = std::string(record.id),
             .submit = time({"qtime", "ctime"}),
             .eligible = time({"etime"}),
             .start = time({"start"}),
             .end = time({"end"})};
  if (!row.end) row.state = JobRow::State::running;
  if (!row.start) row.state = JobRow::State::pending;
  Seconds limit;
  for (const std::string_view part : split(record.text({"Resource_List.walltime"}), ":"))
    limit = limit * 60 + Seconds{pbs_number(part, "each part of a walltime")};
  row.job.time_limit = std::min(limit, longest_time);
  add_gpus(row.job, pbs_gpu_type(record), pbs_gpus(record));
  return row;
}

// Torque's R record says nothing of the run that it ends, so that is taken from its S record.
JobRow pbs_row_between(const PbsRecord& start, const PbsRecord& requeue) {
  JobRow row = pbs_row(start);
  const std::optional<Time> from = parse_date(start.written, DateOrder::month_first);
  const std::optional<Time> to = parse_date(requeue.written, DateOrder::month_first);
  if (!row.start || !from || !to) return row;
  row.run_time = (*to - *from).seconds();
  row.state = JobRow::State::requeued;
  return row;
}

// A run has an E record if it ended, and an R record if it was requeued. Of the other jobs, `open` has the last record.
void read_pbs_record(const PbsRecord& record, std::map<std::string_view, PbsRecord>& open, JobRows& rows) {
  const bool is_array = record.id.find("[]") != std::string_view::npos;  // its tasks have records of their own
  if (record.type == 'Q' && !is_array) open.emplace(record.id, record);
  if (record.type == 'S' && !is_array) open[record.id] = record;
  if (record.type != 'E' && record.type != 'R') return;
  const auto before = open.extract(record.id);
  if (is_array) return rows.skip(SkipReason::step);
  const bool is_bare = record.type == 'R' && record.text({"end"}).empty() && before && before.mapped().type == 'S';
  JobRow row = is_bare ? pbs_row_between(before.mapped(), record) : pbs_row(record);
  if (row.job.gpus > 0) rows.pass_over("queue", (is_bare ? before.mapped() : record).text({"queue"}));
  rows.add(std::move(row));
}

}  // namespace

bool is_pbs_log(const InputFile& file) {
  constexpr std::size_t opening_bytes = 20'000;
  return std::ranges::any_of(split(std::string_view(file.text).substr(0, opening_bytes), "\n"),
                             [](std::string_view line) {
                               const std::optional<PbsRecord> record = PbsRecord::in(trimmed(line));
                               return record && !record->text({"queue", "user"}).empty();
                             });
}

void read_pbs_log(const InputFile& file, JobRows& rows) {
  std::map<std::string_view, PbsRecord> open;
  bool has_begun = false;
  for (const std::string_view line : split(file.text, "\n")) {
    const std::optional<PbsRecord> record = PbsRecord::in(trimmed(line));
    if (!record && (!has_begun || trimmed(line).empty() || line.starts_with('#'))) continue;
    has_begun = true;
    try {
      if (!record) throw InputError("expected a record of PBS, as DATE TIME;TYPE;JOB;key=value ...");
      read_pbs_record(*record, open, rows);
    } catch (const InputError& error) {
      throw LocatedError(file, line.data() - file.text.data(), error.what());
    }
  }
  for (const auto& [id, last] : open) rows.skip(last.type == 'S' ? SkipReason::unfinished : SkipReason::never_started);
}

}  // namespace clustersim
