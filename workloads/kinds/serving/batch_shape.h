#pragma once

#include <algorithm>

namespace clustersim {

// All that the cost of an iteration depends on. Shapes add up and scale, so that a mean iteration is a shape too.
struct BatchShape {
  double prefills = 0;  // sequences with a piece of their prompt in the iteration
  double prefill_tokens = 0;
  double prefill_pairs = 0;  // of a query and a key that it attends to
  double decodes = 0;
  double context = 0;  // of all the decoding sequences together
  double longest_prefill = 0;

  double sequences() const { return prefills + decodes; }

  void add_prefill(double tokens, double past) {
    prefills += 1;
    longest_prefill = std::max(longest_prefill, tokens);
    prefill_tokens += tokens;
    prefill_pairs += tokens * (past + tokens / 2);
  }

  friend BatchShape operator+(const BatchShape& a, const BatchShape& b) {
    return {a.prefills + b.prefills,
            a.prefill_tokens + b.prefill_tokens,
            a.prefill_pairs + b.prefill_pairs,
            a.decodes + b.decodes,
            a.context + b.context,
            a.longest_prefill + b.longest_prefill};
  }
  friend BatchShape operator*(const BatchShape& a, double factor) {
    return {a.prefills * factor, a.prefill_tokens * factor, a.prefill_pairs * factor,
            a.decodes * factor,  a.context * factor,        a.longest_prefill * factor};
  }
};

}  // namespace clustersim
