#pragma once

// Loads a scenario, simulates it and reads the results. docs/compatibility.md lists the names that a program may rely
// on. The headers below may move in any release.

#include "scenarios/load.h"
#include "sim/error.h"
#include "sim/results/figures.h"
#include "sim/results/recorder.h"
#include "workloads/simulation/simulation.h"
