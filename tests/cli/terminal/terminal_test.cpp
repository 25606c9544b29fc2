#include <sstream>

#include "analysis/results/summary.h"
#include "cli/commands/command.h"
#include "cli/summary/summary.h"
#include "cli/terminal/text.h"
#include "sim/results/wording.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

using namespace std::string_literals;

Figures job_figures(const std::string& kind, const std::string& status, const Figures& own = {}) {
  Figures job{{"kind", kind}, {"status", status}, {"progress", 0.25}, {"start_s", 2.0}, {"wait_s", 2.0}, {"gpus", 8}};
  if (status == "completed") job.push_back({"end_s", 32.0});
  job.insert(job.end(), own.begin(), own.end());
  return job;
}

std::string summary_with(const Figures& jobs, const Figures& cluster = {}) {
  Figures summary{{"name", "test"s}, {"makespan_s", 60.0}, {"cluster", cluster}, {"jobs", jobs}};
  attach_summary_metrics(summary, builtin_job_kinds());
  return summary_text(summary);
}

int widest_line(const std::string& text) {
  std::istringstream lines(text);
  int widest = 0;
  for (std::string line; std::getline(lines, line);) widest = std::max(widest, display_width(line));
  return widest;
}

}  // namespace

TEST_CASE("Text that could steer a terminal is escaped") {
  CHECK(printable("a\x1b[2J\n\xff\u009b\u00e9") == "a\\x1b[2J\\x0a\\xff\\xc2\\x9b\u00e9");
  CHECK(printable_lines("a\r\nb") == "a\\x0d\nb");
}

TEST_CASE("A table aligns by the columns that characters take") {
  CHECK(text_table({{"\u8a13\u7df4", "1"}, {"cafe\u0301", "20"}, {"x", "300"}}, "lr", 1) ==
        " \u8a13\u7df4    1\n cafe\u0301   20\n x     300\n");
  CHECK(shortened("\u8a13\u7df4\u8a13\u7df4", 6) == "\u8a13...");
}

TEST_CASE("Lines break after a comma, else between words, else anywhere") {
  using Lines = std::vector<std::string>;
  CHECK(wrapped("mean 10 ms, p50 9 ms", 16) == Lines{"mean 10 ms,", "p50 9 ms"});
  CHECK(wrapped("one two three", 7) == Lines{"one two", "three"});
  CHECK(wrapped("abcdefg", 3) == Lines{"abc", "def", "g"});
}

TEST_CASE("Rounding never turns some into none or most into all") {
  CHECK(percent(0) == "0%");
  CHECK(percent(0.0001) == "<0.1%");
  CHECK(percent(0.4127) == "41.3%");
  CHECK(percent(0.9999) == ">99.9%");
  CHECK(percent(1) == "100%");
  CHECK(whole(-123456) == "-123,456");
}

TEST_CASE("A figure is shown in its declared unit") {
  const Figures job{figure("bus_bandwidth_bytes_per_s", Bandwidth{363e9}),
                    figure("tokens_per_s", Frequency{1250}),
                    {"ttft_s", Figures{figure("mean", Seconds{0.085}), figure("p99", Seconds{1.5})}},
                    {"memory_bytes", Figures{figure("total", Bytes{4e9}), figure("kv_cache", Bytes{1e9}),
                                             figure("other", Bytes{}), figure("weights", Bytes{3e9})}},
                    {"end_s", {}}};
  CHECK(shown(job, "bus_bandwidth_bytes_per_s") == "363 GB/s");
  CHECK(shown(job, "tokens_per_s") == "1,250");
  CHECK(shown(job, "ttft_s") == "mean 85 ms, p99 1.5 s");
  CHECK(shown(job, "end_s") == "-");
  CHECK(shown(job, "end_s.mean") == "-");
  CHECK(shown_parts(job, "memory_bytes") == "weights 3 GB (75%), kv cache 1 GB (25%)");
}

TEST_CASE("A key's ending is no unit") {
  CHECK(shown({{"plan_s", 0.5}}, "plan_s") == "0.5");
  CHECK(key_in_words("plan_s", Unit::number) == "plan s");
  CHECK(key_in_words("wait_w_s", Unit::seconds) == "wait w");
}

TEST_CASE("Figures fill a pattern") {
  const Figures job{{"name", "{gpus}"}, {"gpus", 1024}, {"failures", 0}, {"mfu", 0.413, {Unit::share}}, {"end_s", {}}};
  CHECK(filled(job, "{name}: {mfu} on {gpus:GPU} until {end_s}.") == "{gpus}: 41.3% on 1,024 GPUs until -.");
  CHECK(if_known(job, "until {end_s} at {mfu}").empty());
  CHECK(if_known(job, "{failures:failure}") == "0 failures");
  CHECK(if_any(job, "{failures:failure}").empty());
}

TEST_CASE("A name with a dot is found before a path that reads the same") {
  const Figures jobs{{"a", Figures{{"cost", 1}}}, {"a.cost", 2}};
  CHECK(number_at(jobs, "a.cost") == 2);
}

TEST_CASE("The summary says how each job ended") {
  const std::string text = summary_with({{"a.1", job_figures("fixed", "completed")},
                                         {"b", job_figures("fixed", "running")},
                                         {"c", Figures{{"kind", "stream"s}, {"status", "waiting"s}}}});
  CHECK_THAT(text, says("3 jobs (1 running, 1 waiting)"));
  CHECK_THAT(text, says("a.1: fixed on 8 GPUs, waited 2 s, completed in 30 s\n"));
  CHECK_THAT(text, says("still running after 58 s, 25% done\n"));
  CHECK_THAT(text, says("c: stream, still waiting in the queue\n"));
}

TEST_CASE("A kind without a block shows its own figures") {
  CHECK_THAT(summary_with({{"a", job_figures("render", "completed", {figure("frame_time_s", Seconds{0.04})})}}),
             says("30 s\n  frame time    40 ms\n"));
}

TEST_CASE("The summary points out oversubscription that no traffic met") {
  const std::string note = "no traffic reached the uplinks";
  CHECK_THAT(summary_with({}, {{"oversubscription", 3.0}, {"uplinks_used", false}}), says(note));
  CHECK_THAT(summary_with({}, {{"oversubscription", 3.0}, {"uplinks_used", true}}), !says(note));
  CHECK_THAT(summary_with({}, {{"oversubscription", 1.0}, {"uplinks_used", false}}), !says(note));
}

TEST_CASE("Long names and many jobs stay within the line") {
  Figures jobs(3, {std::string(300, 'n'), job_figures("stream", "not-submitted")});
  CHECK(widest_line(summary_with(jobs)) <= line_width);
  jobs.resize(100, jobs.front());
  CHECK(widest_line(summary_with(jobs)) <= line_width);
  CHECK_THAT(summary_with(jobs), says("and 60 more"));
}

TEST_CASE("Numbers on the command line are read as written") {
  std::optional<std::uint64_t> seed;
  const Argument option{"-s,--seed", "", &seed};
  assign(option, "010");
  CHECK(seed == 10U);
  CHECK_THROWS_WITH(assign(option, "-1"), says("--seed needs a whole number, 0 or more"));
  CHECK_THROWS_WITH(assign(option, "1.5"), says("not '1.5'"));
  double share = 0;
  CHECK_THROWS_WITH(assign({"--share", "", &share}, "nan"), says("needs a number"));
}

}  // namespace clustersim
