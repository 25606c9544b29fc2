#include "analysis/verdict/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/verdict/verdict.h"

namespace clustersim {
namespace {

// To the unit, as finance expects.
std::string exact_money(double amount) { return (amount < -0.5 ? "-" : "") + whole(std::llround(std::abs(amount))); }

std::string exact_money(const Figures& row, std::string_view key) {
  return known(row, key) ? exact_money(number_at(row, key)) : "-";
}

void drop_blank_columns(WordedTable& table) {
  for (std::size_t column = table.align.size(); column-- > 0;) {
    const auto has_it = [&](const auto& row) { return !row[column].empty() && row[column] != "-"; };
    if (std::any_of(table.rows.begin() + 1, table.rows.end(), has_it)) continue;
    for (auto& row : table.rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    table.align.erase(column, 1);
  }
}

}  // namespace

WordedTable ranking_table(const Figures& verdict) {
  if (!known(verdict, "best")) return {};
  const bool discounted = number_at(verdict, "discount_rate") > 0;
  const bool by_value = shown(verdict, "basis") == "value";
  WordedTable table{filled(verdict, "The designs, best first, in {currency}"),
                    {{"Design", "Price", "Total", "Present value", shown(verdict, "time_heading"), "For the money",
                      "Chance", "Evidence"}},
                    "lrrrrrrl"};
  const auto add = [&](const std::string& name, const Figures& row, std::string chance) {
    table.rows.push_back({name, shown(row, "capital"), shown(row, "total_cost"),
                          discounted ? shown(row, "present_value") : "", shown(row, "time_s"),
                          by_value ? fmt::format("{:.0f}%", 100 * number_at(row, "value")) : "", std::move(chance),
                          shown(row, "evidence")});
  };
  for (const Figures& row : list_at(verdict, "ranking")) {
    if (known(row, "probability")) add(shown(row, "design"), row, chance_in_words(number_at(row, "probability")));
  }
  if (known(verdict, "renting")) add("Rent everything", figures_under(verdict, "renting"), "-");
  drop_blank_columns(table);
  return table;
}

WordedTable unranked_table(const Figures& verdict) {
  WordedTable table{"Not ranked", {{"Design", "Why not"}}, "ll"};
  for (const Figures& row : list_at(verdict, "ranking")) {
    if (known(row, "reason")) table.rows.push_back({shown(row, "design"), shown(row, "reason")});
  }
  return table.rows.size() > 1 ? table : WordedTable{};
}

WordedTable bill_table(const Figures& cost) {
  if (!known(cost, "bill_of_materials") || !known(cost, "capital")) return {};
  WordedTable table{filled(cost, "Bill of materials, in {currency}"),
                    {{"Item", "Quantity", "Each", "To pay", "Price from"}},
                    "lrrrl"};
  for (const Figures& item : list_at(cost, "bill_of_materials")) {
    const double owned = number_at(item, "owned");
    const std::string source = is_true(item, "estimated") ? "an estimate" : "the scenario";
    table.rows.push_back({shown(item, "item"), shown(item, "quantity"), exact_money(item, "unit_price"),
                          exact_money(item, "price"),
                          owned == 1 ? "owned" : source + (owned > 0 ? "; " + percent(owned) + " owned" : "")});
  }
  table.rows.push_back({"In all", "", "", exact_money(cost, "capital"), ""});
  return table;
}

WordedTable cash_flow_table(const Figures& cost) {
  if (!known(cost, "cash_flow") || !known(list_at(cost, "cash_flow").back(), "net")) return {};
  const bool discounted = number_at(cost, "discount_rate") > 0;
  WordedTable table{filled(cost, "Cash flow at {utilization} use, in {currency}") +
                        if_any(cost, ", discounted at {discount_rate} a year"),
                    {{"Year", "Purchase", "Running", "Resale", "Net", "Present value", "Renting instead"}},
                    "lrrrrrr"};
  const auto add = [&](std::string name, std::span<const Figures> years) {
    const auto sum = [&](std::string_view key, double sign = 1) {
      double amount = 0;
      for (const Figures& year : years) amount += number_or_zero(year, key);
      return amount == 0 ? "" : exact_money(sign * amount);
    };
    table.rows.push_back({std::move(name), sum("purchase"), sum("running"), sum("resale", -1), sum("net"),
                          discounted ? sum("present_value") : "", sum("rent")});
  };
  const std::vector<Figures>& years = list_at(cost, "cash_flow");
  for (const Figures& year : years) add(shown(year, "year"), {&year, 1});
  add("In all", years);
  drop_blank_columns(table);
  return table;
}

}  // namespace clustersim
