#pragma once

#include <fmt/core.h>

#include "scenarios/language/keys.h"
#include "workloads/kinds/training/software.h"

// The keys that a training job shares with its software profile.
namespace clustersim {

// A key that takes its default from the software profile.
template <class T>
void by_profile(Key key, const T& value) {
  key.defaults_to([&value] { return fmt::format("{}", value); }).default_is("the software's habit");
}

Registry<Dispatch> dispatches();
// `defaults` is null for the profile's own.
void declare_overlap(Keys& keys, Overlap& overlap, const Overlap* defaults);

void declare(Keys& keys, KernelCorrection& correction);
void declare(Keys& keys, TrainingSoftware& software);

}  // namespace clustersim
