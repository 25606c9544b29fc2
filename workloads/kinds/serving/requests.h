#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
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
  // Why a row is skipped.
  struct Lack {
    const char* key;
    const char* words;
  };
  static constexpr std::array<Lack, 3> lacks{{{"no_arrival", "with no arrival time"},
                                              {"no_input_tokens", "with no prompt length"},
                                              {"no_output_tokens", "with no answer length"}}};

  std::int64_t skipped_rows() const;
  std::string skipped_in_words() const;  // "2 with no arrival time, 1 with no prompt length"

  std::vector<LoggedRequest> requests;  // in the order of arrival, or else of the file
  bool has_arrivals = true;
  std::int64_t block_tokens = 512;
  std::int64_t rows = 0;
  std::array<std::int64_t, lacks.size()> skipped{};
  std::vector<std::string> warnings;  // of its reader
};

// Each prompt starts with one of `groups` texts, all as likely, such as system prompts.
struct SharedPrefix {
  std::int64_t tokens = 0;
  std::int64_t groups = 1;
};

// The `requests` key. Lengths come from a log or from laws, and arrivals from a log that has them or else the load.
struct Requests {
  bool is_replay() const { return log && log->has_arrivals; }

  std::shared_ptr<const RequestLog> log;

  Load load;
  bool arrival_assumed = false;                             // neither the log nor the user says when they come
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
double mean_input_tokens(const Requests& requests);
double mean_output_tokens(const Requests& requests);
inline double mean_tokens(const Requests& requests) {
  return mean_input_tokens(requests) + mean_output_tokens(requests);
}
// Of what its log lacks.
std::vector<std::string> warnings(const Requests& requests);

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
