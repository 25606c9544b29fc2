// One row for each registry.

#include <clustersim/extend.h>

#include <algorithm>
#include <map>

using namespace clustersim;

namespace {

// The job with the most GPUs goes first, and none passes it.
void start_widest_first(JobQueue& queue) {
  std::multimap<int, std::size_t, std::greater<>> places;
  for (std::size_t place = 0; queue.at(place) != nullptr; ++place) {
    places.emplace(queue.at(place)->workload->request().gpus, place);
  }
  for (const auto& [gpus, place] : places) {
    if (!queue.try_start(place)) return;
  }
}

// The last node that has room for the whole job.
std::vector<Vacancy> place_on_last_node(std::vector<Vacancy> vacancies, const PlacementShape& shape,
                                        RandomStream /*random*/) {
  std::erase_if(vacancies, [&](const Vacancy& vacancy) { return vacancy.free < shape.gpus; });
  if (vacancies.empty()) return {};
  vacancies.back().take = shape.gpus;
  return {vacancies.back()};
}

// The replica that already has the most requests.
std::size_t route_to_busiest(std::span<const BatchScheduler* const> replicas, const Request& /*request*/,
                             std::size_t /*turn*/) {
  return std::ranges::max_element(replicas, {}, &BatchScheduler::load) - replicas.begin();
}

// An idle replica starts a batch when the first request has waited for 5 s.
Time open_after_5_s(const BatchingView& view) {
  return view.running > 0 ? Time::never() : view.waiting.front()->ready + Time::nearest(Seconds{5});
}

// Leaves in a line, with one cable from each to the next.
Wiring wire_line(const Fabric& fabric, std::span<const NodePorts> nodes) {
  Wiring wiring;
  const Leaves leaves = fill_leaves_by_node(wiring, fabric, nodes);
  for (std::size_t i = 1; i < leaves.switches.size(); ++i) {
    wiring.connect(leaves.switches[i - 1], leaves.switches[i], leaves.ports.up_rate);
  }
  return wiring;
}

class BurnInRun : public Run {
 public:
  BurnInRun(const Allocation& allocation, Time length)
      : events_(allocation.world.events),
        end_(events_.now() + length),
        length_(length),
        event_(events_.at(end_, allocation.finish)) {}
  ~BurnInRun() override { events_.cancel(event_); }

  double progress() const override { return 1 - (end_ - events_.now()).seconds() / length_.seconds(); }
  Figures stop() override { return {{"passed", events_.now() == end_}}; }

 private:
  EventQueue& events_;
  Time end_, length_;
  EventId event_;
};

// Holds a server for a set time.
struct BurnIn : Workload {
  Seconds duration;

  GpuRequest request() const override { return {.gpus = 8, .together = 8}; }
  std::unique_ptr<Run> start(const Allocation& allocation) const override {
    return std::make_unique<BurnInRun>(allocation, Time::nearest(duration));
  }
};

void declare(Keys& keys, BurnIn& job) { keys.required("duration", job.duration, "How long it tests.").positive(); }

}  // namespace

std::shared_ptr<const Registries> my_registries() {
  const auto registries = std::make_shared<Registries>();
  registries->scheduling_policies.push_back({"widest-first", {start_widest_first}});
  registries->placement_policies.push_back({"last-node", {place_on_last_node}});
  registries->routing_policies.push_back({"busiest", RoutingPolicy(route_to_busiest)});
  registries->batching_policies.push_back({"after-5-s", BatchingPolicy{.opens = open_after_5_s}});
  registries->fabric_kinds.push_back({"line", {"Leaves in a line.", wire_line}});
  registries->job_kinds.push_back({"burn-in", kind_of<BurnIn, Workload>("Tests a server.")});
  return registries;
}

int run_my_program(int argc, char** argv) { return run_program(argc, argv, my_registries()); }

// The promised names that this program has no other use for.
static_assert(requires(JobQueue& queue, const JobState& job, const PlacementShape& shape, const Vacancy& vacancy) {
  queue.wake_at(queue.now());
  queue.try_start(0, queue.node_groups().front().name);
  queue.preempt(queue.running().front().id);
  queue.suspend(queue.state_at(0).id, job.attained);
  queue.state().has_value();
  shape.links->of_nics(vacancy.node) + shape.links->of_uplinks(vacancy.node) + shape.job->priority;
  run_study({"tune"}, my_registries());
  sizeof(PolicyError);
});
static_assert(requires(const Workload& kind, Metrics& metrics, const Job& job, const Outcome& outcome,
                       WorkloadPtr other, Achievement achievement) {
  kind.report(metrics, outcome);
  other = kind.on_faster_hosts(0.5);
  achievement = kind.achieved(job, outcome);
  achievement.set_rate(outcome, outcome.progress, "");
  metrics.add("", outcome.held, "", Better::less, Compared{""}, Headline{1, ""});
});
static_assert(requires(JobQueue& queue, Wiring& wiring, const Fabric& fabric, const Leaves& leaves) {
  queue.could_start(0);
  queue.reserve(0);
  queue.cancel_reservations();
  fill_leaves_by_rail(wiring, fabric, {});
  add_upper_tiers(wiring, fabric, leaves.switches, leaves.ports);
  sizeof(Cluster) + sizeof(Program) + sizeof(Stepper) + sizeof(Pattern);
});
