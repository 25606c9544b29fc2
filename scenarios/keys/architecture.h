#pragma once

#include "scenarios/language/keys.h"
#include "topology/architecture.h"

namespace clustersim {

// Every precision by its name.
Registry<Precision> precisions();

// An entry of the catalog's "architectures".
void declare(Keys& keys, Architecture& architecture);

}  // namespace clustersim
