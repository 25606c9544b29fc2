// Collective and flows jobs at the limits of their GPUs.

#include "tests/support/scratch_folder.h"
#include "tests/support/simulated.h"

namespace clustersim {
namespace {

TEST_CASE("a collective's buffers must fit in GPU memory") {
  const auto job = [](const std::string& op, const std::string& size) {
    return dgx_h100s(1, fmt::format("  j: {{kind: collective, gpus: 8, op: {}, size: {}}}", op, size));
  };
  CHECK_THAT(refusal(job("all-reduce", "1 TB")), says("does not fit"));
  CHECK_THAT(refusal(job("all-gather", "[1 TB, 1 MB]")), says("does not fit"));
  CHECK(Simulated(job("all-reduce", "60 GB")).get<bool>("jobs.j.fits"));
  CHECK_THAT(refusal(job("all-to-all", "60 GB")), says("120 GB"));

  const Simulated allowed(job("all-reduce", "1 TB"), {"simulation.memory_check=warn"});
  CHECK_FALSE(allowed.get<bool>("jobs.j.fits"));
  CHECK_THAT(allowed.warnings.at(0), says("does not fit"));
}

TEST_CASE("flows wait while their GPUs are down, and fail if that is for good") {
  const ScratchFolder folder;
  // Each takes about 2 s, on a path of its own.
  const std::string file = folder.write("flows.csv", "start_s,src,dst,bytes\n1,0,8,1e11\n1,1,9,1e11\n");
  const auto with = [&](const std::string& events) {
    return Simulated(dgx_h100s(2, "  f: {kind: flows, file: " + file + "}") + "failures: {events: [" + events + "]}");
  };
  const Simulated sound = with("");
  const double end = sound["jobs.f.end_s"];
  CHECK_THAT(with("{at: 0 s, gpu: 0, repair: 11 s}")["jobs.f.end_s"], WithinAbs(end + 10, 1e-4));
  CHECK_THAT(with("{at: 2 s, gpu: 0, repair: 10 s}, {at: 5 s, gpu: 8, repair: 17 s}")["jobs.f.end_s"],
             WithinAbs(end + 20, 1e-6));
  CHECK(with("{at: 2 s, gpu: 5, repair: 10 s}")["jobs.f.end_s"] == end);

  const Simulated paused = with("{at: 2 s, gpu: 8, repair: 10 s}");
  CHECK_THAT(paused["jobs.f.duration_s.mean"], WithinAbs(sound["jobs.f.duration_s.mean"] + 5, 1e-6));
  CHECK_THAT(paused.column("cluster.busiest_links", "bytes").at(0), WithinAbs(1e11, 1));

  const Simulated lost = with("{at: 2 s, gpu: 8}");
  CHECK(lost.text("jobs.f.status") == "failed");
  CHECK(lost["jobs.f.completed"] == 1);
  CHECK(lost["jobs.f.end_s"] == end);
  CHECK_THAT(lost.warnings.at(0), says("1 of its flows failed"));
}

}  // namespace
}  // namespace clustersim
