#pragma once

#include "scenarios/importers/log_format.h"
#include "workloads/kinds/serving/requests.h"

namespace clustersim {

struct RequestLogFormat : LogFormat {
  RequestLogFormat();

  std::int64_t block_tokens = 512;
};

// Reads Azure's and Mooncake's traces, and any table with named columns. Throws InputError.
RequestLog read_request_log(const InputFile& file, const RequestLogFormat& format);

}  // namespace clustersim
