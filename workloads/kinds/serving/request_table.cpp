#include "workloads/kinds/serving/request_table.h"

namespace clustersim {

TableSchema requests_schema() {
  return {
      "requests",
      "One request, in the order in which they left",
      {id_column("job", "The job, as in /jobs"), id_column("request", "Its place among the job's arrivals, from 0"),
       code_column("outcome", "outcome"), id_column("replica", "The replica that made its output, or -1"),
       id_column("prefill_replica", "The replica of a separate prefill pool, or -1"),
       id_column("input_tokens", "Tokens of the prompt"), id_column("output_tokens", "Tokens asked for"),
       id_column("cached_tokens", "Tokens of the prompt that were found in the prefix cache"),
       id_column("preemptions", "How often it was evicted from the KV cache"), seconds_column("arrival_s", "Arrival"),
       seconds_column("queue_s", "Time spent waiting to be admitted; NaN if it never was"),
       seconds_column("first_token_s", "When its first token came; NaN if it never did"),
       seconds_column("end_s", "When its last token came; NaN if it never did")}};
}

TableSchema serving_series_schema() {
  return {"series/serving",
          "One time bin of one serving job",
          {id_column("job", "The job, as in /jobs"),
           seconds_column("start_s", "Start of the bin"),
           seconds_column("end_s", "End of the bin"),
           {"in_flight", ColumnType::real, "1", "Mean number of requests in the service, waiting or running"},
           {"batch_size", ColumnType::real, "1", "Mean number of sequences running on a replica that decodes"},
           {"kv_cache_use", ColumnType::real, "1", "Mean share of such a replica's KV cache that requests hold"}}};
}

RequestTable::RequestTable(Trace& trace, std::int64_t job) : table_(trace.table(requests_schema())), job_(job) {
  for (const char* outcome : {"completed", "rejected", "unfinished"}) trace.code("outcome", outcome);
}

void RequestTable::add(const Request& request, RequestOutcome outcome, Time end) const {
  if (!table_) return;
  table_.add({job_, request.id, static_cast<std::int64_t>(outcome), request.replica, request.prefill_replica,
              request.input_tokens, request.output_tokens, request.cached_tokens, request.preemptions,
              time_cell(request.arrival), time_cell(request.admitted ? request.queued : Time::never()),
              time_cell(request.first_token), time_cell(outcome == RequestOutcome::completed ? end : Time::never())});
}

}  // namespace clustersim
