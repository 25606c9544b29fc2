// Prints the man page, from the same declarations as the help.

#include <fmt/core.h>

#include "analysis/results/version.h"
#include "cli/commands/command.h"

namespace clustersim {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // a line that starts with a dot would be a request
  for (const char c : text) escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : std::string(1, c);
  return escaped;
}

void print_man_page() {
  fmt::print(R"(.TH CLUSTERSIM 1 "" "clustersim {}"
.SH NAME
clustersim \- simulate GPU clusters
.SH SYNOPSIS
.B clustersim
.I COMMAND
.RI [ ARGUMENTS ]
.SH DESCRIPTION
A YAML scenario describes servers, a fabric and a mix of jobs. clustersim simulates their traffic, and reports speed,
utilization, queueing and cost. Results go to standard output, progress and warnings to standard error.
.SH COMMANDS
)",
             program_version());
  const Caller person;
  for (const Command& command : commands(person)) {
    fmt::print(".SS {}\n{}.\n", command.name, roff(command.help));
    for (const Argument& argument : command.arguments) {
      fmt::print(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(argument.name), roff(argument.value_name),
                 roff(argument.help));
    }
  }
  fmt::print(R"(.SH EXIT STATUS
0 when done, 2 when the input is wrong or impossible, and 1 for anything else.
.SH FILES
Below the prefix of the installation, such as /usr:
.TP
.I share/clustersim/examples
Example scenarios. Start with quickstart.yaml.
.TP
.I share/doc/clustersim
The manual.
)");
}

}  // namespace
}  // namespace clustersim

int main() { clustersim::print_man_page(); }
