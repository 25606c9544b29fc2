#pragma once

#include "analysis/studies/study.h"

// Running a scenario again with one thing changed, as `explain` does.
namespace clustersim {

inline constexpr double least_gain = 0.01;  // that is worth naming

// A scenario with its layouts still `auto` and with them filled in, and how it ran.
struct StudiedScenario {
  Scenario open, sized;
  Result result;
};

// Layouts that are `auto` are tuned again after the change. Nothing else is sized again. Gives nothing when `change`
// returns false, and throws InputError when the changed scenario does not run.
std::optional<StudiedScenario> run_changed(const StudiedScenario& before, const std::function<bool(Scenario&)>& change);

// How much faster the named job is, or with no name all. A gain that the luck of ECMP's hash could explain is none.
double gain_between(const Result& before, const Result& after, const std::string& job);
Figures gains_by_job(const Result& before, const Result& after);

}  // namespace clustersim
