// Lends fit.py the optimiser and the bounds of `clustersim calibrate`. fit_driver.py is the other end.
//
//   fit_driver         prints a line of NAME LOW HIGH [UNIT] for each constant
//   fit_driver STEPS   reads a problem, descends, and has its caller run the model
//
// A vector is a line of numbers. A problem is the noise, the weights, the lower and the upper bounds, and a
// linearisation: the point, the errors, and each coordinate's slopes. Each message to the caller is a word, a point and
// the best linearisation so far. After `run`, the caller answers with the errors at that point. After `done`, the point
// is the linearisation's minimum.

#include <fmt/format.h>

#include <iostream>
#include <span>
#include <sstream>

#include "analysis/calibrate/bounds.h"
#include "analysis/calibrate/least_squares.h"

namespace clustersim {
namespace {

std::vector<double> read_vector() {
  std::string line;
  if (!std::getline(std::cin, line)) throw std::runtime_error("fit_driver: its input ended early");
  std::istringstream words(line);
  std::vector<double> numbers;
  for (std::string word; words >> word;) numbers.push_back(std::stod(word));  // unlike >>, it reads "nan"
  return numbers;
}

void send(std::string_view word, const Coordinates& point, const Linearisation& best) {
  std::cout << fmt::format("{}\n{}\n{}\n{}\n", word, fmt::join(point, " "), fmt::join(best.point, " "),
                           fmt::join(best.errors, " "));
  for (const auto& slopes : best.slopes) std::cout << fmt::format("{}\n", fmt::join(slopes, " "));
  std::cout.flush();
}

void solve(int steps) {
  FitObjective objective;
  objective.noise = read_vector().at(0);
  objective.weights = read_vector();
  const Coordinates low = read_vector();
  const Coordinates high = read_vector();
  Linearisation linear{read_vector(), read_vector()};
  for (std::size_t j = 0; j < low.size(); ++j) {
    objective.bounds.push_back({low[j], high.at(j)});
    linear.slopes.push_back(read_vector());
  }
  const LogErrors model = [&](const Coordinates& trial) {
    send("run", trial, linear);
    return read_vector();
  };
  descend(model, objective, linear, steps);
  send("done", linear_minimum(objective, linear), linear);
}

void print_bounds() {
  for (const auto& [name, low, high, unit] : constant_bounds()) fmt::print("{} {} {} {}\n", name, low, high, unit);
}

}  // namespace
}  // namespace clustersim

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  std::ios::sync_with_stdio(false);
  try {
    if (arguments.size() > 1) {
      clustersim::solve(std::stoi(arguments[1]));
    } else {
      clustersim::print_bounds();
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  return 0;
}
