#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "analysis/files/hdf5/handle.h"

// Files and what they hold, made without time stamps so that the same content gives the same bytes.
namespace clustersim::hdf5 {

Handle create_file(const std::string& path);
// Creates the groups along the path that are not there yet. A group lists its members in the order of creation.
Handle open_group(const Handle& file, std::string_view path);

// These two are made once, since that takes about as long as to write a short column.
const Handle& text_type();  // UTF-8 of any length, which reaches Python as `str` in an attribute
const Handle& transfer_properties();

Handle dataset_properties();
Handle create_dataset(const Handle& group, const std::string& name, hid_t type, const Handle& space,
                      const Handle& properties);
void write_text(const Handle& group, const std::string& name, std::string_view text);

// A netCDF dimension, by which xarray knows that columns share their rows: a dimension scale that stores no values.
hobj_ref_t create_dimension(const Handle& file, const std::string& name, hsize_t length);
void attach_dimension(const Handle& dataset, hobj_ref_t dimension);

void write_attribute(const Handle& object, const std::string& name, std::string_view text);
void write_attribute(const Handle& object, const std::string& name, std::int64_t number);
void write_attribute(const Handle& object, const std::string& name, std::span<const std::int64_t> numbers);

}  // namespace clustersim::hdf5
