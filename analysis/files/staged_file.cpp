#include "analysis/files/staged_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "sim/error.h"

namespace clustersim {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(const std::string& path) { return fmt::format("Cannot write '{}'", path); }

[[noreturn]] void refuse_destination(const std::string& path, std::string_view reason) {
  throw InputError(fmt::format("{}: {}.", cannot_write(path), reason));
}

// The regular file that writing to `path` would make or replace.
fs::path regular_target(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw std::system_error(error, cannot_write(path));
  if (fs::is_directory(status)) refuse_destination(path, "it is a directory. Name a file in it");
  if (fs::is_other(status)) refuse_destination(path, "it is a device, pipe or socket. Name a regular file");
  // Renaming would replace even a read-only file.
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw_write_error(path);

  fs::path target = path;
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  if (target.has_parent_path() && !fs::is_directory(target.parent_path())) {
    refuse_destination(path, fmt::format("there is no directory '{}'", target.parent_path().string()));
  }
  if (!target.has_filename()) refuse_destination(path, "a file needs a name");
  return target;
}

}  // namespace

void throw_write_error(const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), cannot_write(path));
}

void write_fully(int descriptor, std::string_view text, const std::string& path) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0) throw_write_error(path);
    text.remove_prefix(written);
  }
}

StagedFile::StagedFile(std::string destination, const std::string& temporary_name)
    : destination_(std::move(destination)), target_(regular_target(destination_)) {
  if (!temporary_name.empty()) unlink(fs::path(target_).replace_filename(temporary_name).c_str());
  // Not mkstemp, whose files only their owner can read.
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    const bool named = attempt == 0 && !temporary_name.empty();
    temporary_ = fs::path(target_).replace_filename(named ? temporary_name
                                                          : fmt::format(".clustersim-{}-{}.tmp", getpid(), attempt));
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) throw_write_error(destination_);
  }
}

StagedFile::~StagedFile() {
  close(descriptor_);
  if (!committed_) unlink(temporary_.c_str());
}

void StagedFile::append(std::string_view text) { write_fully(descriptor_, text, destination_); }

void StagedFile::commit() {
  std::error_code ignored;  // there is no earlier file, or the file system has no permissions
  const fs::file_status earlier = fs::status(target_, ignored);
  if (fs::exists(earlier)) fs::permissions(temporary_, earlier.permissions(), ignored);

  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) throw_write_error(destination_);
  committed_ = true;
}

}  // namespace clustersim
