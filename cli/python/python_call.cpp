#include "cli/python/python_call.h"

#include <fmt/core.h>

#include <stdexcept>

#include "sim/supervision.h"

namespace py = pybind11;

namespace clustersim {

bool PythonCall::has_signal() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() == 0) return false;
  keep(py::error_already_set());
  return true;
}

void PythonCall::keep(const py::error_already_set& error) {
  if (!raised_.is_none()) return;
  raised_ = error.value();
  if (error.trace()) PyException_SetTraceback(raised_.ptr(), error.trace().ptr());
}

void PythonCall::pass_on(const py::error_already_set& error) {
  keep(error);
  if (!error.matches(PyExc_Exception)) throw Interrupted();
  throw std::runtime_error(
      fmt::format("{}: {}", std::string(py::str(error.type().attr("__name__"))), std::string(py::str(error.value()))));
}

}  // namespace clustersim
