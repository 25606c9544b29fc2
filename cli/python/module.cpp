// clustersim._engine runs the program's commands in the process. analysis/python/clustersim/engine.py calls it.

#include <pybind11/stl.h>

#include <atomic>
#include <thread>

#include "analysis/results/json.h"
#include "analysis/results/utf8.h"
#include "analysis/sweep/runner.h"
#include "cli/commands/scenario.h"
#include "cli/program.h"
#include "cli/python/policies.h"
#include "scenarios/text/input_file.h"
#include "workloads/job/policy_error.h"

namespace py = pybind11;

namespace clustersim {
namespace {

// Python does not wait for its daemon threads, which would crash as the process is torn down around them.
std::atomic<bool> python_exits = false;
std::atomic<int> calls_running = 0;

struct RunningCall : NonCopyable {
  RunningCall() { ++calls_running; }
  ~RunningCall() { --calls_running; }
};

void stop_calls_at_exit() {
  constexpr int most_polls = 500;  // a policy may never return
  python_exits = true;
  const py::gil_scoped_release without_gil;
  for (int poll = 0; poll < most_polls && calls_running > 0; ++poll)
    std::this_thread::sleep_for(Supervision::polled_every);
}

// `question` is an engine.Question.
Caller caller_for(const py::object& question, PythonCall& python) {
  const auto registries = std::make_shared<Registries>();
  add_policies(*registries, question.attr("policies"), python);
  registries->version = py::cast<std::string>(question.attr("policies_version"));
  const auto directory = py::cast<std::string>(question.attr("directory"));
  Caller caller{.registries = registries,
                .set_rules = {directory, true},
                .tell = [](std::string_view /*news*/) {},
                .sees_progress = false};
  for (const auto& [name, text] : py::cast<std::map<std::string, std::string>>(question.attr("texts"))) {
    (caller.texts[name] = input_from_text(text, name)).directory = directory;
  }
  return caller;
}

[[noreturn]] void raise(const char* error_class, const std::string& message, const py::object& cause) {
  const py::object error = py::module_::import("clustersim.errors").attr(error_class)(valid_utf8(message));
  if (!cause.is_none()) error.attr("__cause__") = cause;
  PyErr_SetObject(error.get_type().ptr(), error.ptr());
  throw py::error_already_set();
}

// Runs `work` without the GIL, and turns what it throws into the package's errors.
void run_question(const py::object& question, const std::function<void(Caller&, PythonCall&)>& work) {
  const RunningCall running;
  PythonCall python;
  const py::module_ threading = py::module_::import("threading");
  const bool gets_signals = threading.attr("current_thread")().is(threading.attr("main_thread")());
  try {
    Caller caller = caller_for(question, python);
    if (python_exits && !gets_signals) throw Interrupted();
    const Supervision supervision([&] { return gets_signals ? python.has_signal() : python_exits.load(); },
                                  py::cast<bool>(question.attr("one_thread")));
    const py::gil_scoped_release without_gil;
    work(caller, python);
  } catch (const PolicyError& error) {
    raise("PolicyError", error.what(), python.raised());
  } catch (const InputError& error) {
    raise("InputError", error.what(), py::none());
  } catch (const std::exception& error) {
    if (python_exits && !gets_signals) {
      PyErr_SetNone(PyExc_SystemExit);  // which ends a thread quietly
      throw py::error_already_set();
    }
    if (python.raised().is_none()) raise("ProgramError", error.what(), py::none());
    PyErr_SetObject(python.raised().get_type().ptr(), python.raised().ptr());
    throw py::error_already_set();
  }
}

// `share` takes a sweep's fingerprint and the runs that are left, and yields pairs of a run and its outcome.
py::tuple call(const py::object& question, const std::vector<std::string>& words, const py::object& share) {
  std::string output;
  std::vector<std::string> warnings;
  run_question(question, [&, shares = !share.is_none()](Caller& caller, PythonCall& python) {
    caller.print = [&](std::string_view text) { output += text; };
    caller.warn = [&](const std::vector<std::string>& more) {
      std::ranges::transform(more, std::back_inserter(warnings), [](const auto& text) { return valid_utf8(text); });
    };
    const auto share_sweep = [&](SweepRunner& runner, const std::string& fingerprint) {
      python.in_python([&] {
        for (const py::handle done : share(fingerprint, runner.rows_left())) {
          const auto [run, outcome] = py::cast<std::pair<std::int64_t, std::string>>(done);
          runner.take(run, parse_figures(outcome).value_or(Figures{}));
        }
      });
    };
    if (shares) caller.share_sweep = share_sweep;
    run_words(words, caller);
  });
  return py::make_tuple(py::bytes(output), warnings);
}

// The other end of `share`. Returns the sweep's fingerprint as it is here, and the runs' outcomes.
py::tuple sweep_runs(const py::object& question, const std::vector<std::int64_t>& runs, const std::string& traces) {
  ScenarioOptions options{.path = py::cast<std::vector<std::string>>(question.attr("paths")).at(0),
                          .sets = py::cast<std::vector<std::string>>(question.attr("sets")),
                          .seed = py::cast<std::optional<std::uint64_t>>(question.attr("seed"))};
  std::string fingerprint;
  std::vector<std::string> outcomes;
  run_question(question, [&](Caller& caller, PythonCall& /*python*/) {
    options.caller = &caller;
    const SweepPlan plan = plan_sweep(source_at(options.path, caller), overrides_of(options));
    fingerprint = plan.identity.fingerprint;
    for (const std::int64_t run : runs) {
      if (run < plan.identity.runs()) outcomes.push_back(json_line(outcome_of_run(plan, run, traces, {})));
    }
  });
  return py::make_tuple(fingerprint, outcomes);
}

}  // namespace
}  // namespace clustersim

PYBIND11_MODULE(_engine, module) {
  clustersim::bind_policy_views(module);
  py::module_::import("atexit").attr("register")(py::cpp_function(clustersim::stop_calls_at_exit));
  module.def("call", clustersim::call);
  module.def("sweep_runs", clustersim::sweep_runs);
}
