#include "cli/program.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <new>
#include <system_error>

#include "analysis/results/json.h"
#include "analysis/results/version.h"
#include "cli/commands/command.h"
#include "cli/commands/output_file.h"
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

}  // namespace

void run_words(const std::vector<std::string>& words, const Caller& caller) {
  const std::vector<Command> all = commands(caller);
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

Figures run_study(std::vector<std::string> words, std::shared_ptr<const Registries> registries) {
  const std::vector<std::string> studies{"run",     "sweep",   "tune",   "scale",   "capacity",
                                         "compare", "explain", "choose", "topology"};
  const std::string name = words.empty() ? "" : words.front();
  if (std::ranges::count(studies, name) == 0) {
    throw InputError(fmt::format("There is no study '{}'.{}", name, suggest(name, studies)));
  }
  words.insert(words.begin() + 1, "--json");
  std::string json;
  run_words(words, {.registries = std::move(registries),
                    .print = [&](std::string_view text) { json += text; },
                    .tell = [](std::string_view /*news*/) {},
                    .sees_progress = false});
  return parse_figures(json).value_or(Figures{});
}

int run_program(int argc, const char* const* argv, std::shared_ptr<const Registries> registries) {
  handle_signals();
  try {
    run_words({argv + 1, argv + argc}, {.registries = std::move(registries)});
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

}  // namespace clustersim
