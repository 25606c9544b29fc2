#pragma once

#include <new>
#include <stdexcept>
#include <string>

#include "sim/supervision.h"

namespace clustersim {

// A policy that a program added has failed, or has given a wrong answer. It is no InputError, which a search or a sweep
// would take for one infeasible case and pass over.
class PolicyError : public std::runtime_error {
 public:
  // ("placement", "mine", "took 1 GPU")
  PolicyError(const std::string& kind, const std::string& name, const std::string& problem)
      : std::runtime_error("The " + kind + " policy '" + name + "' " + problem + '.') {}
};

// Runs a policy, and names it in whatever it throws.
template <class Call>
auto call_policy(const char* kind, const std::string& name, const Call& call) {
  try {
    return call();
  } catch (const Interrupted&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    std::string cause = error.what();
    if (cause.ends_with('.')) cause.pop_back();
    throw PolicyError(kind, name, "failed: " + cause);
  }
}

}  // namespace clustersim
