#include "analysis/sweep/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "analysis/files/checksum.h"
#include "analysis/results/json.h"
#include "sim/error.h"

namespace clustersim {
namespace {

constexpr std::size_t line_checksum_size = 9;

std::string with_checksum(const std::string& text) { return text + ' ' + crc32_text(text) + '\n'; }

// The line without its checksum, or nothing if it is damaged.
std::string intact_part(const std::string& line) {
  const std::string text = line.substr(0, line.size() - std::min(line.size(), line_checksum_size));
  return with_checksum(text) == line + '\n' ? text : "";
}

}  // namespace

Journal::Journal(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_write_error(path_);
  // Many cluster file systems have no locks, which is no reason to stop.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(fmt::format("Another sweep is writing '{}'. Wait for it, or name another file.", path_));
  }
}

Journal::~Journal() { close(descriptor_); }

void Journal::resume(const Figures& heading, bool restart,
                     const std::function<void(std::int64_t, const Figures&)>& take) {
  constexpr std::string_view journal_mark = "clustersim-sweep-journal ";
  std::ifstream file(path_);
  std::string line;
  const auto next_whole_line = [&] { return std::getline(file, line).good(); };
  const bool begun = next_whole_line();
  if (!line.starts_with(journal_mark) && (begun || !journal_mark.starts_with(line))) {
    throw InputError(fmt::format("'{}' is in the way: a sweep keeps its progress there. Move it.", path_));
  }
  off_t kept = 0;
  if (begun && !restart) {
    check_heading(line, heading);
    for (kept = file.tellg(); next_whole_line(); kept += std::ssize(line) + 1) {
      std::optional<Figures> outcome = parse_figures(intact_part(line));
      const auto* row = outcome && !outcome->empty() ? std::get_if<std::int64_t>(&outcome->back().value) : nullptr;
      if (row != nullptr) take(*row, Figures(outcome->begin(), outcome->end() - 1));
    }
  }
  if (ftruncate(descriptor_, kept) != 0) throw_write_error(path_);
  if (kept == 0) write_fully(descriptor_, with_checksum(std::string(journal_mark) + json_line(heading)), path_);
}

void Journal::check_heading(const std::string& line, const Figures& heading) const {
  if (intact_part(line).empty()) {
    throw InputError(fmt::format(
        "Cannot resume from '{}': it is damaged, or from another release. Add --restart to discard it.", path_));
  }
  for (const Figure& figure : heading) {
    const std::string pair = json_line({figure});
    if (line.find(pair.substr(1, pair.size() - 2)) != std::string::npos) continue;
    throw InputError(fmt::format(
        "Cannot resume from '{}': {} has changed since it was begun. Undo the change, or add --restart to discard the "
        "runs that are done.",
        path_, figure.key));
  }
}

void Journal::append(std::int64_t row, const Figures& outcome) {
  write_fully(descriptor_, with_checksum(json_line(joined(outcome, {{"row", row}}))), path_);
}

void Journal::remove() { unlink(path_.c_str()); }

}  // namespace clustersim
