#include "workloads/steps/critical_path.h"

#include "tests/support/catch.h"

namespace clustersim {
namespace {

TEST_CASE("a step takes at least its longest path, and its busiest link's time between what comes before and after") {
  // 1 s of computing, two transfers side by side that each take 3 s alone, and 2 s of computing.
  const LinkId second_link = GENERATE(0, 1);
  Program program;
  const Program::Id ranks = program.add_class({0}, 0);
  const auto compute = [&](double time) {
    return program.add_op(program.add_task({"", Part::compute, {program.stream(ranks, "compute")}, Seconds{time}}));
  };
  const auto send = [&](std::string_view stream, LinkId link) {
    const Transfer transfer{shared_demand({{link, 1}}), Bytes{30}};
    return program.add_op(program.add_task({"", Part::data, {program.stream(ranks, stream)}, {}, transfer}));
  };
  const Program::Id first = compute(1);
  const Program::Id last = compute(2);
  for (const Program::Id transfer : {send("a", 0), send("b", second_link)}) {
    program.wait(transfer, first);
    program.wait(last, transfer);
  }
  const std::vector capacities{Bandwidth{10}, Bandwidth{10}};
  const CriticalPath path = critical_path(program, capacities);
  CHECK(path.uncontended == Seconds{1 + 3 + 2});
  CHECK(path.least == Seconds{second_link == 0 ? 1.0 + 6 + 2 : 1.0 + 3 + 2});
}

}  // namespace
}  // namespace clustersim
