#pragma once

#include "scenarios/text/tree.h"

namespace clustersim {

// The first line of what `calibrate` writes, which also tells the file's format.
inline constexpr std::string_view calibration_heading =
    "# Written by `clustersim calibrate`, format 1.1. A scenario's `simulation.calibration` reads it.";

// A fit holds only the constants that it moved, so it means something only beside the others of its time. Returns a
// fit of software in format 1.0 with those others, and any other calibration as it is.
TreePtr migrated_calibration(const TreePtr& calibration);

}  // namespace clustersim
