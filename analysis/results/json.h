#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/results/figures.h"

namespace clustersim {

// An indented JSON object and a newline. Numbers read back exactly; one that is not finite is null.
std::string json_text(const Figures& figures);
// The same on one line, without the newline.
std::string json_line(const Figures& figures);
// With one more key, whose value is JSON already.
std::string json_line_with(const Figures& figures, std::string_view key, std::string_view json);
std::string json_string(std::string_view text);  // in its quotes

// None when the text is not a JSON object. A value that no Figure can hold, such as a list of numbers, is not known.
std::optional<Figures> parse_figures(std::string_view text);

}  // namespace clustersim
