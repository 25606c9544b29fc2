#pragma once

#include <cstdint>

#include "workloads/job/trace.h"
#include "workloads/kinds/serving/request.h"

namespace clustersim {

// In the order of their codes in /requests.
enum class RequestOutcome : std::uint8_t { completed, rejected, unfinished };

// The tables that serving jobs write.
TableSchema requests_schema();
TableSchema serving_series_schema();

class RequestTable {
 public:
  RequestTable(Trace& trace, std::int64_t job);

  void add(const Request& request, RequestOutcome outcome, Time end) const;

 private:
  Table table_;
  std::int64_t job_;
};

}  // namespace clustersim
