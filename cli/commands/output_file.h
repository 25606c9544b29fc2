#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/files/staged_file.h"
#include "cli/commands/caller.h"
#include "cli/commands/scenario_guard.h"

namespace clustersim {

// Signals belong to the whole process, so commands leave them alone unless its `main` has called the first of these.
void handle_signals();
bool handles_signals();

// A StagedFile that is also cleaned up when such a signal ends the program. Such a program has one at a time.
class OutputFile : NonCopyable {
 public:
  // Refuses a path that is one of the `inputs`, standard input or output, or a scenario. A command that writes
  // sealed YAML gives its name, and may replace what it wrote before.
  OutputFile(const std::string& path, const std::vector<std::string>& inputs, std::string_view command = "");
  ~OutputFile();

  StagedFile& staged() { return *staged_; }

 private:
  std::optional<StagedFile> staged_;
};

void write_output(const std::string& path, const std::vector<std::string>& inputs, std::string_view text,
                  std::string_view command = "");
// For an HTML page. The check lets a long study refuse a path before it runs.
void check_report_path(const std::string& path, const std::vector<std::string>& inputs);
void write_report_file(const Caller& caller, const std::string& path, const std::vector<std::string>& inputs,
                       const std::string& html);
// With those above it. Throws InputError.
void make_directory(const std::string& path);

}  // namespace clustersim
