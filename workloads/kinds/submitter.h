#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "sim/error.h"
#include "workloads/job/job.h"

namespace clustersim {

struct Outcome;

// Submits the jobs of a stream or a replay, and sums up what became of them.
class Submitter {
 public:
  // `departed` is called once for each job, when it has ended or been rejected.
  Submitter(const Allocation& allocation, std::function<void()> departed)
      : allocation_(allocation), departed_(std::move(departed)) {}
  Submitter(const Submitter&) = delete;
  Submitter& operator=(const Submitter&) = delete;

  // Submits the job that `make` gives, as PARENT/`name`. Its `submit` counts from now, and the parent's user, priority
  // and placement are its defaults. It is rejected when `make` throws InputError, or when it could never run. `path` is
  // the place in the scenario that a later error names.
  void submit(const std::string& name, const std::function<Job()>& make, const RandomStream& random, KeyPath path);
  Figures stop();

 private:
  void record(const Outcome& outcome);

  const Allocation& allocation_;
  std::function<void()> departed_;
  // The parent may reach its time limit before its jobs end.
  std::shared_ptr<Submitter*> self_ = std::make_shared<Submitter*>(this);
  std::int64_t submitted_ = 0;
  std::int64_t completed_ = 0;
  std::int64_t rejected_ = 0;
  std::int64_t timed_out_ = 0;
  std::int64_t failed_ = 0;
  std::string first_rejection_;
  Samples waits_, runs_;
};

}  // namespace clustersim
