#pragma once

#include <pybind11/pybind11.h>

#include <stdexcept>

#include "scenarios/keys/registries.h"

namespace clustersim {

// Declares the classes that policies are handed.
void bind_policy_views(pybind11::module_& module);

// Python's side of one call of the engine: its policies, and what they or a signal handler have raised. That stays
// here, and a plain C++ exception takes its place, since C++ unwinds without the GIL. Make and destroy it with the GIL.
class PythonCall : NonCopyable {
 public:
  // Dicts of functions by name, under "scheduling", "placement" and "routing".
  explicit PythonCall(pybind11::dict policies) : policies_(std::move(policies)) {}

  // They are valid while this is. Throws InputError for a name that is taken.
  void add_policies_to(Registries& registries);
  bool has_policies() const;

  // Takes the GIL for `work`. Throws Interrupted for the likes of KeyboardInterrupt, or else std::runtime_error.
  auto in_python(const auto& work) {
    const pybind11::gil_scoped_acquire gil;
    try {
      return work();
    } catch (pybind11::error_already_set& error) {
      pass_on(error);
    }
  }
  bool has_signal();  // takes the GIL, and runs Python's signal handlers
  const pybind11::object& raised() const { return raised_; }

 private:
  [[noreturn]] void pass_on(pybind11::error_already_set& error);
  void keep(const pybind11::error_already_set& error);

  pybind11::dict policies_;
  pybind11::object raised_ = pybind11::none();
};

}  // namespace clustersim
