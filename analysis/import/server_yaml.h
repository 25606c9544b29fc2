#pragma once

// The keys of a scenario's `server`. What they assume or approximate is added to `result`.

#include <string>

#include "analysis/import/cluster_import.h"
#include "analysis/import/findings.h"
#include "topology/hardware.h"

namespace clustersim {

// All but `nics`. Throws InputError if the file's server cannot have this GPU.
std::string server_yaml(const FoundServer& found, const Gpu& gpu, const ImportOptions& options,
                        ImportedCluster& result);

// `cable_rate` is 0 unless a fabric's file gives it. Then `count` counts cables.
std::string nics_yaml(int count, Bandwidth cable_rate, const FoundServer& found, const Server& server,
                      const ImportOptions& options, ImportedCluster& result);

// More NICs than the file has cards stand for their ports.
int ports_of_each(int nics, const FoundServer& found);

}  // namespace clustersim
