#pragma once

#include "scenarios/importers/log_format.h"
#include "workloads/kinds/serving/requests.h"

namespace clustersim {

struct RequestLogFormat : LogFormat {
  RequestLogFormat();

  std::int64_t block_tokens = 512;
  // A row that lacks one that is read is skipped, and the others may hold anything. Arrivals are read if it has any.
  bool reads_arrivals = true, reads_input_tokens = true, reads_output_tokens = true;
};

// Reads Azure's and Mooncake's traces, and any table with named columns. Throws InputError.
RequestLog read_request_log(const InputFile& file, const RequestLogFormat& format);

}  // namespace clustersim
