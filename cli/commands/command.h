#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/commands/caller.h"
#include "scenarios/text/quantity.h"
#include "sim/error.h"

namespace clustersim {

// A positional, an option or a flag, and the variable that receives it. A bool makes a flag, and a vector may be given
// many times. The variable's value beforehand is the default.
struct Argument {
  using Variable = std::variant<bool*, std::string*, std::vector<std::string>*, int*, std::optional<int>*, double*,
                                std::optional<double>*, std::optional<std::uint64_t>*>;

  std::string name;  // "SCENARIO" for a positional, "--json" or "-o,--output" for the others
  std::string help;
  Variable variable;
  std::string value_name;  // an option's value in the help: "FILE"
  bool required = false;
};

std::string long_name(const Argument& argument);  // "--output"
// Stores a value from the command line. Throws InputError when it does not suit the variable.
void assign(const Argument& argument, const std::string& text);

// The value of an option with a unit. They throw InputError, naming the option.
double quantity_option(const std::string& option, const std::string& text, Dimension dimension,
                       std::string currency = "");
template <class Amount>
Amount positive_option(const std::string& option, const std::string& text, const std::string& currency = "") {
  const Amount amount{quantity_option(option, text, dimension_of(Amount{}), currency)};
  if (amount <= Amount{}) throw InputError(option + ": it must be above 0");
  return amount;
}

// One command of the program. The action owns the variables that the arguments point to:
//
//   Command check_command(const Caller& caller) {
//     const auto options = options_for<ScenarioOptions>(caller);
//     return {"check", "Validate a scenario", scenario_arguments(*options), [options] { run_check(*options); }};
//   }
//
// An action that throws InputError ends the program with status 2, and any other exception with status 1.
struct Command {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::function<void()> action;
};

// Every command, in the order of the help.
std::vector<Command> commands(const Caller& caller);
std::string usage(const std::vector<Command>& all);

// What every command that reads a scenario takes. cli/commands/scenario.h loads it.
struct ScenarioOptions {
  std::string path;  // "-" for standard input
  std::vector<std::string> sets;
  std::optional<std::uint64_t> seed;
  std::string sweep_case;
  bool json = false;
  const Caller* caller = nullptr;
};

template <std::derived_from<ScenarioOptions> Options>
std::shared_ptr<Options> options_for(const Caller& caller) {
  auto options = std::make_shared<Options>();
  options->caller = &caller;
  return options;
}

Argument json_flag(bool& json);
// SCENARIO, --set, --seed, --case and --json, then the command's `own`.
std::vector<Argument> scenario_arguments(ScenarioOptions& options, const std::vector<Argument>& own = {});

}  // namespace clustersim
