#include <fmt/core.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <new>
#include <system_error>

#include "analysis/results/version.h"
#include "cli/commands/command.h"
#include "cli/terminal/terminal.h"
#include "sim/error.h"

namespace clustersim {
namespace {

// CLI11 only splits the words: it would read "-1" as 2^64 - 1 and "010" as 8.
void declare(CLI::App& parser, const Argument& argument) {
  if (std::holds_alternative<bool*>(argument.variable)) {
    parser.add_flag_callback(argument.name, [&] { assign(argument, ""); }, argument.help);
    return;
  }
  const auto store = [&](const CLI::results_t& texts) {
    for (const std::string& text : texts) assign(argument, text);
    return true;
  };
  CLI::Option* option = parser.add_option(argument.name, CLI::callback_t(store), argument.help);
  option->type_name(argument.value_name)->required(argument.required);
  if (std::holds_alternative<std::vector<std::string>*>(argument.variable)) {
    option->take_all();
    if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  }
}

void refuse_leftovers(const Command& command, const std::vector<std::string>& words) {
  std::vector<std::string> options;
  for (const Argument& argument : command.arguments) {
    if (argument.name.starts_with('-')) options.push_back(long_name(argument));
  }
  for (const std::string& word : words) {
    if (word == "--") continue;
    if (word == "-" || !word.starts_with('-')) {
      throw InputError(fmt::format("Unexpected argument '{}'. See 'clustersim {} --help'.", word, command.name));
    }
    const std::string name = word.substr(0, word.find('='));
    throw InputError(fmt::format("Unknown option '{}'.{}", name, suggest(name, options)));
  }
}

const Command& command_named(const std::vector<Command>& all, const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : all) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw InputError(fmt::format("Unknown command '{}'.{}", name, suggest(name, names)));
}

void execute(const Command& command, std::vector<std::string> words) {
  CLI::App parser(command.help, "clustersim " + command.name);
  parser.allow_extras();
  for (const Argument& argument : command.arguments) declare(parser, argument);
  try {
    std::ranges::reverse(words);  // the order in which CLI11 takes them
    parser.parse(words);
  } catch (const CLI::CallForHelp&) {
    print(parser.help());
    return;
  } catch (const CLI::ParseError& error) {
    refuse_leftovers(command, parser.remaining());
    throw InputError(fmt::format("{}. See 'clustersim {} --help'.", error.what(), command.name));
  }
  refuse_leftovers(command, parser.remaining());
  command.action();
}

void dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> all = commands();
  if (words.empty()) throw InputError(usage(all));
  const std::string& first = words.front();
  if (first == "--version") {
    print(fmt::format("clustersim {}\n", program_version()));
  } else if (first == "help" && words.size() > 1) {
    execute(command_named(all, words[1]), {"--help"});
  } else if (first == "help" || first == "--help" || first == "-h") {
    print(usage(all) + '\n');
  } else {
    execute(command_named(all, first), {words.begin() + 1, words.end()});
  }
}

}  // namespace
}  // namespace clustersim

int main(int argc, char** argv) {
  using namespace clustersim;
  // A closed pipe or a file size limit becomes a failed write, after which the program cleans up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
  // zlib takes and frees 256 kB for each column, which would go back to the system every time.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
  try {
    dispatch({argv + 1, argv + argc});
    return 0;
  } catch (const InputError& error) {
    print_error(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    print_error("Out of memory.");
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) print_error(error.what());  // `head` has read enough
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return 1;
}
