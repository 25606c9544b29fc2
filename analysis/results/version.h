#pragma once

#include <string_view>

namespace clustersim {

std::string_view program_version();

}  // namespace clustersim
