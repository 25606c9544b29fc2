#include "scenarios/importers/request_log.h"

#include <fmt/core.h>

#include "scenarios/text/input_file.h"
#include "sim/random.h"

namespace clustersim {
namespace {

std::int64_t logged_tokens(const CsvReader& table, std::size_t column) {
  if (!table.has(column)) return 1;
  const std::int64_t tokens = table.integer(column);
  if (tokens > 1'000'000'000) table.fail(column, "a request has at most 1,000,000,000 tokens");
  return tokens;
}

// A block's id may be any text, such as a hash of 256 bits: only equality counts.
std::vector<std::int64_t> logged_blocks(std::string_view list) {
  std::vector<std::int64_t> blocks;
  for (const std::string_view id : split(list, "[](), ;\"'")) {
    blocks.push_back(static_cast<std::int64_t>(RandomStream(0, id)() >> 1U));
  }
  return blocks;
}

}  // namespace

RequestLogFormat::RequestLogFormat()
    : LogFormat({
          {{"arrival", "arrival_time", "arrival_timestamp", "arrived_at", "timestamp", "time", "datetime"},
           true,
           CsvColumn::Holds::time},
          {{"input_tokens", "context_tokens", "prompt_tokens", "request_tokens", "num_prefill_tokens", "input_length",
            "prompt_length", "input_len", "prompt_len", "prompt_size"},
           false,
           CsvColumn::Holds::count},
          {{"output_tokens", "generated_tokens", "completion_tokens", "response_tokens", "num_decode_tokens",
            "output_length", "output_len", "token_size"},
           false,
           CsvColumn::Holds::count},
          {{"hash_ids"}, false, CsvColumn::Holds::text},
      }) {}

RequestLog read_request_log(const InputFile& file, const RequestLogFormat& format) {
  enum Column : std::uint8_t { arrival, input, output, blocks };
  CsvReader table(file, format.named_columns(), format.header);
  RequestLog log{.block_tokens = format.block_tokens,
                 .has_input_tokens = table.has(Column::input),
                 .has_output_tokens = table.has(Column::output)};
  const bool is_mooncake = table.name(Column::arrival) == "timestamp" && table.name(Column::input) == "input_length" &&
                           (table.is_json() || table.has(Column::blocks));
  const Seconds unit = format.time_unit.value_or(Seconds{is_mooncake ? 1e-3 : 1});
  std::vector<Time> instants;
  while (table.next_row()) {
    if (table.has(Column::input) != log.has_input_tokens || table.has(Column::output) != log.has_output_tokens) {
      table.fail(Column::arrival, "this request and the first do not give the same lengths");
    }
    instants.push_back(table.instant(Column::arrival, unit));
    const LoggedRequest& request =
        log.requests.emplace_back(LoggedRequest{.input_tokens = logged_tokens(table, Column::input),
                                                .output_tokens = logged_tokens(table, Column::output),
                                                .prefix_blocks = logged_blocks(table.text(Column::blocks))});
    if (log.has_input_tokens && std::ssize(request.prefix_blocks) > request.input_tokens / log.block_tokens + 1) {
      table.fail(Column::blocks,
                 fmt::format("{} blocks of {} tokens are more than the prompt's {} tokens. Give this log's "
                             "'block_tokens', and its 'time_unit' if that is not Mooncake's 1 ms",
                             request.prefix_blocks.size(), log.block_tokens, request.input_tokens));
    }
  }
  if (log.requests.empty()) throw InputError(fmt::format("'{}' has a header but no requests", file.name));
  if (!is_mooncake) format.refuse_day_numbers(table, Column::arrival, instants);
  put_in_order(log.requests, &LoggedRequest::arrival, instants, format.speed_up);
  return log;
}

}  // namespace clustersim
