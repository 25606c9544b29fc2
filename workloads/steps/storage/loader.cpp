#include "workloads/steps/storage/loader.h"

#include <algorithm>
#include <utility>

#include "workloads/job/world.h"

namespace clustersim {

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

}  // namespace clustersim
