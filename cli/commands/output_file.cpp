#include "cli/commands/output_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>

#include "sim/error.h"
#include "sim/units.h"

namespace clustersim {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2, SIGABRT};

// A signal handler can reach nothing but a global.
std::atomic<const char*> unfinished_file = nullptr;
std::atomic<bool> signals_are_ours = false;

// Dying of the signal, rather than exiting, lets a shell stop the loop that ran the program.
extern "C" void remove_unfinished_file(int signal) {
  if (const char* path = unfinished_file) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Puts signals off while the file and `unfinished_file` disagree.
class SignalsHeld : NonCopyable {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code missing;
  return std::filesystem::equivalent(a, b, missing);
}

}  // namespace

void handle_signals() {
  signals_are_ours = true;
  // A closed pipe or a file size limit becomes a failed write, after which the program cleans up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool handles_signals() { return signals_are_ours; }

OutputFile::OutputFile(const std::string& path, const std::vector<std::string>& inputs, std::string_view command) {
  if (path == "-" || is_same_file(path, "/dev/stdout")) {
    throw InputError(fmt::format("Cannot write '{}': standard output is for the result. Name another file.", path));
  }
  const auto is_path = [&](const std::string& other) { return is_same_file(path, other); };
  if (is_path("/dev/stdin") || std::ranges::any_of(inputs, is_path)) {
    throw InputError(fmt::format("Cannot write '{}': it is an input of this run. Name another file.", path));
  }
  refuse_to_replace_scenario(path, command);

  const SignalsHeld held;
  staged_.emplace(path);
  if (!signals_are_ours) return;
  unfinished_file = staged_->temporary().c_str();
  for (const int signal : ending_signals) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, remove_unfinished_file) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

OutputFile::~OutputFile() {
  const SignalsHeld held;
  unfinished_file = nullptr;
  staged_.reset();
}

void write_output(const std::string& path, const std::vector<std::string>& inputs, std::string_view text,
                  std::string_view command) {
  OutputFile file(path, inputs, command);
  file.staged().append(text);
  file.staged().commit();
}

void check_report_path(const std::string& path, const std::vector<std::string>& inputs) {
  if (path.ends_with(".h5")) throw InputError(fmt::format("A report is HTML. Name it NAME.html, not '{}'.", path));
  const OutputFile never_committed(path, inputs);
}

void write_report_file(const Caller& caller, const std::string& path, const std::vector<std::string>& inputs,
                       const std::string& html) {
  check_report_path(path, inputs);
  write_output(path, inputs, html);
  caller.tell(fmt::format("Wrote {} ({}).", path, human(Bytes{static_cast<double>(html.size())})));
}

void make_directory(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw InputError(fmt::format("Cannot make the directory '{}': {}.", path, error.message()));
}

}  // namespace clustersim
