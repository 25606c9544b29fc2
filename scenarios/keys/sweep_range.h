#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/text/quantity.h"
#include "scenarios/text/tree.h"

namespace clustersim {

// A number, with whatever unit it was written in.
struct Amount {
  double value = 0;   // in base units
  std::string units;  // "1", "%", "s", "B/s", "USD", ...
  Dimension dimension{};
  std::string currency;
};
std::optional<Amount> amount_in(const Tree& tree);

// {from, to}, with at most one of `step`, `times` and `count`, and `scale`.
class SweepRange {
 public:
  explicit SweepRange(const Tree& map);  // throws LocatedError

  // Its values, or none when it is continuous.
  std::vector<TreePtr> steps() const;
  int step_count() const { return step_count_; }
  // The value that lies this share of the way, to six digits.
  TreePtr at(double share) const;

 private:
  static Amount amount_of(const Tree& tree, Amount like);
  double between(double share) const;
  TreePtr written(double value, int digits) const;
  void count_steps(double intervals);
  TreePtr value_of_step(double number) const;

  Place place_;
  Amount from_;
  double to_ = 0;
  bool in_bits_ = false;
  bool logarithmic_ = false;
  double width_ = 0, factor_ = 0;  // from `step` or `times`, if given
  int step_count_ = 0;
};

}  // namespace clustersim
