#pragma once

#include "scenarios/language/shape.h"

namespace clustersim {

// Throws LocatedError at the first kind, name or key of a calibration that the catalog or `scenario` does not know,
// whether or not a scenario uses that entry.
void check_calibration(const Tree& calibration, const Shape& scenario);

}  // namespace clustersim
