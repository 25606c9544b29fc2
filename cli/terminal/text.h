#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/units.h"

namespace clustersim {

constexpr int line_width = 100;

// With control characters and invalid UTF-8 as escapes such as "\x1b", so that a user's text cannot steer a terminal.
std::string printable(std::string_view text);
// The same for each line of a message.
std::string printable_lines(std::string_view text);
// The columns that printable text takes on a terminal.
int display_width(std::string_view text);
// Printable, and cut with "..." to at most `width` columns.
std::string shortened(std::string_view text, int width);
// Printable lines of at most `width` columns, broken after a comma or else between words.
std::vector<std::string> wrapped(std::string_view text, int width);

// Rows in aligned columns, each line ending in a newline. A heading is just the first row. `align` has an 'l' or an 'r'
// for each column, and those beyond it go left. Cells are made printable. A last column that goes left wraps to keep
// within `line_width`.
using TextRow = std::vector<std::string>;
std::string text_table(const std::vector<TextRow>& rows, std::string_view align = "", int indent = 0);

}  // namespace clustersim
