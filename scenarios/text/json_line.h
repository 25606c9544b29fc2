#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clustersim {

// The keys of the JSON object in `line`, and its values as text: a list's items with commas between them, and nothing
// for a null or an object. Throws InputError.
void split_json_line(std::string_view line, std::vector<std::string>& keys, std::vector<std::string>& values);

}  // namespace clustersim
