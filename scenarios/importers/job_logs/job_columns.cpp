#include "scenarios/importers/job_logs/job_columns.h"

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::vector<std::string> column_names(std::string_view names) {
  const std::vector<std::string_view> words = split(names, " ");
  return {words.begin(), words.end()};
}

}  // namespace

JobLogFormat::JobLogFormat()
    : LogFormat({
          {{"user", "user_name", "user_id", "uid", "id_user"}, false, CsvColumn::Holds::text},
          {{"submit", "submit_time", "submitted", "submitted_time", "submission_time", "creation_time", "arrival",
            "arrival_time", "time_submit"},
           false,
           CsvColumn::Holds::time},
          {{"start", "start_time", "started", "scheduled_time", "time_start"}, false, CsvColumn::Holds::time},
          {{"end", "end_time", "ended", "finish_time", "deletion_time", "time_end"}, false, CsvColumn::Holds::time},
          {{"run_time", "Elapsed", "ElapsedRaw"}, false, CsvColumn::Holds::time},
          {{"gpus", "gpu_num", "num_gpu", "num_gpus", "gpu_count", "n_gpus", "gpu_request"}, false},
          {{"time_limit", "TimelimitRaw", "requested_time"}, false, CsvColumn::Holds::time},
          {{"eligible", "eligible_time", "time_eligible"}, false, CsvColumn::Holds::time},
          {{"nodes", "NNodes", "AllocNodes", "nodes_alloc", "node_num", "num_nodes", "node_count"},
           false,
           CsvColumn::Holds::text},
          {{"instances", "num_inst", "inst_num", "num_instances", "instance_num", "instance_count", "worker_num"},
           false},
          {{"gpu_type", "gpu_model", "gpu_spec"}, false, CsvColumn::Holds::text},
      }) {}

std::vector<CsvColumn> job_log_columns(const JobLogFormat& format) {
  using enum CsvColumn::Holds;
  std::vector<CsvColumn> columns = format.named_columns();
  const auto add = [&](std::string_view names, CsvColumn::Holds holds) {
    columns.push_back({column_names(names), false, holds});
  };
  add("JobID JobIDRaw id_job", text);
  add("het_job_id pack_job_id", text);
  add("duration", time);
  add("AllocTRES tres_alloc ReqTRES tres_req", text);
  add("AllocGRES gres_alloc", text);
  add("gpus_per_instance gpus_per_worker gpus_per_pod", number);
  add("gpus_per_node", number);
  add("gpu_milli", number);
  add("plan_gpu", number);
  add("requested_processors", number);
  add("state", text);
  add("wait wait_time", time);
  add("Suspended time_suspended", time);
  add("id_job job_db_inx tres_alloc tres_req", text);
  for (const char* names : {"cluster", "partition", "queue_number", "queue", "vc", "qos id_qos", "priority",
                            "constraints", "reservation id_resv", "dependency preceding_job"}) {
    add(names, text);
  }
  return columns;
}

std::vector<std::string> implied_header(const InputFile& file) {
  const std::string_view text = file.text;
  std::size_t start = 0;
  while ((start = text.find_first_not_of(" \t\n", start)) < text.size() && (text[start] == ';' || text[start] == '#')) {
    start = text.find('\n', start);
  }
  if (start >= text.size()) return {};
  const std::string_view line = text.substr(start, std::min<std::size_t>(text.find('\n', start) - start, 100'000));
  if (text.substr(start + line.size()).starts_with("\n-----")) {
    throw LocatedError(file, start, "sacct cuts its values short in this layout. Run it with --parsable2");
  }
  if (!is_digit(line[0])) return {};
  if (line.find_first_not_of("0123456789.-+eE \t") == std::string_view::npos && split(line, " \t").size() == 18) {
    return column_names(
        "number submit wait run_time gpus cpu_time memory requested_processors time_limit requested_memory "
        "status user group program queue_number partition preceding_job think_time");
  }
  if (line.find('|') == std::string_view::npos) return {};
  // Open XDMoD's fields, in which the first date is the eleventh.
  const auto before_date = line.substr(0, line.find(':'));
  if (std::ranges::count(line, '|') < 25 || std::ranges::count(before_date, '|') != 10) {
    throw LocatedError(file, start,
                       "this table has no header. List its columns in the key 'header', as in sacct's --format: "
                       "header: [JobID, User, Submit, Start, End, AllocTRES]");
  }
  return column_names(
      "JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End Elapsed "
      "ExitCode State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName");
}

bool may_matter(std::string_view column) {
  std::string name = lower_case(column);
  std::ranges::replace(name, ' ', '_');
  const auto has_any = [&](std::string_view words) {
    return std::ranges::any_of(split(words, " "),
                               [&](std::string_view word) { return name.find(word) != std::string::npos; });
  };
  if (has_any("depend priorit partition eligib preempt exclusive hold_ begin_ release_ mig_")) return true;
  for (const std::string_view count : split("count tasks hosts servers machines nice parallelism array_size", " ")) {
    if (name == count || name == "num_" + std::string(count)) return true;
  }
  // These measure or label what the columns that are read have given.
  if (has_any("time hour sec util mem usage used limit power energy name list cpu reqtres tres_req reqgres gres_req "
              "reqnodes _inx _id _sn progress")) {
    return false;
  }
  return has_any(
      "gpu gres tres shard accelerator instance inst_ _inst worker replica pods nodes world_size task_count");
}

}  // namespace clustersim
