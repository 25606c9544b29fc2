#pragma once

#include <string>

#include "sim/results/metrics.h"
#include "workloads/operations/site/spec.h"

namespace clustersim {

// Of a purchase today, running costs at the end of each year of the site's life, and a sale at its end.
Money present_value(const SiteSpec& site, Money purchase, MoneyRate running, Money resale);
// Declares `cash_flow`: the same year by year, beside the cost of renting instead.
void report_cash_flow(Metrics& metrics, const SiteSpec& site, Money purchase, MoneyRate running, Money resale,
                      MoneyRate rent);

std::string years_in_words(Seconds life);  // "5 years"

}  // namespace clustersim
