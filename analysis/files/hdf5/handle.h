#pragma once

#include <hdf5.h>

#include <cstdint>
#include <stdexcept>
#include <utility>

namespace clustersim::hdf5 {

// A call failed. The message is the cause alone: "No space left on device".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Call before any other use of the library, in each thread that uses it.
void initialize();

// Passes on what a call returned, or throws Error when it failed.
std::int64_t checked(std::int64_t result);

// Owns the identifier of a file, group, dataset, type, dataspace, attribute or property list.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (is_open()) H5Idec_ref(id_);
  }

  hid_t operator*() const { return id_; }
  bool is_open() const { return id_ != H5I_INVALID_HID; }
  // Unlike the destructor, reports failure. A failed write may show only here.
  void close() { checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

}  // namespace clustersim::hdf5
