#pragma once

#include <string>
#include <vector>

#include "sim/results/figures.h"

// The tables that go with a verdict, in the same words for the terminal and the report.
namespace clustersim {

struct WordedTable {
  std::string title;
  std::vector<std::vector<std::string>> rows;  // the first is the heading; there are none if it has nothing to show
  std::string align;                           // an 'l' or an 'r' for each column
};

// Of `verdict_figures`: the ranked designs with renting everything, and the rest with their reasons.
WordedTable ranking_table(const Figures& verdict);
WordedTable unranked_table(const Figures& verdict);

// Of a summary's `cost`.
WordedTable bill_table(const Figures& cost);
// Of the same, or of `verdict_figures`.
WordedTable cash_flow_table(const Figures& cost);

}  // namespace clustersim
