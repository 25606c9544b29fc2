#pragma once

#include "scenarios/language/keys.h"

namespace clustersim {

// Reads the YAML map `text` on its own, and returns it resolved. Throws LocatedError.
std::string read_keys(std::string_view text, const std::function<void(Keys&)>& declare_keys,
                      std::string_view calibration = "builtin");

template <class T>
T read_yaml(std::string_view text, std::string_view calibration = "builtin") {
  T value{};
  read_keys(text, [&](Keys& keys) { declare(keys, value); }, calibration);
  return value;
}

// `entry` is a name, or a flow map such as "{base: h100-sxm, memory: 40 GB}".
template <class T>
T read_catalog(std::string_view kind, const std::string& entry, std::string_view calibration = "builtin") {
  T value{};
  read_keys("entry: " + entry, [&](Keys& keys) { keys.required("entry", value, "").from_catalog(kind); }, calibration);
  return value;
}

}  // namespace clustersim
