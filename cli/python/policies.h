#pragma once

#include "cli/python/python_call.h"
#include "scenarios/keys/registries.h"

namespace clustersim {

// Declares the classes that policies are handed.
void bind_policy_views(pybind11::module_& module);

// `policies` has dicts of functions by name, under "scheduling", "placement" and "routing". The new rows are valid
// while it and `python` are. Throws InputError for a name that is taken.
void add_policies(Registries& registries, const pybind11::dict& policies, PythonCall& python);

}  // namespace clustersim
