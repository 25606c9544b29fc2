#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/files/hdf5/stored_file.h"

// What keeps an output from replacing a scenario, or a file that one names.
namespace clustersim {

// The YAML that a command wrote, with a last line by which that command can tell that nobody has edited it.
std::string sealed(std::string yaml, std::string_view command);

// Throws InputError if the file holds a scenario or a part of one, unless it is as this `command` sealed it.
void refuse_to_replace_scenario(const std::string& path, std::string_view command);

// The stored file, and for a trace the logs and tables that its scenario read.
std::vector<std::string> files_behind(const StoredFile& file);

}  // namespace clustersim
