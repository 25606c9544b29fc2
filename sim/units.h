#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clustersim {

// An amount in base units. The parameters are its powers of bytes, FLOPs, seconds, joules and money.
template <int B, int F, int S, int J = 0, int M = 0>
struct Quantity {
  double value = 0;

  constexpr Quantity() = default;
  constexpr explicit Quantity(double amount) : value(amount) {}

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  constexpr Quantity& operator*=(double factor) { return *this = *this * factor; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.value + b.value}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.value - b.value}; }
  friend constexpr Quantity operator*(Quantity a, double factor) { return Quantity{a.value * factor}; }
  friend constexpr Quantity operator*(double factor, Quantity a) { return a * factor; }
  friend constexpr Quantity operator/(Quantity a, double divisor) { return Quantity{a.value / divisor}; }
};

template <int B, int F, int S, int J, int M>
constexpr auto quantity_or_number(double value) {
  if constexpr (B == 0 && F == 0 && S == 0 && J == 0 && M == 0) {
    return value;
  } else {
    return Quantity<B, F, S, J, M>{value};
  }
}

template <int... A, int... B>
constexpr auto operator*(Quantity<A...> a, Quantity<B...> b) {
  return quantity_or_number<(A + B)...>(a.value * b.value);
}

template <int... A, int... B>
constexpr auto operator/(Quantity<A...> a, Quantity<B...> b) {
  return quantity_or_number<(A - B)...>(a.value / b.value);
}

template <int... A>
constexpr auto operator/(double a, Quantity<A...> b) {
  return Quantity<(-A)...>{a / b.value};
}

using Bytes = Quantity<1, 0, 0>;
using Flops = Quantity<0, 1, 0>;
using Seconds = Quantity<0, 0, 1>;  // for formulas; the clock itself counts in `Time`
using Bandwidth = Quantity<1, 0, -1>;
using FlopRate = Quantity<0, 1, -1>;
using Frequency = Quantity<0, 0, -1>;
using Energy = Quantity<0, 0, 0, 1>;
using Power = Quantity<0, 0, -1, 1>;
using Money = Quantity<0, 0, 0, 0, 1>;
using MoneyRate = Quantity<0, 0, -1, 0, 1>;

// Amounts from `from` on are shown in units of `size`. Where that is 0, the name stands for the whole text.
struct DisplayUnit {
  double from, size;
  std::string name;
};
using DisplayScale = std::vector<DisplayUnit>;

// By base unit ("s", "B/s", "1"), with "%" and "months". The report's charts get them too.
const std::map<std::string_view, DisplayScale>& display_scales();
std::string in_scale(double amount, std::string_view scale);

// How many parts of size `each` it takes to hold `amount`.
constexpr auto divided_up(auto amount, auto each) { return amount / each + (amount % each > 0 ? 1 : 0); }

// Three significant digits in the unit that a person would pick: "1.25 GB", "340 ms".
std::string human(Bytes bytes);
std::string human(Bandwidth rate);
std::string human(FlopRate rate);
std::string human(Seconds time);
std::string human(Power power);
std::string human(Energy energy);
std::string human(double number);  // "0.25", "1,250", "70.6 M"

std::string percent(double share);                                // "41.3%"
std::string whole(std::int64_t number);                           // "16,384"
std::string counted(std::int64_t number, std::string_view noun);  // "1 GPU", "1,024 GPUs"

}  // namespace clustersim
