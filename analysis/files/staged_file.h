#pragma once

#include <string>
#include <string_view>

#include "sim/non_copyable.h"

namespace clustersim {

// A file that appears whole or not at all. It is written under a temporary name beside its destination, which keeps
// what it held until `commit`. A symbolic link at the destination is followed, and stays.
class StagedFile : NonCopyable {
 public:
  // Creates the temporary file, empty. Throws InputError when the path cannot name a regular file, and
  // std::system_error when the system refuses.
  // With a `temporary_name`, it takes over what a killed program left under that name.
  explicit StagedFile(std::string destination, const std::string& temporary_name = "");
  ~StagedFile();

  const std::string& destination() const { return destination_; }
  const std::string& temporary() const { return temporary_; }

  void append(std::string_view text);
  // Call when the temporary file is written, and closed by any other writer.
  void commit();

 private:
  std::string destination_;  // as the user wrote it
  std::string target_;       // with links followed
  std::string temporary_;
  int descriptor_ = -1;
  bool committed_ = false;
};

// They throw std::system_error with `errno`, naming the `path`.
[[noreturn]] void throw_write_error(const std::string& path);
void write_fully(int descriptor, std::string_view text, const std::string& path);

}  // namespace clustersim
