#include "workloads/kinds/stream.h"

#include "workloads/job/world.h"
#include "workloads/kinds/submitter.h"

namespace clustersim {
namespace {

class StreamRun : public Run {
 public:
  StreamRun(const Allocation& allocation, const StreamWorkload& stream)
      : allocation_(allocation),
        stream_(stream),
        submitter_(allocation, [this] { arrivals_.depart(); }),
        arrivals_(
            allocation.world.events, stream.load, allocation.random.branch("arrivals"),
            [this](std::int64_t number) { submit(number); }, allocation.finish) {
    Distribution::Choice choice;
    for (const JobTemplate& one : stream.mix) {
      choice.weighted_values.emplace_back(choice.weighted_values.size(), one.weight);
    }
    templates_.law = std::move(choice);
  }

  Figures stop() override { return submitter_.stop(); }
  double progress() const override { return arrivals_.progress(); }

 private:
  void submit(std::int64_t number) {
    const RandomStream random = allocation_.random.branch(number);
    RandomStream pick = random.branch("template");
    const JobTemplate& chosen = stream_.mix[static_cast<std::size_t>(templates_.draw(pick))];
    submitter_.submit(chosen.name, [&] { return chosen.draw(random); }, random,
                      {"jobs", allocation_.job.name, "mix", chosen.name, "job"});
  }

  const Allocation& allocation_;
  const StreamWorkload& stream_;
  Distribution templates_;
  Submitter submitter_;
  Arrivals arrivals_;
};

}  // namespace

std::unique_ptr<Run> StreamWorkload::start(const Allocation& allocation) const {
  return std::make_unique<StreamRun>(allocation, *this);
}

}  // namespace clustersim
