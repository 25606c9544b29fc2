#include "cli/terminal/terminal.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "analysis/results/json.h"
#include "cli/terminal/text.h"

namespace clustersim {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "Cannot write to standard output");
  }
}

void print_document(std::string_view text) { print(isatty(STDOUT_FILENO) != 0 ? printable_lines(text) : text); }

void print_json(const Figures& figures) { print(json_text(figures)); }

void print_error(std::string_view message) { std::fputs((printable_lines(message) + '\n').c_str(), stderr); }

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_error("warning: " + warning);
}

}  // namespace clustersim
