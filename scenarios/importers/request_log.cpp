#include "scenarios/importers/request_log.h"

#include <fmt/core.h>

#include <set>

#include "scenarios/text/input_file.h"
#include "sim/random.h"

namespace clustersim {
namespace {

// A block's id may be any text, such as a hash of 256 bits: only equality counts.
std::vector<std::int64_t> logged_blocks(std::string_view list) {
  std::vector<std::int64_t> blocks;
  for (const std::string_view id : split(list, "[](), ;\"'")) {
    blocks.push_back(static_cast<std::int64_t>(RandomStream(0, id)() >> 1U));
  }
  return blocks;
}

// Columns that would change a request's cost, and what happens instead.
struct UnusedColumn {
  std::vector<std::string> names;
  const char* instead;
  std::size_t harmless_values = 0;  // so many different ones need no warning
};

std::vector<UnusedColumn> unused_columns() {
  return {
      {{"num_inference_steps", "inference_steps", "denoising_steps", "num_steps", "steps"},
       "every request has the job's 'requests.denoising_steps'"},
      {{"resolution", "image_size", "width", "height"}, "every request has the job's 'requests.resolution'"},
      {{"num_frames", "frames"}, "every request has the job's 'requests.frames'"},
      {{"num_images_per_prompt", "num_outputs", "best_of", "batch_size", "num_requests", "request_count"},
       "each row is one request with one answer"},
      {{"num_images"}, "images add nothing to a row's cost"},
      {{"cached_tokens", "cache_read_input_tokens", "prefix_length", "prefix_len"},
       "only 'hash_ids' says what is found in the cache"},
      {{"reasoning_tokens"}, "an answer has only its 'output_tokens'"},
      {{"model", "model_name", "model_id"}, "it names several, and the job's model serves them all", 1},
  };
}

class RequestLogReader {
 public:
  RequestLogReader(const InputFile& file, const RequestLogFormat& format)
      : format_(format),
        reads_{false, format.reads_input_tokens, format.reads_output_tokens},
        table_(file, columns_to_read(format), format.header) {}

  RequestLog read() {
    for (; table_.next_row(); ++log_.rows) {
      note_columns();
      if (const std::optional<Column> lacking = first_lacking()) {
        ++log_.skipped[*lacking];
      } else {
        read_row();
        note_unused_columns();
      }
    }
    if (log_.requests.empty()) refuse_empty();
    log_.block_tokens = format_.block_tokens;
    log_.has_arrivals = reads_[arrival];
    if (!log_.has_arrivals) return std::move(log_);
    if (const auto doubt = is_mooncake_ ? std::nullopt : format_.refuse_day_numbers(table_, arrival, instants_)) {
      log_.warnings.push_back(*doubt);
    }
    put_in_order(log_.requests, &LoggedRequest::arrival, instants_, format_.speed_up);
    return std::move(log_);
  }

 private:
  // The first three are as in RequestLog::lacks.
  enum Column : std::uint8_t { arrival, input, output, blocks, first_unused };

  static std::vector<CsvColumn> columns_to_read(const RequestLogFormat& format) {
    std::vector<CsvColumn> columns = format.named_columns();
    // Without arrivals, these keys would do nothing, and a model that reads no tokens would get nothing from the log.
    if (format.reads_arrivals && (format.speed_up != 1 || format.time_unit || !format.reads_input_tokens)) {
      columns[arrival].required = true;
    }
    // The others still help to find the header.
    if (!format.reads_arrivals) columns[arrival].holds = CsvColumn::Holds::text;
    if (!format.reads_input_tokens) columns[input].holds = CsvColumn::Holds::text;
    if (!format.reads_output_tokens) columns[output].holds = CsvColumn::Holds::text;
    for (const UnusedColumn& unused : unused_columns())
      columns.push_back({unused.names, false, CsvColumn::Holds::text});
    return columns;
  }

  // Warns once of each. A blank or a 0 changes no cost.
  void note_unused_columns() {
    for (std::size_t i = 0; i < unused_.size(); ++i) {
      const std::size_t column = first_unused + i;
      std::set<std::string>& values = unused_values_[i];
      if (!table_.has(column) || values.size() > unused_[i].harmless_values) continue;
      if (table_.is_known(column) && table_.text(column) != "0") values.emplace(table_.text(column));
      if (values.size() <= unused_[i].harmless_values) continue;
      log_.warnings.push_back(
          fmt::format("the column '{}' of its log is not used: {}", table_.name(column), unused_[i].instead));
    }
  }

  // Any line of JSON may be the first to have a key.
  void note_columns() {
    for (const Column column : {arrival, input, output}) has_[column] = has_[column] || table_.has(column);
    if (reads_[arrival] || !format_.reads_arrivals || !has_[arrival]) return;
    reads_[arrival] = true;
    log_.skipped = {log_.rows};
    log_.requests.clear();
  }

  std::optional<Column> first_lacking() const {
    for (const Column column : {arrival, input, output}) {
      if (reads_[column] && !table_.is_known(column)) return column;
    }
    return std::nullopt;
  }

  std::int64_t tokens(Column column) const {
    const std::int64_t tokens = reads_[column] ? table_.integer(column) : 1;
    if (tokens > 1'000'000'000) table_.fail(column, "a request has at most 1,000,000,000 tokens");
    return tokens;
  }

  void read_row() {
    is_mooncake_ = is_mooncake_ || (table_.name(arrival) == "timestamp" && table_.name(input) == "input_length" &&
                                    (table_.is_json() || table_.has(blocks)));
    if (reads_[arrival]) {
      instants_.push_back(table_.instant(arrival, format_.time_unit.value_or(Seconds{is_mooncake_ ? 1e-3 : 1})));
    }
    LoggedRequest& request =
        log_.requests.emplace_back(LoggedRequest{.input_tokens = tokens(input), .output_tokens = tokens(output)});
    if (!reads_[input] || !table_.is_known(blocks)) return;
    request.prefix_blocks = logged_blocks(table_.text(blocks));
    if (std::ssize(request.prefix_blocks) > request.input_tokens / format_.block_tokens + 1) {
      table_.fail(blocks, fmt::format("{} blocks of {} tokens are more than the prompt's {} tokens. Give this log's "
                                      "'block_tokens', and its 'time_unit' if that is not Mooncake's 1 ms",
                                      request.prefix_blocks.size(), format_.block_tokens, request.input_tokens));
    }
  }

  [[noreturn]] void refuse_empty() const {
    if (log_.rows == 0) throw InputError("this log has a header but no requests");
    for (const Column column : {input, output}) {
      if (!reads_[column] || has_[column]) continue;
      throw InputError(fmt::format(
          "the log has no column for '{0}', which this model's requests need. Name it: columns: {{{0}: NAME}}",
          format_.columns[column].names.front()));
    }
    throw InputError("this log has no request to serve: " + log_.skipped_in_words());
  }

  const RequestLogFormat& format_;
  std::vector<UnusedColumn> unused_ = unused_columns();
  std::vector<std::set<std::string>> unused_values_{unused_.size()};
  std::array<bool, 3> reads_, has_{};
  CsvReader table_;
  RequestLog log_;
  std::vector<Time> instants_;
  bool is_mooncake_ = false;
};

}  // namespace

RequestLogFormat::RequestLogFormat()
    : LogFormat({
          {{"arrival", "arrival_time", "arrival_timestamp", "arrived_at", "timestamp", "time", "datetime"},
           false,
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
  return RequestLogReader(file, format).read();
}

}  // namespace clustersim
