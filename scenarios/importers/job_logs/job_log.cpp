#include "scenarios/importers/job_logs/job_log.h"

#include <fmt/core.h>

#include "scenarios/importers/job_logs/readers.h"

namespace clustersim {

JobLog read_job_log(const InputFile& file, const JobLogFormat& format) {
  struct Layout {
    const char* name;
    bool (*is)(const InputFile&);
    void (*read)(const InputFile&, JobRows&);
  };
  JobRows rows(format);
  for (const Layout& layout :
       {Layout{"Philly's JSON", is_philly_log, read_philly_log}, Layout{"sacct's JSON", is_sacct_json, read_sacct_json},
        Layout{"a PBS accounting log", is_pbs_log, read_pbs_log}}) {
    if (!layout.is(file)) continue;
    if (format.time_unit || !format.header.empty() || !std::ranges::all_of(format.titles, &std::string::empty)) {
      throw InputError(
          fmt::format("this is {}, whose fields are known. Remove 'columns', 'header' and 'time_unit'", layout.name));
    }
    layout.read(file, rows);
    return rows.finish();
  }
  read_job_table(file, rows);
  return rows.finish();
}

}  // namespace clustersim
