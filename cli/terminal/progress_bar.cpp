#include "cli/terminal/progress_bar.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace clustersim {
namespace {

constexpr std::chrono::milliseconds first_drawn_after{500};
constexpr std::chrono::milliseconds redrawn_after{100};
constexpr const char* erase_line = "\r\x1b[K";

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(bool wanted)
    : wanted_(wanted && isatty(STDERR_FILENO) != 0), due_(std::chrono::steady_clock::now() + first_drawn_after) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs(erase_line, stderr);
}

void ProgressBar::show(double done, std::string_view note) {
  const auto now = std::chrono::steady_clock::now();
  if (!wanted_ || now < due_) return;
  due_ = now + redrawn_after;
  drawn_ = true;

  constexpr int width = 30;
  done = done > 0 ? std::min(done, 1.0) : 0;
  const std::string filled(static_cast<std::size_t>(done * width), '#');
  const std::string line = fmt::format("[{:-<{}}] {:3}%  {}", filled, width, static_cast<int>(done * 100), note);
  // A line that wrapped could not be erased.
  std::fputs((erase_line + line.substr(0, terminal_columns() - 1)).c_str(), stderr);
}

}  // namespace clustersim
