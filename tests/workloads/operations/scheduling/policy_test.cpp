// Scheduling policies, against schedules worked on paper and the textbook's algorithms.

#include <algorithm>
#include <array>
#include <limits>

#include "sim/random.h"
#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

constexpr std::array backfill_policies{"easy-backfill", "conservative-backfill"};

Sets scheduled_by(const std::string& policy) { return {"scheduler.policy=" + policy}; }

int draw_between(RandomStream& random, int low, int high) { return static_cast<int>(random.between(low, high)); }

int draw_from(RandomStream& random, const std::vector<int>& choices) {
  return choices[random.between(0, std::ssize(choices) - 1)];
}

struct TextbookJob {
  int submit, width, run, limit;
  int start = -1;
};

// Who holds how many of 8 like processors, and when.
struct Timetable {
  struct Booking {
    int begin, end, width;
  };

  int used_at(int time) const {
    int used = 0;
    for (const auto& [begin, end, width] : bookings) used += begin <= time && time < end ? width : 0;
    return used;
  }
  bool fits(const TextbookJob& job, int at) const {
    return job.width + used_at(at) <= 8 && std::ranges::none_of(bookings, [&](const Booking& other) {
             return at < other.begin && other.begin < at + job.limit && job.width + used_at(other.begin) > 8;
           });
  }
  int first_end_that_fits(const TextbookJob& job) const {
    int first = std::numeric_limits<int>::max();
    for (const Booking& other : bookings) {
      if (other.end < first && fits(job, other.end)) first = other.end;
    }
    return first;
  }
  void book(const TextbookJob& job, int at) { bookings.push_back({at, at + job.limit, job.width}); }

  std::vector<Booking> bookings;
};

void backfill_at(int now, std::vector<TextbookJob>& jobs, int reservations) {
  Timetable timetable;
  for (const TextbookJob& job : jobs) {
    if (job.start >= 0 && job.start + job.run > now) timetable.book(job, job.start);
  }
  for (TextbookJob& job : jobs) {
    if (job.start >= 0 || job.submit > now) continue;
    if (timetable.fits(job, now)) {
      job.start = now;
      timetable.book(job, now);
    } else if (reservations-- > 0) {
      timetable.book(job, timetable.first_end_that_fits(job));
    }
  }
}

// Start times by counting alone, when the first so many waiting jobs get reservations.
Numbers textbook_backfill(std::vector<TextbookJob> jobs, int reservations) {
  for (int now = 0; std::ranges::any_of(jobs, [](const TextbookJob& job) { return job.start < 0; });) {
    backfill_at(now, jobs, reservations);
    int next = std::numeric_limits<int>::max();
    for (const TextbookJob& job : jobs) {
      const int event = job.start < 0 ? job.submit : job.start + job.run;
      if (event > now) next = std::min(next, event);
    }
    now = next;
  }
  Numbers times;
  for (const TextbookJob& job : jobs) times.push_back(job.start);
  return times;
}

struct RandomJobs {
  // The first `count` of the seed's jobs. `keys` gives a job's further keys by its number.
  RandomJobs(std::uint64_t seed, int count, const std::function<std::string(int)>& keys) {
    RandomStream random(seed, "jobs");
    for (int i = 0; i < count; ++i) {
      const int gpus = draw_from(random, {1, 2, 3, 4, 8, 12, 16, 24});
      const int seconds = draw_between(random, 1, 300);
      lines += fixed_job(fmt::format("j{}", i), gpus, seconds, i * 12, keys(i));
      gpu_seconds += gpus * seconds;
    }
  }

  std::string lines;
  double gpu_seconds = 0;
};

// How often a GPU is held, or goes down, while it is still held or down.
int double_bookings(const Tables& trace) {
  std::map<double, std::vector<std::pair<double, double>>> spans;
  for (std::size_t row = 0; row < trace["placements/gpu"].size(); ++row) {
    spans[trace["placements/gpu"][row]].emplace_back(trace["placements/start_s"][row], trace["placements/end_s"][row]);
  }
  for (std::size_t row = 0; row < trace["failures/node"].size(); ++row) {
    for (int gpu = 0; gpu < 8; ++gpu) {
      spans[8 * trace["failures/node"][row] + gpu].emplace_back(trace["failures/start_s"][row],
                                                                trace["failures/end_s"][row]);
    }
  }
  int count = 0;
  for (auto& [gpu, held] : spans) {
    std::ranges::sort(held);
    for (std::size_t i = 1; i < held.size(); ++i) count += held[i - 1].second <= held[i].first ? 0 : 1;
  }
  return count;
}

TEST_CASE("each policy's schedule on paper") {
  // `d` fits at once, and delays `c` but not `b`; `e` delays nobody.
  const std::string text =
      dgx_h100s(4, fixed_job("a", 24, 100) + fixed_job("b", 16, 100, 1) + fixed_job("c", 32, 50, 2) +
                       fixed_job("d", 8, 300, 3) + fixed_job("e", 8, 20, 4));
  CHECK(starts(text, scheduled_by("fifo")) == Numbers{0, 100, 200, 250, 250});
  CHECK(starts(text, scheduled_by("shortest-first")) == Numbers{0, 150, 100, 150, 4});
  CHECK(starts(text, scheduled_by("easy-backfill")) == Numbers{0, 100, 303, 3, 100});
  CHECK(starts(text, scheduled_by("conservative-backfill")) == Numbers{0, 100, 200, 250, 4});
}

TEST_CASE("backfill plans on limits to the nanosecond") {
  const std::string text = dgx_h100s(
      1, fixed_job("a", 4, 50, 0, "time_limit: 100 s") + fixed_job("head", 8, 10, 1) + fixed_job("small", 4, 5, 2));
  for (const std::string policy : backfill_policies) {
    CAPTURE(policy);
    CHECK(starts(text, scheduled_by(policy) + Sets{"jobs.small.time_limit=98 s"}) == Numbers{0, 50, 2});
    CHECK(starts(text, scheduled_by(policy) + Sets{"jobs.small.time_limit=98.000000001 s"}) == Numbers{0, 50, 60});
  }
}

TEST_CASE("backfill protects a whole node, and not a count") {
  // At 100 s there would be 8 GPUs free beside `long`, but on two nodes.
  const std::string text = dgx_h100s(2, fixed_job("a", 4, 100) + fixed_job("b", 6, 1000) + fixed_job("head", 8, 10, 1) +
                                            fixed_job("long", 2, 500, 2) + fixed_job("longer", 3, 500, 3));
  for (const std::string policy : backfill_policies) {
    CAPTURE(policy);
    CHECK(starts(text, scheduled_by(policy)) == Numbers{0, 0, 100, 2, 110});
  }
}

TEST_CASE("backfill looks only so deep") {
  const std::string text = dgx_h100s(
      1, fixed_job("a", 4, 100) + fixed_job("b", 8, 10, 1) + fixed_job("c", 8, 10, 2) + fixed_job("d", 1, 1, 3));
  CHECK(starts(text, {"scheduler={policy: easy-backfill, backfill_depth: 3}"})[3] == 3);
  CHECK(starts(text, {"scheduler={policy: easy-backfill, backfill_depth: 2}"})[3] == 120);
}

TEST_CASE("backfill is the textbook's algorithm") {
  for (int seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed, "backfill");
    std::vector<TextbookJob> jobs(50);
    for (TextbookJob& job : jobs) {
      job = {draw_between(random, 0, 4000), draw_from(random, {1, 1, 2, 3, 4, 6, 8}), draw_between(random, 1, 400)};
      job.limit = job.run * draw_between(random, 1, 1 + seed % 3);
    }
    std::ranges::stable_sort(jobs, {}, &TextbookJob::submit);
    // A processor is a GPU of one node, or one of 8 nodes.
    const auto simulated = [&](int nodes, const std::string& policy) {
      std::string lines;
      for (int i = 0; const TextbookJob& job : jobs) {
        lines += fixed_job(fmt::format("j{}", i++), job.width * nodes, job.run, job.submit,
                           fmt::format("time_limit: {} s", job.limit));
      }
      return starts(dgx_h100s(nodes, lines), scheduled_by(policy));
    };
    CHECK(simulated(1, "easy-backfill") == textbook_backfill(jobs, 1));
    CHECK(simulated(8, "easy-backfill") == textbook_backfill(jobs, 1));
    CHECK(simulated(1, "conservative-backfill") == textbook_backfill(jobs, 50));
  }
}

TEST_CASE("later jobs never delay earlier ones under conservative backfill") {
  for (const std::string placement : {"pack", "spread", "random", "topology-aware"}) {
    const auto starts_of_first = [&](int count) {
      const RandomJobs jobs(1, count, [&](int) { return "placement: {policy: " + placement + "}"; });
      return starts(dgx_h100s(4, jobs.lines), scheduled_by("conservative-backfill"));
    };
    CAPTURE(placement);
    const Numbers together = starts_of_first(40);
    CHECK_FALSE(std::ranges::is_sorted(together));
    for (int count = 4; count < 40; count += 5) {
      CHECK(Numbers(together.begin(), together.begin() + count) == starts_of_first(count));
    }
  }
}

TEST_CASE("no GPU is held twice or while it is down, and all work is done") {
  const RandomJobs jobs(2, 40, [](int i) {
    return fmt::format(
        "checkpoint: {{interval: 30 s, overhead: 1 s}}, priority: {}, user: u{}, placement: {{policy: {}}}", i % 3,
        i % 4, std::array{"pack", "spread", "topology-aware"}[i % 5 % 3]);
  });
  const Sets troubles{"scheduler={preemption: true, fair_share: {}, default_quota: 24}",
                      "failures={node: {mtbf: 1000 s, repair: 60 s}, restart: 5 s, spares: 1}"};
  for (const std::string policy : {"fifo", "shortest-first", "easy-backfill", "conservative-backfill"}) {
    CAPTURE(policy);
    Tables trace;
    const Simulated run(dgx_h100s(5, jobs.lines), troubles + scheduled_by(policy), trace);
    for (const Figure& job : run.jobs) CHECK(run.text("jobs." + job.key + ".status") == "completed");
    CHECK(run["cluster.queue.preemptions"] > 0);
    CHECK(run["cluster.failures.interruptions"] > 0);
    CHECK(double_bookings(trace) == 0);
    CHECK_THAT(run["cluster.gpu_time.computing"] * 40 * run.makespan.value, within(jobs.gpu_seconds));
  }
}

}  // namespace
}  // namespace clustersim
