#pragma once

#include <string>

#include "analysis/results/data_table.h"

// RFC 4180, with plain line feeds. Numbers read back exactly, and NaN is an empty field. Text that a spreadsheet would
// take for a formula gets an apostrophe before it.
namespace clustersim {

std::string csv_heading(const DataTable& table);
std::string csv_rows(const DataTable& table);

}  // namespace clustersim
