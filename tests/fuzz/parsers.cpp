// libFuzzer's entry to each parser. FUZZ_PARSER names one, and tests/fuzz/seeds/NAME holds its first inputs. Any input
// may be refused with an InputError; another exception, a crash or a hang is a fault.
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "analysis/import/cluster_import.h"
#include "scenarios/importers/chakra.h"
#include "scenarios/importers/hugging_face.h"
#include "scenarios/importers/job_logs/job_log.h"
#include "scenarios/importers/nccl_tests.h"
#include "scenarios/importers/request_log.h"
#include "scenarios/importers/vllm_bench.h"
#include "scenarios/load.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"
#include "sim/registry.h"
#include "workloads/kinds/execution_trace/execution_trace.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {
namespace {

void expect(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

// What the program wrote, it must read.
auto reading_back(const auto& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

void fuzz_yaml(const InputFile& file) {
  const TreePtr tree = parse_yaml(file);
  const TreePtr again = reading_back([&] { return parse_yaml(input_from_text(to_yaml(*tree), "again")); });
  expect(again->entries.size() == tree->entries.size(), "YAML changed when it was written and read");
}

void fuzz_quantity(const InputFile& file) {
  for (const Dimension dimension : {Dimension{}, dimension_of(Seconds{}), dimension_of(Bandwidth{}),
                                    dimension_of(Bytes{}), dimension_of(Frequency{}), dimension_of(Money{})}) {
    try {
      std::string currency;
      const double value = parse_quantity(file.text, dimension, currency);
      const std::string printed = print_quantity(value, dimension, currency);
      expect(reading_back([&] { return parse_quantity(printed, dimension, currency); }) == value, printed.c_str());
    } catch (const InputError&) {
      continue;  // it may be of the next dimension
    }
  }
}

void fuzz_requests(const InputFile& file) {
  const RequestLog log = read_request_log(file, {});
  expect(log.requests.front().arrival == Seconds{}, "the first request is not at the start");
  expect(std::ssize(log.requests) + log.skipped_rows() == log.rows, "a row is neither a request nor skipped");
}

void fuzz_jobs(const InputFile& file) {
  const JobLog log = read_job_log(file, {});
  std::int64_t rows = std::ssize(log.jobs);
  for (const std::int64_t skipped : log.skipped) rows += skipped;
  expect(rows == log.rows, "a row is neither a job nor skipped");
  expect(log.jobs.front().relation == LoggedJob::Relation::none, "the first job follows another");
  for (const LoggedJob& job : log.jobs) {
    expect(job.gpus >= 0 && job.gpus <= 2e9 && job.instances > 0, "a job has no size");
    expect(job.duration > Seconds{} && job.submit >= Seconds{} && job.wait.value_or(Seconds{}) >= Seconds{},
           "a job goes back in time");
  }
}

void fuzz_nccl_tests(const InputFile& file) {
  const NcclLog log = read_nccl_tests(file).value_or(NcclLog{});
  for (const NcclTable& table : log.tables) expect(table.ranks > 1 && !table.rows.empty(), "a table cannot be run");
}

void fuzz_vllm_bench(const InputFile& file) {
  const ServingBenchmarks read = read_vllm_bench(file).value_or(ServingBenchmarks{});
  for (const ServingBenchmark& run : read.runs) {
    expect(run.requests > 0 && run.input_tokens > 0 && run.concurrency.value_or(1) > 0, "a run cannot be simulated");
  }
}

void fuzz_scenario(const InputFile& file) {
  // A scenario may name files, and a device's may never end.
  if (file.text.find("/dev") != std::string::npos || file.text.find("/proc") != std::string::npos) return;
  const std::string resolved = ScenarioSource::from_text(file.text).load().resolved;
  reading_back([&] { return ScenarioSource::from_text(resolved).load(); });
}

// The ranks' files, with "RANK" between them. Whatever is accepted must run to its end.
void fuzz_chakra(const InputFile& file) {
  const std::string& bytes = file.text;
  std::vector<std::string> ranks;
  for (std::size_t start = 0, end = 0; end != std::string::npos && ranks.size() < 8; start = end + 4) {
    end = bytes.find("RANK", start);
    ranks.push_back(bytes.substr(start, end - start));
  }
  ExecutionTraceWorkload job;
  job.trace = std::make_shared<const ExecutionTrace>(
      read_chakra({static_cast<int>(ranks.size()), [](int rank) { return std::to_string(rank); },
                   [&](int rank) { return ranks[rank]; }},
                  {{"1", {0}}}));
  static const Scenario setting =
      ScenarioSource::from_text(
          "cluster: {nodes: {a: {server: dgx-h100, count: 1}}}\njobs: {a: {kind: fixed, gpus: 1, duration: 1 s}}")
          .load()
          .scenario;
  Scenario scenario = setting;
  scenario.jobs.front() = with_workload(scenario.jobs.front(), job);
  expect(simulate(scenario).by_job.front().outcome.status == JobStatus::completed, "a trace did not run to its end");
}

// Include reads only plain files, but some of the kernel's look like them.
void fuzz_import(const InputFile& file) {
  if (file.text.find("proc/") != std::string::npos || file.text.find("sys/") != std::string::npos) return;
  const std::string yaml = import_cluster({file}, {}).yaml;
  reading_back([&] { return parse_yaml(input_from_text(yaml, "imported")); });
}

using FuzzedParser = void (*)(const InputFile&);

void fuzz_model(const InputFile& file) {
  from_hugging_face(parse_yaml(file), [](const Tree&) { return nullptr; });
}

FuzzedParser chosen_parser() {
  const Registry<FuzzedParser> parsers{{"chakra", fuzz_chakra},     {"yaml", fuzz_yaml},
                                       {"quantity", fuzz_quantity}, {"nccl-tests", fuzz_nccl_tests},
                                       {"requests", fuzz_requests}, {"jobs", fuzz_jobs},
                                       {"scenario", fuzz_scenario}, {"model", fuzz_model},
                                       {"import", fuzz_import},     {"vllm-bench", fuzz_vllm_bench}};
  const char* name = std::getenv("FUZZ_PARSER");
  for (const auto& parser : parsers) {
    if (name != nullptr && parser.name == name) return parser.value;
  }
  throw std::invalid_argument("set FUZZ_PARSER to the name of a folder in tests/fuzz/seeds");
}

}  // namespace
}  // namespace clustersim

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto parse = clustersim::chosen_parser();
  try {
    const std::string bytes(data, data + size);
    const bool is_binary = parse == clustersim::fuzz_chakra;
    parse(is_binary ? clustersim::InputFile{.text = bytes} : clustersim::input_from_bytes(bytes, "input"));
  } catch (const clustersim::InputError&) {
    return 0;
  }
  return 0;
}
