#include "scenarios/importers/nccl_tests.h"

#include <fmt/core.h>

#include "scenarios/text/input_file.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

constexpr const char* new_nccl_header =
    "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";

std::string nccl_rank_lines(int ranks, int per_host) {
  std::string lines;
  for (int rank = 0; rank < ranks; ++rank) {
    lines += fmt::format("#  Rank {:2} Group  0 Pid 71 on  n{} device  {} [0x1b] NVIDIA H100\n", rank, rank / per_host,
                         rank % per_host);
  }
  return lines;
}

// 1.6 GB in 8 ms, which is 200 GB/s. `middle` is what stands between the type and the time.
std::string nccl_row(int parts, const char* middle, double factor, const char* wrong = "0",
                     const char* in_place = "0") {
  return fmt::format(" 1600000000 {0} float {1} 8000.0 200.00 {2:.2f} {3} 8100.0 197.53 {4:.2f} {5}\n",
                     400'000'000 / parts, middle, 200 * factor, wrong, 197.53 * factor, in_place);
}

NcclLog nccl_log(const std::string& text, const NcclHints& hints = {}, const char* name = "run.log") {
  return read_nccl_tests(input_from_bytes(text, name), hints).value_or(NcclLog{});
}

// "all-reduce 16"
std::string op_and_ranks(const std::string& text, const NcclHints& hints = {}, const char* name = "run.log") {
  const NcclTable table = nccl_log(text, hints, name).tables.at(0);
  return fmt::format("{} {}", name_of(table.op), table.ranks);
}

TEST_CASE("An nccl-tests table is read through prefixes and NCCL's messages") {
  const std::string prefix = GENERATE(
      "", "[1,0]<stdout>:", " 0: ", "(head, rank=0, pid=38) [1,0]<stdout>:", "2031-01-02T03:04:05.678Z ", "\x1b[32m");
  std::string text =
      "\nn0:7:7 [0] NCCL INFO NCCL_ALGO set by environment to Ring\n"
      "# nThread 1 nGpus 1 minBytes 1 maxBytes 1600000000 step: 2(factor)\n" +
      nccl_rank_lines(16, 4) + new_nccl_header +
      "    0    0 float sum -1 0.11 0.00 0.00 0 0.10 0.00 0.00 0\n"
      " 1024  256 float sum -1n0:7:7 [0] NCCL INFO Launch mode Parallel\n"
      "n1:9:9 [1] NCCL INFO 16 coll channels, 16 p2p channels, 2 p2p channels per peer\n"
      "   32.00 0.03 0.06 0 31.00 0.03 0.06 0\n" +
      nccl_row(1, "sum -1", 1.875) + "# Avg bus bandwidth    : 187.5";
  replace_all(text, "\n", "\r\n" + prefix);
  const NcclLog log = nccl_log(text);
  CHECK(log.warnings.empty());
  REQUIRE(log.tables.size() == 1);
  const NcclTable& table = log.tables[0];
  CHECK(table.op == CollectiveOp::all_reduce);
  CHECK(table.ranks == 16);
  CHECK(table.ranks_per_node == 4);
  CHECK(table.gpu == "NVIDIA H100");
  CHECK(table.algorithm == "ring");
  REQUIRE(table.rows.size() == 2);
  CHECK(table.rows[0].size.value == 1024);
  CHECK_THAT(table.rows[0].time.value, WithinRel(32e-6, 1e-12));
  CHECK(table.rows[1].size.value == 1.6e9);
  CHECK_THAT(table.rows[1].time.value, WithinRel(8e-3, 1e-12));
}

TEST_CASE("The columns of an nccl-tests table tell its operation and ranks") {
  const std::string header = new_nccl_header;
  CHECK(op_and_ranks(header + nccl_row(1, "sum -1", 1.75)) == "all-reduce 8");
  CHECK(op_and_ranks(header + nccl_row(8, "sum -1", 0.875)) == "reduce-scatter 8");
  CHECK(op_and_ranks(header + nccl_row(1000, "none -1", 0.999)) == "all-gather 1000");
  CHECK(op_and_ranks(header + nccl_row(8, "none -1", 0.875, "0", "N/A")) == "all-to-all 8");
  const std::string pair = nccl_rank_lines(2, 2) + header;
  CHECK(op_and_ranks(pair + nccl_row(1, "sum -1", 1)) == "all-reduce 2");
  CHECK(op_and_ranks(pair + nccl_row(1, "sum -1", 1, "0", "N/A")) == "send-recv 2");
  CHECK(op_and_ranks(pair + nccl_row(1, "none 0", 1)) == "broadcast 2");
  CHECK(op_and_ranks(pair + nccl_row(8, "none -1", 0.875)) == "all-gather 8");  // its list of ranks was cut

  const auto old = [](const char* columns) {
    return fmt::format("# size count type {} time algbw busbw error\n", columns);
  };
  CHECK(op_and_ranks(old("redop") + nccl_row(1, "sum", 1.5, "2e-07", "1e-07")) == "all-reduce 4");
  CHECK(op_and_ranks(old("") + nccl_row(8, "", 0.875, "N/A", "N/A")) == "all-gather 8");
  CHECK(op_and_ranks(old("redop") + nccl_row(8, "", 0.875, "N/A", "N/A")) == "all-to-all 8");
}

TEST_CASE("What an nccl-tests table leaves in doubt is asked for") {
  const std::string unchecked = new_nccl_header + nccl_row(8, "none -1", 0.875, "N/A", "N/A");
  CHECK_THROWS_WITH(nccl_log(unchecked), says("run.log:2") && says("all-gather or all-to-all") && says("--op"));
  CHECK(op_and_ranks(unchecked, {.op = CollectiveOp::all_gather}) == "all-gather 8");
  CHECK(op_and_ranks(unchecked, {}, "AllToAll_8.txt") == "all-to-all 8");
  CHECK(op_and_ranks("# Collective test starting: alltoall_perf\n" + unchecked, {}, "allgather.log") == "all-to-all 8");
  CHECK_THROWS_WITH(nccl_log(unchecked, {.op = CollectiveOp::all_reduce}), says("not those of all-reduce on 8 ranks"));

  const std::string large = new_nccl_header + nccl_row(1, "sum -1", 2 * 1023.0 / 1024);
  CHECK_THROWS_WITH(nccl_log(large), says("--gpus"));
  CHECK(op_and_ranks(large, {.ranks = 1024}) == "all-reduce 1024");
  CHECK_THROWS_WITH(nccl_log(nccl_rank_lines(8, 5) + new_nccl_header + nccl_row(1, "sum -1", 1.75)),
                    says("5 ranks on 'n0' and 3 on 'n1'"));
}

TEST_CASE("What cannot be used of an nccl-tests log is skipped aloud") {
  const std::string table = nccl_rank_lines(8, 8) + new_nccl_header;
  const NcclLog log = nccl_log(table + nccl_row(1, "sum 0", 1) + table + nccl_row(1, "sum -1", 1.75, "3") +
                               " 3200000000 800000000 float sum -1 160");
  REQUIRE(log.tables.size() == 1);
  CHECK(log.tables[0].rows.size() == 1);
  REQUIRE(log.warnings.size() == 3);
  CHECK_THAT(log.warnings[0], says("run.log:21") && says("cut short"));
  CHECK_THAT(log.warnings[1], says("run.log:10") && says("not simulated"));
  CHECK_THAT(log.warnings[2], says("run.log:20") && says("wrong values"));

  CHECK_THAT(nccl_log(table + "n0: Test NCCL failure common.cu:1\n").warnings.at(0), says("Did the run fail?"));
  CHECK_THAT(nccl_log(table + " 1600000000 400000000 float sum -1 8.0 200.00 350.00 0\n").warnings.at(0),
             says("microseconds"));
  CHECK_FALSE(read_nccl_tests(input_from_bytes("gpus,step_time_s\n8,2\n", "steps.csv")));
}

}  // namespace
}  // namespace clustersim
