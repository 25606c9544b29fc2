#pragma once

#include <chrono>
#include <string_view>

#include "sim/non_copyable.h"

namespace clustersim {

// A line on standard error that shows how far the work has come. It appears only on a terminal and after half a
// second, and is erased at the end.
class ProgressBar : NonCopyable {
 public:
  explicit ProgressBar(bool wanted = true);
  ~ProgressBar();

  // `done` runs from 0 to 1. The note is in ASCII.
  void show(double done, std::string_view note);

 private:
  bool wanted_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace clustersim
