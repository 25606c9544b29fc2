#pragma once

#include <pybind11/pybind11.h>

#include "sim/non_copyable.h"

namespace clustersim {

// Python's side of one call of the engine. What a policy or a signal handler raises stays here, and a plain C++
// exception takes its place, since C++ unwinds without the GIL. Make and destroy it with the GIL.
class PythonCall : NonCopyable {
 public:
  // Takes the GIL for `work`. Throws Interrupted for the likes of KeyboardInterrupt, or else std::runtime_error.
  auto in_python(const auto& work) {
    const pybind11::gil_scoped_acquire gil;
    try {
      return work();
    } catch (const pybind11::error_already_set& error) {
      pass_on(error);
    }
  }
  bool has_signal();  // takes the GIL, and runs Python's signal handlers
  const pybind11::object& raised() const { return raised_; }

 private:
  [[noreturn]] void pass_on(const pybind11::error_already_set& error);
  void keep(const pybind11::error_already_set& error);

  pybind11::object raised_ = pybind11::none();
};

}  // namespace clustersim
