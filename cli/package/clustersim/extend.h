#pragma once

// Adds policies, fabrics and job kinds to those that a scenario may name. docs/compatibility.md lists the names that a
// program may rely on. Of the headers below, all but the first may move in any release.

#include <clustersim/clustersim.h>

#include "analysis/files/hdf5/traced_run.h"
#include "analysis/report/report.h"
#include "analysis/studies/compare.h"
#include "analysis/studies/explain.h"
#include "cli/program.h"
#include "scenarios/keys/registries.h"
#include "topology/wiring.h"
#include "workloads/job/link_loads.h"
#include "workloads/job/policy_error.h"
#include "workloads/job/world.h"
#include "workloads/kinds/serving/batch_scheduler.h"
#include "workloads/performance/collectives/pattern.h"
#include "workloads/steps/stepper.h"
