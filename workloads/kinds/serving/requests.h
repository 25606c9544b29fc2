#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "workloads/job/arrival.h"
#include "workloads/kinds/serving/request.h"
#include "workloads/performance/models/layer_list.h"

namespace clustersim {

struct LoggedRequest {
  Seconds arrival;  // from the job's start
  std::int64_t input_tokens = 1;
  std::int64_t output_tokens = 1;
  std::vector<std::int64_t> prefix_blocks;  // equal ids hold equal tokens; a part-filled last block is not shared
};

struct RequestLog {
  std::vector<LoggedRequest> requests;  // in the order of arrival
  std::int64_t block_tokens = 512;
  bool has_input_tokens = true;
  bool has_output_tokens = true;
};

// Each prompt starts with one of `groups` texts, all as likely, such as system prompts.
struct SharedPrefix {
  std::int64_t tokens = 0;
  std::int64_t groups = 1;
};

// The `requests` key: a log, or else a load and the laws of its lengths.
struct Requests {
  std::shared_ptr<const RequestLog> log;

  Load load;
  std::optional<Distribution> input_tokens, output_tokens;  // one token when left out
  std::optional<SharedPrefix> shared_prefix;
  Media media;

  std::int64_t warm_up = 0;  // no key: a search leaves out this many first requests, in place of `simulation.warm_up`
};

Load load_of(const Requests& requests);
// Whether they all come at once, so that nobody waits for one of them.
bool is_offline(const Requests& requests);
// A fair sample has this many bursts, or this many requests from each client of a closed loop.
inline constexpr double fewest_cycles = 20;
// The peak rate of a pattern that is too slow to sample, such as a day. A service must keep up with it for long.
std::optional<Frequency> held_peak(const Requests& requests);
std::int64_t prefix_block_tokens(const Requests& requests);
// The mean of a request's input and output together.
double mean_tokens(const Requests& requests);

// Gives each request its lengths and its prefix, whatever serves it.
class RequestSource {
 public:
  RequestSource(const Requests& requests, const RandomStream& random);

  // Call it for each `request.id` in turn.
  void describe(Request& request);

 private:
  const Requests& requests_;
  RandomStream inputs_, outputs_, prefixes_;
};

}  // namespace clustersim
