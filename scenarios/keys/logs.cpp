#include "scenarios/importers/job_log.h"
#include "scenarios/importers/request_log.h"
#include "scenarios/keys/builtin.h"
#include "scenarios/language/form.h"

namespace clustersim {
namespace {

// A log's format is used up in reading it, so the resolved scenario keeps those keys as they were written.
class VerbatimForm : public Form {
 public:
  explicit VerbatimForm(Slot slot) : slot_(std::move(slot)) {}

  TreePtr read(const Given& given, Reader& reader) const override { return slot_->read(given, reader); }
  TreePtr write(const TreePtr& written, const KeyRules& /*key*/, Reader& /*reader*/) const override { return written; }
  Shape shape(const KeyRules& key, Reader& reader) const override { return slot_->shape(key, reader); }

 private:
  Slot slot_;
};

Slot verbatim(Slot slot) { return std::make_shared<VerbatimForm>(std::move(slot)); }

// `helps` are for the format's columns, in their order.
void declare_log_format(Keys& keys, LogFormat& format, const std::vector<std::string_view>& helps) {
  const auto declare_columns = [&format, helps](Keys& columns) {
    for (std::size_t i = 0; i < helps.size(); ++i) {
      columns.optional(format.columns[i].names.front(), format.titles[i], helps[i]);
    }
  };
  keys.optional("speed_up", verbatim(slot_of(format.speed_up)), "How many times as fast as in the log they arrive.")
      .positive()
      .defaults_to("1");
  keys.optional("columns", verbatim(map_slot(declare_columns)), "The file's own names for its columns.");
  keys.optional("header", verbatim(slot_of(format.header)), "The names of the columns of a file that has no header.");
  keys.optional("time_unit", verbatim(slot_of(format.time_unit)),
                "What a time of 1 is, in a column whose name does not end in a unit.")
      .positive()
      .default_is("1 s; 1 ms in a Mooncake trace");
}

}  // namespace

void declare_request_log(Keys& keys, Requests& requests) {
  const auto format = std::make_shared<RequestLogFormat>();
  declare_log_format(
      keys, *format,
      {"When it came.", "Its prompt's length.", "Its answer's length.", "The ids of its prompt's blocks."});
  keys.optional("block_tokens", verbatim(slot_of(format->block_tokens)),
                "The tokens that each of `hash_ids` stands for.")
      .between(1, 1e9)
      .default_is("512");
  keys.file("file", "A log of requests: Azure's, Mooncake's, or any table with named columns.",
            [&requests, format](const InputFile& file) {
              requests.log = std::make_shared<const RequestLog>(read_request_log(file, *format));
            });
  keys.one_of({{"count", "duration", "arrival", "input_tokens", "output_tokens", "shared_prefix"},
               {"file", "speed_up", "columns", "header", "time_unit", "block_tokens"}});
}

void declare(Keys& keys, ReplayWorkload& replay) {
  const auto format = std::make_shared<JobLogFormat>();
  declare_log_format(keys, *format,
                     {"Who submitted it.", "When it was submitted.", "When it started.", "When it ended.",
                      "How long it ran.", "How many GPUs it held.", "The longest that it was allowed to run."});
  keys.optional("units_per_gpu", verbatim(slot_of(format->units_per_gpu)),
                "How many of the log's processors, or other units, count as one GPU.")
      .positive()
      .default_is("1");
  keys.file("file", "A log of jobs: sacct's, the Standard Workload Format, or any table with named columns.",
            [&replay, format](const InputFile& file) {
              replay.log = std::make_shared<const JobLog>(read_job_log(file, *format));
            });
}

}  // namespace clustersim
