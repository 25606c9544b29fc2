#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/results/figures.h"

namespace clustersim {

// To standard output. They throw when it cannot be written.
void print(std::string_view text);
// Text from a file, which is made printable only if a terminal shows it.
void print_document(std::string_view text);
void print_json(const Figures& figures);

// To standard error, made printable. Each warning is a line that starts "warning: ".
void print_error(std::string_view message);
void print_warnings(const std::vector<std::string>& warnings);

}  // namespace clustersim
