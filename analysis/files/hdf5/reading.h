#pragma once

#include <string>
#include <vector>

#include "analysis/files/hdf5/handle.h"
#include "analysis/results/data_table.h"

// The counterpart of objects.h. Each function throws Error when the file does not hold what it expects.
namespace clustersim::hdf5 {

Handle open_file(const std::string& path);
// A group or a dataset, by its path.
Handle open_object(const Handle& parent, const std::string& path);
bool is_group(const Handle& object);
// In the order of creation, if the group keeps it. Links to elsewhere are left out.
std::vector<std::string> members(const Handle& group);

bool has_attribute(const Handle& object, const std::string& name);
std::string read_text_attribute(const Handle& object, const std::string& name);
std::vector<std::int64_t> read_integer_attribute(const Handle& object, const std::string& name, std::size_t size);

std::size_t length(const Handle& dataset);  // 1 for a scalar
DataColumn::Values read_values(const Handle& dataset, hsize_t first, hsize_t count);

}  // namespace clustersim::hdf5
