#pragma once

#include <algorithm>
#include <cstdint>

namespace clustersim {

// The room in the KV cache that SGLang's admission keeps for output still to come. It starts as a share of that
// output, and the share falls for as long as the cache copes. Figures are from its schedule_policy.py and environ.py.
class OutputReserve {
 public:
  // It is bolder under data-parallel attention.
  OutputReserve(double share, int groups) : share_(groups > 1 ? 0.3 * share : share) {}

  double tokens() const { return tokens_; }
  // A newcomer needs room for all of its own.
  double needed_for(std::int64_t output) const {
    return share_ > 0 ? std::min(static_cast<double>(output), most_each) : 0;
  }
  void admit(std::int64_t output) { tokens_ += needed_for(output); }

  void count_iterations(std::int64_t decoded) { iterations_ += decoded; }
  void reset() { iterations_ = 0; }

  // SGLang looks at a full cache again only when a request comes or goes, so the reserve stays as it is until then.
  void update(double output_to_come, double sequences) {
    constexpr double decay_iterations = 600, lowest = 0.14;
    const double decayed = std::min(1.0, static_cast<double>(iterations_) / decay_iterations);
    tokens_ = share_ * (1 - (1 - lowest) * decayed) * std::min(output_to_come, most_each * sequences);
  }

 private:
  static constexpr double most_each = 4096;

  double share_;
  double tokens_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace clustersim
