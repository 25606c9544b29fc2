#include "workloads/steps/storage/loader.h"

#include <algorithm>
#include <utility>

#include "workloads/job/world.h"

namespace clustersim {
namespace {

class RunAfterLoading : public Run {
 public:
  RunAfterLoading(const Allocation& allocation, Transfer read, std::function<std::unique_ptr<Run>()> start)
      : start_(std::move(start)), loader_(allocation, {std::move(read)}, [this] { run_ = start_(); }) {}

  Figures stop() override {
    if (!run_) run_ = start_();  // for the results of its kind
    loader_.stop();
    return run_->stop();
  }
  double progress() const override { return run_ ? run_->progress() : 0; }
  bool survives(std::span<const GpuId> failed) override { return run_ && run_->survives(failed); }
  void regain(std::span<const GpuId> repaired) override { run_->regain(repaired); }

 private:
  std::function<std::unique_ptr<Run>()> start_;
  std::unique_ptr<Run> run_;
  Loader loader_;
};

}  // namespace

Loader::Loader(const Allocation& allocation, std::vector<Transfer> reads, std::function<void()> ready)
    : allocation_(allocation),
      reads_(std::move(reads)),
      ready_(std::move(ready)),
      start_(allocation.world.events.now()) {
  read_next();
}

void Loader::read_next() {
  reading_.reset();
  if (reads_.empty()) {
    end_ = allocation_.world.events.now();
    ready_();
    return;
  }
  Burst& reading = reading_.emplace(allocation_, Burst::Purpose::load, std::move(reads_.back()));
  reads_.pop_back();
  reading.send([this] { read_next(); });
}

Seconds Loader::stop() {
  const Seconds took = (std::min(end_, allocation_.world.events.now()) - start_).seconds();
  allocation_.ledger.loading += took;
  return took;
}

std::unique_ptr<Run> run_after_loading(const Allocation& allocation, Transfer read,
                                       std::function<std::unique_ptr<Run>()> start) {
  return std::make_unique<RunAfterLoading>(allocation, std::move(read), std::move(start));
}

}  // namespace clustersim
