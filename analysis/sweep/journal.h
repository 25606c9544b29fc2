#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "sim/non_copyable.h"
#include "sim/results/figures.h"

namespace clustersim {

// The outcomes of an unfinished sweep, in a file that survives the program: a heading, then a line of JSON for each
// run, each with its checksum. It is locked while it is open.
class Journal : NonCopyable {
 public:
  // Opens or creates it. Throws InputError when another program has it, and std::system_error when the system refuses.
  explicit Journal(std::string path);
  ~Journal();

  // Hands over the outcomes that it has, by row. A line that is damaged or cut short is dropped. Throws InputError when
  // the heading is another or is damaged, unless `restart` discards it.
  void resume(const Figures& heading, bool restart, const std::function<void(std::int64_t, const Figures&)>& take);
  void append(std::int64_t row, const Figures& outcome);
  void remove();

 private:
  void check_heading(const std::string& line, const Figures& heading) const;

  std::string path_;
  int descriptor_;
};

}  // namespace clustersim
