#include "workloads/operations/site/finance.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace clustersim {
namespace {

// The purchase is year 0, and a last year may be a part of one.
struct CashYear {
  Money net() const { return purchase + running - resale; }

  int year = 0;
  Money purchase, running, resale;
  double discount = 1;  // what a unit of money at the year's end is worth today
};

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

void report_cash_year(Metrics& metrics, const CashYear& year, Money rent) {
  metrics.add("year", year.year, "0 for the day of the purchase.");
  metrics.add("purchase", year.purchase, "The capital, in year 0.");
  metrics.add("running", year.running, "The running costs.");
  metrics.add("resale", year.resale, "What comes in, in the last year.");
  metrics.add("net", year.net(), "The first two less the third. These add up to `total`.");
  metrics.add("present_value", year.net() * year.discount, "The same, discounted.");
  metrics.add("rent", rent, "What renting everything would cost instead.");
}

}  // namespace

Money present_value(const SiteSpec& site, Money purchase, MoneyRate running, Money resale) {
  Money sum;
  for (const CashYear& year : cash_flow(site, purchase, running, resale)) sum += year.net() * year.discount;
  return sum;
}

void report_cash_flow(Metrics& metrics, const SiteSpec& site, Money purchase, MoneyRate running, Money resale,
                      MoneyRate rent) {
  const std::vector<CashYear> renting = cash_flow(site, {}, rent, {});
  metrics.rows("cash_flow", "What is paid in each year.", cash_flow(site, purchase, running, resale),
               [&](const CashYear& year) { report_cash_year(metrics, year, renting[year.year].net()); });
}

std::string years_in_words(Seconds life) {
  const std::string years = human(life / one_year);
  return years + (years == "1" ? " year" : " years");
}

}  // namespace clustersim
