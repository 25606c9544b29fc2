#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/results/figures.h"

namespace clustersim {

// What the terminal summary says of one job, below the frame's line with its name, kind, GPUs, status and times.
struct JobBlock {
  struct Line {
    std::string label;  // a word or two: "Step time"
    std::string text;   // escaped and wrapped by the frame. A line without text is left out.
  };

  std::string gist;  // for the table of many jobs, in about 40 columns: "4.21 s a step, MFU 41.3%"
  std::vector<Line> lines;
  std::vector<Line> uncertain;  // the figures whose intervals are shown, each as its words and its path

  // For the report's sentence, in which they follow the job's name.
  std::string action;   // "trains llama-3.1-8b"
  std::string success;  // "meets its service-level objective"

  // For the tables of studies.
  std::string layout;                        // in a few letters: "tp8 pp4 dp8"
  std::string_view time_heading, time_path;  // of the time that its user cares about, if that is not when it ends
};

std::string_view scale_of(Unit unit);  // its name in `display_scales`
std::string human(double number, Unit unit);
std::string_view symbol_of(Unit unit);  // "B/s"; "1" for numbers, shares and money

// Whether there is a figure at the dotted path, and it is not null.
bool known(const Figures& figures, std::string_view path);
bool is_true(const Figures& figures, std::string_view path);
double number_or_zero(const Figures& figures, std::string_view path);

// The figure at the path in its declared unit, as "4.21 s", "41.3%" or "1,024", or "-" when it is not known. A
// statistic gives "mean 85 ms, p50 71 ms, p90 ..., p99 ..., max ...".
std::string shown(const Figures& figures, std::string_view path);
// The pattern with each {path} shown, and each {path:noun} counted: "{mfu} on {gpus:GPU}" gives "41.3% on 8 GPUs".
std::string filled(const Figures& figures, std::string_view pattern);
// The same, but empty unless the pattern's first figure is known, or is above 0.
std::string if_known(const Figures& figures, std::string_view pattern);
std::string if_any(const Figures& figures, std::string_view pattern);
// The numbers under the path as parts of their sum, largest first, without zeros or "total":
// "compute 3.1 s (74%), tensor parallel 610 ms (14%)". Empty when there are none.
std::string shown_parts(const Figures& figures, std::string_view path);

// The ends of a job's interval for the figure at the path: "3.8 s to 5.1 s". Empty when it has none.
std::string shown_interval(const Figures& job, std::string_view path);
// How far the ends lie from a value: "-9% to +21%", or for a large factor "-9% to x14".
std::string relative_interval(double value, double low, double high);

// The figures under the path, and the lists at the path. Empty when there are none.
const Figures& figures_under(const Figures& figures, std::string_view path);
const std::vector<Figures>& list_at(const Figures& figures, std::string_view path);
const std::vector<std::string>& texts_at(const Figures& figures, std::string_view path);

std::string key_in_words(std::string_view key, Unit unit = Unit::none);  // "step_time_s" in seconds is "step time"
// The phrases that are not empty, with ", " between them.
std::string listed(const std::vector<std::string>& phrases);
// The same with a phrase for each item.
std::string listed(const auto& items, const auto& phrase_of) {
  std::vector<std::string> phrases;
  phrases.reserve(items.size());
  for (const auto& item : items) phrases.emplace_back(phrase_of(item));
  return listed(phrases);
}

}  // namespace clustersim
