#pragma once

#include <string>
#include <vector>

#include "workloads/operations/site/spec.h"

namespace clustersim {

// What is paid in one year. The purchase is year 0, and a last year may be a part of one.
struct CashYear {
  Money net() const { return purchase + running - resale; }

  int year = 0;
  Money purchase, running, resale;
  double discount = 1;  // what a unit of money at the year's end is worth today
};

std::vector<CashYear> cash_flow(const SiteSpec& site, Money purchase, MoneyRate running, Money resale);
Money present_value(const SiteSpec& site, Money purchase, MoneyRate running, Money resale);

std::string years_in_words(Seconds life);  // "5 years"

}  // namespace clustersim
