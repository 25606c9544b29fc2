#include "workloads/operations/site/finance.h"

#include <algorithm>
#include <cmath>

namespace clustersim {

std::vector<CashYear> cash_flow(const SiteSpec& site, Money purchase, MoneyRate running, Money resale) {
  std::vector<CashYear> years{{.purchase = purchase}};
  for (Seconds start; start < site.life; start += one_year) {
    const Seconds end = std::min(start + one_year, site.life);
    years.push_back({.year = static_cast<int>(years.size()),
                     .running = running * (end - start),
                     .discount = std::pow(1 + site.discount_rate, -(end / one_year))});
  }
  years.back().resale = resale;
  return years;
}

Money present_value(const SiteSpec& site, Money purchase, MoneyRate running, Money resale) {
  Money sum;
  for (const CashYear& year : cash_flow(site, purchase, running, resale)) sum += year.net() * year.discount;
  return sum;
}

std::string years_in_words(Seconds life) {
  const std::string years = human(life / one_year);
  return years + (years == "1" ? " year" : " years");
}

}  // namespace clustersim
