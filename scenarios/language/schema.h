#pragma once

#include <string>

#include "scenarios/language/shape.h"

namespace clustersim {

// A JSON Schema for editors. It accepts every scenario that loads, and files that are only part of one, so it requires
// no key and leaves ranges to `check`.
std::string json_schema(const Shape& scenario);

// docs/reference.md.
std::string reference_page(const Shape& scenario);

}  // namespace clustersim
