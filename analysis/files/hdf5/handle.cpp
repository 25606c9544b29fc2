#include "analysis/files/hdf5/handle.h"

#include <charconv>
#include <string>
#include <string_view>
#include <system_error>

namespace clustersim::hdf5 {
namespace {

// The innermost error. The library gives a system call's error only within its prose.
std::string innermost_cause() {
  std::string cause;
  const H5E_walk2_t keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(kept) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);

  constexpr std::string_view marker = "errno = ";
  const std::size_t at = cause.rfind(marker);
  if (at == std::string::npos) return "HDF5 failed: " + cause;
  int number = 0;
  std::from_chars(cause.data() + at + marker.size(), cause.data() + cause.size(), number);
  return std::generic_category().message(number);
}

}  // namespace

void initialize() {
  // The library's own clean-up at exit crashes on a file that failed to close.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

std::int64_t checked(std::int64_t result) {
  if (result < 0) throw Error(innermost_cause());
  return result;
}

}  // namespace clustersim::hdf5
