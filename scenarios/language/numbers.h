#pragma once

#include "scenarios/language/form.h"

namespace clustersim {

// The numbers that one key takes.
struct NumberRange {
  const KeyRules& key;
  Dimension dimension{};
  bool whole = false;
  double largest = std::numeric_limits<double>::max();  // that the variable can hold

  bool holds(double value) const;
  double checked(double value, const Reader& reader) const;  // throws InputError
  double read(const Tree& tree, Reader& reader) const;       // throws LocatedError
  std::string print(double value, const Reader& reader) const;
};

// A distribution replaces what is beneath it, but a dotted path may change one of its parameters.
TreePtr top_distribution(const Layers& layers);
Distribution read_distribution(const Tree& tree, const NumberRange& range, Reader& reader);
TreePtr write_distribution(const Distribution& distribution, const NumberRange& range, const Reader& reader);
// The value, in the job that is being drawn, of a number that is written as a distribution.
double draw_number(const Tree& tree, const NumberRange& range, Draw& draw, Reader& reader);
// The same for any later job, given that job's random stream.
std::function<double(RandomStream)> number_drawer(const Tree& tree, const NumberRange& range, const Draw& draw,
                                                  Reader& reader);

}  // namespace clustersim
