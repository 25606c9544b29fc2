#include "sim/warnings.h"

#include <fmt/core.h>

#include "tests/support/catch.h"

namespace clustersim {
namespace {

using WarningLines = std::vector<std::string>;

TEST_CASE("warnings come most serious first, and otherwise in their order") {
  Warnings warnings;
  warnings.add({"a remark", Severity::note});
  warnings.add({"one doubt"});
  warnings.add(job_warning("a", "it was given up", Severity::serious));
  warnings.add({"another doubt"});
  warnings.add({"one doubt"});
  CHECK(warnings.lines() == WarningLines{"job 'a': it was given up", "one doubt", "another doubt", "a remark"});
}

TEST_CASE("like warnings become one line that names their subjects") {
  Warnings warnings;
  for (const char* job : {"a", "b", "c", "a"}) warnings.add(job_warning(job, "it has no limit"));
  warnings.add(node_group_warning("a", "it has no limit"));
  Warnings others;
  others.add(job_warning("y", "it needs 1.5 GB more"));
  others.add(job_warning("x", "it needs 700 MB more"));
  warnings.add(others);
  CHECK(warnings.lines() == WarningLines{"jobs 'a', 'b' and 'c': each has no limit", "node group 'a': it has no limit",
                                         "jobs 'x' and 'y': each needs 1.5 GB more (the details are those of 'y')"});
}

TEST_CASE("a long list of warnings is cut short, but keeps the serious ones") {
  Warnings warnings;
  for (int i = 0; i < 100; ++i) warnings.add({fmt::format("remark {}", i), Severity::note});
  for (int i = 0; i < 100; ++i) warnings.add(job_warning(std::to_string(i), "it failed", Severity::serious));
  REQUIRE(warnings.lines().size() == 51);
  CHECK_THAT(warnings.lines().front(), says("and 80 more: each failed"));
  CHECK(warnings.lines().back() == "51 more are left out");

  for (int i = 0; i < 100; ++i) warnings.add({fmt::format("fault {}", i), Severity::serious});
  CHECK(warnings.lines().at(100) == "fault 99");
}

}  // namespace
}  // namespace clustersim
