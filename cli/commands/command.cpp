#include "cli/commands/command.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <type_traits>

#include "cli/terminal/text.h"

namespace clustersim {
namespace {

struct Assignment {
  const Argument& argument;
  const std::string& text;

  void operator()(bool* flag) const { *flag = true; }
  void operator()(std::string* word) const {
    if (text.empty()) refuse("a value");
    *word = text;
  }
  void operator()(std::vector<std::string>* words) const { words->push_back(text); }

  template <class Number>
  void operator()(std::optional<Number>* number) const {
    (*this)(&number->emplace());
  }

  template <class Number>
  void operator()(Number* number) const {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, *number);
    if (error == std::errc{} && stop == end && std::isfinite(*number)) return;
    if (error == std::errc::result_out_of_range) refuse("a number of smaller size");
    if (std::is_unsigned_v<Number>) refuse("a whole number, 0 or more");
    refuse(std::is_integral_v<Number> ? "a whole number" : "a number");
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw InputError(fmt::format("{} needs {}, not '{}'.", long_name(argument), wanted, text));
  }
};

}  // namespace

std::string long_name(const Argument& argument) { return argument.name.substr(argument.name.rfind(',') + 1); }

void assign(const Argument& argument, const std::string& text) {
  std::visit(Assignment{argument, text}, argument.variable);
}

double quantity_option(const std::string& option, const std::string& text, Dimension dimension, std::string currency) {
  try {
    return parse_quantity(text, dimension, currency);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", option, error.what()));
  }
}

std::string usage(const std::vector<Command>& all) {
  std::vector<TextRow> rows;
  rows.reserve(all.size());
  for (const Command& command : all) rows.push_back({command.name, command.help});
  return fmt::format(
      "clustersim simulates GPU clusters.\n\nUsage: clustersim COMMAND [ARGUMENTS]\n\nCommands:\n{}\n"
      "'clustersim COMMAND --help' describes a command. 'clustersim --version' prints the version.",
      text_table(rows, "ll", 2));
}

Argument json_flag(bool& json) { return {"--json", "Print the result as JSON", &json}; }

std::vector<Argument> scenario_arguments(ScenarioOptions& options, const std::vector<Argument>& own) {
  std::vector<Argument> arguments{
      {"SCENARIO", "A scenario file, or - for standard input", &options.path, "", true},
      {"--set", "Change a key, such as jobs.pretrain.gpus=512. May be repeated", &options.sets, "PATH=VALUE"},
      {"--seed", "Use this seed in place of the scenario's", &options.seed, "N"},
      {"--case", "Set the keys of this case of the scenario's sweep", &options.sweep_case, "LABEL"},
      json_flag(options.json)};
  arguments.insert(arguments.end(), own.begin(), own.end());
  return arguments;
}

}  // namespace clustersim
