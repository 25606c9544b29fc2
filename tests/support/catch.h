#pragma once

#include <cmath>

// Catch2 2 and 3 under one name.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

// Within a share of the expected value. WithinRel takes its share of the larger of the two, which is looser.
inline auto within(double expected, double share = 1e-6) { return WithinAbs(expected, share * std::abs(expected)); }

inline auto says(const std::string& text) {
#if CATCH_VERSION_MAJOR >= 3
  return Catch::Matchers::ContainsSubstring(text);
#else
  return Catch::Matchers::Contains(text);
#endif
}
