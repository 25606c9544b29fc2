#include <fmt/core.h>

#include "scenarios/importers/job_logs/job_log.h"
#include "scenarios/importers/request_log.h"
#include "scenarios/keys/builtin.h"

namespace clustersim {
namespace {

// A log's format is used up in reading it, so the resolved scenario keeps its keys as they were written. `helps` are
// for the format's columns, in their order.
void declare_log_format(Keys& keys, LogFormat& format, const std::vector<std::string_view>& helps) {
  const auto declare_columns = [&format, helps](Keys& columns) {
    for (std::size_t i = 0; i < helps.size(); ++i) {
      columns.optional(format.columns[i].names.front(), format.titles[i], helps[i]);
    }
  };
  keys.optional("speed_up", format.speed_up, "How many times as fast as in the log they arrive.")
      .as_written()
      .positive()
      .defaults_to("1");
  keys.optional("columns", map_slot(declare_columns), "The file's own names for its columns.").as_written();
  keys.optional("header", format.header, "The names of the columns of a file that has no header.").as_written();
  keys.optional("time_unit", format.time_unit, "What a time of 1 is, in a column whose name does not end in a unit.")
      .as_written()
      .positive()
      .default_is("1 s; 1 ms in a Mooncake trace");
}

// Leaves of a log with arrivals the start that `count` or `duration` asks for.
void cut_short(RequestLog& log, const Load& load) {
  if (load.count > std::ssize(log.requests)) {
    throw InputError(fmt::format("the log has {} requests, fewer than 'count'. To use them again, give 'arrival'",
                                 log.requests.size()));
  }
  if (load.count) log.requests.resize(*load.count);
  if (load.duration) std::erase_if(log.requests, [&](const auto& logged) { return logged.arrival >= *load.duration; });
}

void take_request_log(Requests& requests, RequestLog log) {
  Load& load = requests.load;
  if (log.has_arrivals) {
    cut_short(log, load);
  } else {
    requests.arrival_assumed = !load.arrival;
    if (!load.arrival) load.arrival = std::make_shared<AtOnceArrival>();
    if (!load.count && !load.duration) load.count = std::ssize(log.requests);
  }
  requests.log = std::make_shared<const RequestLog>(std::move(log));
}

}  // namespace

void declare_request_log(Keys& keys, Requests& requests, const Model& model) {
  const auto format = std::make_shared<RequestLogFormat>();
  declare_log_format(
      keys, *format,
      {"When it came.", "Its prompt's length.", "Its answer's length.", "The ids of its prompt's blocks."});
  keys.optional("block_tokens", format->block_tokens, "The tokens that each of `hash_ids` stands for.")
      .as_written()
      .between(1, 1e9)
      .default_is("512");
  keys.file("file",
            "A log of requests: Azure's, Mooncake's, or any table with named columns. With `arrival`, it gives only "
            "their lengths.",
            [&requests, &model, format](const InputFile& file) {
              format->reads_arrivals = !requests.load.arrival;
              format->reads_input_tokens = std::holds_alternative<Transformer>(model.shape);
              format->reads_output_tokens = generates_tokens(model);
              take_request_log(requests, read_request_log(file, *format));
            });
  keys.at_most_one_of({{"arrival"}, {"speed_up", "time_unit"}});
  keys.at_most_one_of({{"input_tokens", "output_tokens", "shared_prefix"},
                       {"file", "speed_up", "columns", "header", "time_unit", "block_tokens"}});
  keys.replaces("file", {"count", "duration", "arrival"});
}

void declare(Keys& keys, ReplayWorkload& replay) {
  const auto format = std::make_shared<JobLogFormat>();
  declare_log_format(keys, *format,
                     {"Who submitted it.", "When it was submitted.", "When it started.", "When it ended.",
                      "How long it ran.", "How many GPUs it held.", "The longest that it was allowed to run.",
                      "When its holds and dependencies let it start.", "On how many nodes it ran.",
                      "How many instances it had, each with `gpus`.", "The type of its GPUs."});
  keys.optional("units_per_gpu", format->units_per_gpu,
                "How many of the log's processors, or other units, count as one GPU.")
      .as_written()
      .positive()
      .default_is("1");
  keys.optional("shards_per_gpu", format->shards_per_gpu, "How many of Slurm's `gres/shard` a GPU has.")
      .as_written()
      .at_least(1)
      .default_is("8, or the most that a job has on one node");
  keys.optional("gpu_tres", format->gpu_tres, "The ids of GPUs in Slurm's database. The first that a job has counts.")
      .as_written()
      .or_single()
      .between(1001, 1e9)
      .default_is("1001 and 1002; without those, a job's lowest above them");
  keys.file("file",
            "A log of jobs: Slurm's, PBS's, Philly's, the Standard Workload Format, or any table with named columns.",
            [&replay, format](const InputFile& file) {
              replay.log = std::make_shared<const JobLog>(read_job_log(file, *format));
            });
}

}  // namespace clustersim
