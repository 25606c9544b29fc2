#include "sim/network/network.h"

#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "tests/support/catch.h"

namespace clustersim {
namespace {

constexpr Bandwidth byte_per_ns{1e9};

// Links of the given capacities in bytes per nanosecond, and when each transfer ended.
struct Wires {
  explicit Wires(const std::vector<double>& bytes_per_ns) : network(events, scaled(bytes_per_ns)) {}

  static std::vector<Bandwidth> scaled(const std::vector<double>& bytes_per_ns) {
    std::vector<Bandwidth> capacities(bytes_per_ns.size());
    std::ranges::transform(bytes_per_ns, capacities.begin(), [](double rate) { return rate * byte_per_ns; });
    return capacities;
  }
  Network::Id start(int name, const Demand& links, double bytes, Bandwidth limit = unlimited) {
    return network.start(links, Bytes{bytes}, limit, [this, name] { ends[name] = events.now().ns(); });
  }
  void run_until(std::int64_t ns) {
    events.at(Time::from_ns(ns), [] {});
    while (events.run_next(Time::from_ns(ns))) {
    }
  }

  EventQueue events;
  Network network;
  std::map<int, std::int64_t> ends;
};
using Ends = std::map<int, std::int64_t>;

struct NaiveFlow {
  Demand links;
  double limit = 0;
  double left = 0;
  double rate = 0;
  Network::Id id = 0;
};
using NaiveFlows = std::map<int, NaiveFlow>;

// Textbook progressive filling, from nothing. Returns the load of each link.
std::vector<double> fill_naively(NaiveFlows& flows, const std::vector<double>& capacities) {
  std::vector<double> loads(capacities.size());
  std::vector<NaiveFlow*> rising;
  for (auto& [name, flow] : flows) rising.push_back(&flow);
  while (!rising.empty()) {
    std::vector<double> weights(capacities.size());
    for (const NaiveFlow* flow : rising) {
      for (const auto& [link, weight] : flow->links) weights[link] += weight;
    }
    for (NaiveFlow* flow : rising) {
      flow->rate = flow->limit;
      for (const auto& hop : flow->links) {
        flow->rate = std::min(flow->rate, (capacities[hop.link] - loads[hop.link]) / weights[hop.link]);
      }
    }
    const auto slowest = std::ranges::min_element(rising, {}, &NaiveFlow::rate);
    for (const auto& [link, weight] : (*slowest)->links) loads[link] += weight * (*slowest)->rate;
    rising.erase(slowest);
  }
  return loads;
}

int pick(int count) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count)); }

// Round amounts make ties between links; uneven ones make long chains of bottlenecks.
struct RandomTraffic {
  RandomTraffic() : round(pick(2) == 0), capacities(1 + pick(12)) {
    for (double& capacity : capacities) capacity = amount();
  }
  double amount() const { return round ? 1 + pick(2) : (1 + pick(1000)) / 97.0; }
  NaiveFlow flow() const {
    std::vector<LinkWeight> links(pick(5));
    for (auto& hop : links) hop = {pick(static_cast<int>(capacities.size())), amount()};
    const double limit = links.empty() || pick(4) == 0 ? amount() / 4 : unlimited.value;
    return {.links = summed(links), .limit = limit, .left = 100 * amount()};
  }

  bool round;
  std::vector<double> capacities;
};

bool nearly(double a, double b) { return std::abs(a - b) <= 1e-9 * std::max({1.0, a, b}); }

// Moves the naive simulator from `now` to `until`, a completion at a time.
void run_naively(NaiveFlows& flows, const std::vector<double>& capacities, std::int64_t now, std::int64_t until,
                 Ends& ends, std::vector<double>& peaks) {
  const auto ns_left = [](const NaiveFlow& flow) { return std::llround(std::ceil(flow.left / flow.rate - 1e-4)); };
  while (true) {
    const std::vector<double> loads = fill_naively(flows, capacities);
    std::ranges::transform(loads, peaks, peaks.begin(), [](double a, double b) { return std::max(a, b); });
    if (now == until) return;
    std::int64_t step = until - now;
    for (const auto& [name, flow] : flows) step = std::min<std::int64_t>(step, ns_left(flow));
    now += step;
    for (auto& [name, flow] : flows) {
      if (ns_left(flow) == step) ends[name] = now;
      flow.left -= flow.rate * static_cast<double>(step);
    }
    std::erase_if(flows, [&](const auto& entry) { return ends.contains(entry.first); });
  }
}

}  // namespace

TEST_CASE("a lone transfer moves at its tightest link or its limit, and ends on the next whole nanosecond") {
  Wires wires({10, 12, 10, 3});
  wires.start(0, {{0, 1}, {1, 4}}, 300);
  wires.start(1, {{2, 1}}, 300, 2 * byte_per_ns);
  wires.start(2, {{3, 1}}, 100);
  wires.events.run();
  CHECK(wires.ends == Ends{{0, 100}, {1, 150}, {2, 34}});
}

TEST_CASE("a transfer with no links, no bytes or no bound on its rate is a timer") {
  Wires wires({1, unlimited.value});
  wires.start(0, {}, 100, 2 * byte_per_ns);
  wires.start(1, {}, 100);
  wires.start(2, {{0, 1}}, 0);
  wires.start(3, {{1, 1}}, 100);
  CHECK(wires.ends.empty());
  wires.events.run();
  CHECK(wires.ends == Ends{{0, 50}, {1, 0}, {2, 0}, {3, 0}});
  CHECK(wires.events.events_run() == 4);
}

TEST_CASE("links are shared by connection, and what one transfer cannot use goes to the others") {
  Wires wires({10, 1});
  const auto narrow = wires.start(0, {{0, 1}, {1, 1}}, 1000);
  const auto folded = wires.start(1, {{0, 2}}, 300);
  const auto single = wires.start(2, {{0, 1}}, 1200);
  wires.run_until(50);
  CHECK(wires.network.rate(narrow) == byte_per_ns);
  CHECK(wires.network.rate(folded) == 3 * byte_per_ns);
  CHECK_THAT(wires.network.remaining(single).value, WithinRel(1050, 1e-12));
  wires.events.run();
  CHECK(wires.ends == Ends{{0, 1000}, {1, 100}, {2, 200}});
  CHECK(wires.network.take_peak(0) == 10 * byte_per_ns);
  CHECK(wires.network.take_peak(0) == Bandwidth{});
}

TEST_CASE("equal transfers end together and share their solves") {
  Wires wires({7});
  for (int name = 0; name < 100; ++name) wires.start(name, {{0, 0.1}}, 1000);
  wires.events.run();
  REQUIRE(wires.ends.size() == 100);
  for (const auto& [name, end] : wires.ends) CHECK(end == 1429);
  CHECK(wires.events.events_run() == 3);
}

TEST_CASE("a transfer over a link of no capacity waits until it is rerouted") {
  Wires wires({0, 1});
  const auto stuck = wires.start(0, {{0, 1}, {1, 1}}, 10);
  wires.start(1, {{1, 1}}, 10);
  wires.run_until(100);
  wires.network.reroute(stuck, Demand{{1, 1}});
  wires.events.run();
  CHECK(wires.ends == Ends{{0, 110}, {1, 10}});
}

TEST_CASE("a completion may cancel a transfer that is due at the same instant, and start another") {
  const Demand links = GENERATE(Demand{}, Demand{{0, 1}});
  Wires wires({2});
  Network::Id other = 0;
  wires.network.start(links, Bytes{100}, byte_per_ns, [&] {
    wires.network.cancel(other);
    wires.start(2, {{0, 1}}, 100);
  });
  other = wires.start(1, links, 100, byte_per_ns);
  wires.events.run();
  CHECK(wires.ends == Ends{{2, 150}});
}

TEST_CASE("a change does not cross a link that is not full") {
  MaxMin solver(Wires::scaled({1, 1, 10}));
  solver.add(0, Demand{{0, 1}, {2, 1}}, unlimited);
  solver.add(1, Demand{{1, 1}, {2, 1}}, unlimited);
  solver.solve();
  solver.add(2, Demand{{0, 1}, {2, 1}}, unlimited);
  const auto [groups, limited] = solver.solve();
  CHECK(limited.empty());
  REQUIRE(groups.size() == 1);
  CHECK(std::ranges::is_permutation(groups[0].flows, std::vector{0, 2}));
}

TEST_CASE("rates and loads do not drift over many changes") {
  MaxMin solver(Wires::scaled({1, 1000}));
  solver.add(0, Demand{{0, 3}, {1, 1}}, unlimited);
  for (int change = 1; change <= 200'000; ++change) {
    const std::array<LinkWeight, 2> links{{{0, 1.0 / change}, {1, 0.7 * (change % 1000)}}};
    solver.add(1, links, unlimited);
    solver.solve();
    solver.remove(1);
    solver.solve();
  }
  solver.add(1, Demand{{0, 1}}, unlimited);
  CHECK(solver.solve().groups[0].rate == byte_per_ns / 4);
  solver.take_peak(1);
  CHECK_THAT(solver.take_peak(1).value, WithinRel(1e9 / 4, 1e-11));
}

TEST_CASE("crowded links keep the naive solver's rates through a long run of changes") {
  CHECK(rc::check([] {
    const RandomTraffic traffic;
    MaxMin solver(Wires::scaled(traffic.capacities));
    NaiveFlows flows;
    std::map<int, double> rates;
    for (int change = 0; change < 120; ++change) {
      const int id = change < 60 ? change : pick(60);
      if (flows.erase(id) > 0) {
        solver.remove(id);
      } else if (const NaiveFlow flow = traffic.flow(); solver.add(id, flow.links, flow.limit * byte_per_ns)) {
        flows[id] = flow;
      }
      const auto [groups, limited] = solver.solve();
      for (const auto& [member, rate] : limited) rates[member] = rate / byte_per_ns;
      for (const auto& group : groups) {
        for (const int member : group.flows) rates[member] = group.rate / byte_per_ns;
      }
      if (change < 60 || change % 15 != 14) continue;
      fill_naively(flows, traffic.capacities);
      RC_ASSERT(
          std::ranges::all_of(flows, [&](const auto& entry) { return nearly(rates[entry.first], entry.second.rate); }));
    }
  }));
}

TEST_CASE("rates, ends and peaks match a naive simulator under starts, cancels and reroutes") {
  CHECK(rc::check([] {
    const RandomTraffic traffic;
    Wires wires(traffic.capacities);
    NaiveFlows flows;
    Ends ends;
    std::vector<double> peaks(traffic.capacities.size());
    const int longest_pause = 1 + pick(200);
    int names = 0;
    for (int rounds = 1 + pick(40); rounds > 0; --rounds) {
      for (int changes = 1 + pick(3); changes > 0; --changes) {
        NaiveFlow flow = traffic.flow();
        if (flows.empty() || pick(3) > 0) {
          flow.id = wires.start(names, flow.links, flow.left, flow.limit * byte_per_ns);
          flows[names++] = flow;
          continue;
        }
        const auto chosen = std::next(flows.begin(), pick(static_cast<int>(flows.size())));
        if (pick(2) == 0 || (flow.links.empty() && std::isinf(chosen->second.limit))) {
          wires.network.cancel(chosen->second.id);
          flows.erase(chosen);
        } else {
          wires.network.reroute(chosen->second.id, flow.links);
          chosen->second.links = flow.links;
        }
      }
      const std::int64_t now = wires.events.now().ns();
      const std::int64_t until = now + (rounds == 1 ? 1'000'000'000 : 1 + pick(longest_pause));
      run_naively(flows, traffic.capacities, now, until, ends, peaks);
      wires.run_until(until);

      RC_ASSERT(wires.ends == ends);
      for (const auto& [name, flow] : flows) {
        RC_ASSERT(nearly(wires.network.rate(flow.id) / byte_per_ns, flow.rate));
        RC_ASSERT(nearly(wires.network.remaining(flow.id).value, flow.left));
      }
      for (std::size_t link = 0; link < peaks.size(); ++link) {
        const double peak = wires.network.take_peak(static_cast<LinkId>(link)) / byte_per_ns;
        RC_ASSERT(nearly(peak, peaks[link]));
        RC_ASSERT(peak <= traffic.capacities[link] * (1 + 1e-11));
      }
      peaks = fill_naively(flows, traffic.capacities);
    }
    RC_ASSERT(flows.empty());
  }));
}

}  // namespace clustersim
