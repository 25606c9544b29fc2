#include "analysis/files/hdf5/reading.h"

#include <functional>

#include "analysis/results/utf8.h"

namespace clustersim::hdf5 {
namespace {

std::size_t elements(const Handle& space) { return checked(H5Sget_simple_extent_npoints(*space)); }

// `read` fills a buffer with `count` strings of the stored type, as it is in memory.
std::vector<std::string> read_strings(const Handle& type, std::size_t count, const std::function<herr_t(void*)>& read) {
  if (H5Tget_class(*type) != H5T_STRING) throw Error("something that should be text is not");
  std::vector<std::string> texts;
  texts.reserve(count);
  if (checked(H5Tis_variable_str(*type)) > 0) {
    std::vector<char*> starts(count);
    checked(read(static_cast<void*>(starts.data())));
    for (char* start : starts) {
      texts.push_back(valid_utf8(start != nullptr ? start : ""));
      H5free_memory(start);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(*type);
  std::string bytes(count * width, '\0');
  checked(read(bytes.data()));
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view padded = std::string_view(bytes).substr(i * width, width);
    texts.push_back(valid_utf8(padded.substr(0, padded.find('\0'))));
  }
  return texts;
}

Handle open_attribute(const Handle& object, const std::string& name, std::size_t size) {
  if (!has_attribute(object, name)) throw Error("the attribute '" + name + "' is missing");
  Handle attribute(H5Aopen(*object, name.c_str(), H5P_DEFAULT));
  if (elements(Handle(H5Aget_space(*attribute))) != size)
    throw Error("the attribute '" + name + "' has the wrong size");
  return attribute;
}

}  // namespace

Handle open_file(const std::string& path) {
  initialize();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // A file never changes once it has its name, and many cluster file systems have no locks.
  checked(H5Pset_file_locking(*access, false, true));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
}

Handle open_object(const Handle& parent, const std::string& path) {
  return Handle(H5Oopen(*parent, path.c_str(), H5P_DEFAULT));
}

bool is_group(const Handle& object) { return H5Iget_type(*object) == H5I_GROUP; }

std::vector<std::string> members(const Handle& group) {
  unsigned order = 0;
  checked(H5Pget_link_creation_order(*Handle(H5Gget_create_plist(*group)), &order));
  std::vector<std::string> names;
  const H5L_iterate_t keep = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* kept) {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(kept)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Literate(*group, order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names));
  return names;
}

bool has_attribute(const Handle& object, const std::string& name) {
  return checked(H5Aexists(*object, name.c_str())) > 0;
}

std::string read_text_attribute(const Handle& object, const std::string& name) {
  const Handle attribute = open_attribute(object, name, 1);
  const Handle type(H5Aget_type(*attribute));
  return read_strings(type, 1, [&](void* buffer) { return H5Aread(*attribute, *type, buffer); }).front();
}

std::vector<std::int64_t> read_integer_attribute(const Handle& object, const std::string& name, std::size_t size) {
  std::vector<std::int64_t> numbers(size);
  checked(H5Aread(*open_attribute(object, name, size), H5T_NATIVE_INT64, numbers.data()));
  return numbers;
}

std::size_t length(const Handle& dataset) {
  const Handle space(H5Dget_space(*dataset));
  if (checked(H5Sget_simple_extent_ndims(*space)) > 1) throw Error("a dataset has more than one dimension");
  return elements(space);
}

DataColumn::Values read_values(const Handle& dataset, hsize_t first, hsize_t count) {
  const Handle from(H5Dget_space(*dataset));
  if (count < length(dataset)) checked(H5Sselect_hyperslab(*from, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  const Handle to(H5Screate_simple(1, &count, nullptr));
  const auto read = [&](hid_t type, void* buffer) {
    return count == 0 ? 0 : H5Dread(*dataset, type, *to, *from, H5P_DEFAULT, buffer);
  };
  const auto numbers = [&](auto values, hid_t type) {
    checked(read(type, values.data()));
    return values;
  };
  const Handle type(H5Dget_type(*dataset));
  if (H5Tget_class(*type) == H5T_INTEGER) return numbers(std::vector<std::int64_t>(count), H5T_NATIVE_INT64);
  if (H5Tget_class(*type) == H5T_FLOAT) return numbers(std::vector<double>(count), H5T_NATIVE_DOUBLE);
  return read_strings(type, count, [&](void* buffer) { return read(*type, buffer); });
}

}  // namespace clustersim::hdf5
