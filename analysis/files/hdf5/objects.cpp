#include "analysis/files/hdf5/objects.h"

#include <fmt/core.h>

#include "analysis/results/utf8.h"

namespace clustersim::hdf5 {
namespace {

Handle timeless_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  checked(H5Pset_obj_track_times(*properties, false));
  return properties;
}

Handle group_properties(hid_t kind) {
  Handle properties = timeless_properties(kind);
  checked(H5Pset_link_creation_order(*properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return properties;
}

const Handle& utf8_link() {
  static const Handle link = [] {
    Handle properties(H5Pcreate(H5P_LINK_CREATE));
    checked(H5Pset_char_encoding(*properties, H5T_CSET_UTF8));
    return properties;
  }();
  return link;
}

const Handle& scalar_space() {
  static const Handle space(H5Screate(H5S_SCALAR));
  return space;
}

void store_attribute(const Handle& object, const std::string& name, hid_t type, const Handle& space, const void* data) {
  Handle attribute(H5Acreate2(*object, name.c_str(), type, *space, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(*attribute, type, data));
  attribute.close();
}

// The attributes of a dimension scale are C strings of a fixed length.
void store_c_string(const Handle& object, const std::string& name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(*type, text.size() + 1));
  store_attribute(object, name, *type, scalar_space(), text.c_str());
}

}  // namespace

Handle create_file(const std::string& path) {
  initialize();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The 1.10 format needs no index for a dataset of one chunk, which saves 2 kB a column.
  checked(H5Pset_libver_bounds(*access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  // Nobody else knows of the file yet, and many cluster file systems have no locks.
  checked(H5Pset_file_locking(*access, false, true));
  // Chunks are written whole and once, so caching them would only hold memory and put off errors.
  checked(H5Pset_cache(*access, 0, 0, 0, 1));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *group_properties(H5P_FILE_CREATE), *access));
}

Handle open_group(const Handle& file, std::string_view path) {
  const std::string name(path);
  const std::size_t slash = path.rfind('/');
  if (slash != std::string_view::npos) open_group(file, path.substr(0, slash));
  if (checked(H5Lexists(*file, name.c_str(), H5P_DEFAULT)) > 0) {
    return Handle(H5Gopen2(*file, name.c_str(), H5P_DEFAULT));
  }
  return Handle(H5Gcreate2(*file, name.c_str(), H5P_DEFAULT, *group_properties(H5P_GROUP_CREATE), H5P_DEFAULT));
}

const Handle& text_type() {
  static const Handle text = [] {
    Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(*type, H5T_VARIABLE));
    checked(H5Tset_cset(*type, H5T_CSET_UTF8));
    return type;
  }();
  return text;
}

Handle dataset_properties() { return timeless_properties(H5P_DATASET_CREATE); }

// To write any text, HDF5 would clear two buffers of 1 MiB, which takes longer than a small simulation does.
const Handle& transfer_properties() {
  static const Handle transfer = [] {
    Handle properties(H5Pcreate(H5P_DATASET_XFER));
    checked(H5Pset_buffer(*properties, 16'384, nullptr, nullptr));
    return properties;
  }();
  return transfer;
}

Handle create_dataset(const Handle& group, const std::string& name, hid_t type, const Handle& space,
                      const Handle& properties) {
  return Handle(H5Dcreate2(*group, name.c_str(), type, *space, *utf8_link(), *properties, H5P_DEFAULT));
}

void write_text(const Handle& group, const std::string& name, std::string_view text) {
  const Handle& type = text_type();
  Handle dataset = create_dataset(group, name, *type, scalar_space(), dataset_properties());
  const std::string valid = valid_utf8(text);
  const char* start = valid.c_str();
  checked(H5Dwrite(*dataset, *type, H5S_ALL, H5S_ALL, *transfer_properties(), static_cast<const void*>(&start)));
  dataset.close();
}

hobj_ref_t create_dimension(const Handle& file, const std::string& name, hsize_t length) {
  Handle scale =
      create_dataset(file, name, H5T_NATIVE_INT8, Handle(H5Screate_simple(1, &length, nullptr)), dataset_properties());
  store_c_string(scale, "CLASS", "DIMENSION_SCALE");
  store_c_string(scale, "NAME", fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", length));
  hobj_ref_t reference{};
  checked(H5Rcreate(&reference, *scale, ".", H5R_OBJECT, -1));
  scale.close();
  return reference;
}

// Not H5DSattach_scale, which rewrites a list of all the columns for each one. No reader needs that list.
void attach_dimension(const Handle& dataset, hobj_ref_t dimension) {
  static const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
  static constexpr hsize_t axes = 1;
  static const Handle space(H5Screate_simple(1, &axes, nullptr));
  const hvl_t scales{1, &dimension};
  store_attribute(dataset, "DIMENSION_LIST", *type, space, &scales);
}

void write_attribute(const Handle& object, const std::string& name, std::string_view text) {
  const std::string valid = valid_utf8(text);
  const char* start = valid.c_str();
  store_attribute(object, name, *text_type(), scalar_space(), static_cast<const void*>(&start));
}

void write_attribute(const Handle& object, const std::string& name, std::int64_t number) {
  store_attribute(object, name, H5T_NATIVE_INT64, scalar_space(), &number);
}

void write_attribute(const Handle& object, const std::string& name, std::span<const std::int64_t> numbers) {
  const hsize_t size = numbers.size();
  store_attribute(object, name, H5T_NATIVE_INT64, Handle(H5Screate_simple(1, &size, nullptr)), numbers.data());
}

}  // namespace clustersim::hdf5
