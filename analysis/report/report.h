#pragma once

#include <cstddef>
#include <string>

#include "analysis/files/hdf5/stored_file.h"
#include "analysis/sweep/result.h"
#include "analysis/verdict/merit.h"
#include "scenarios/keys/job_kinds.h"

namespace clustersim {

// One HTML page that needs nothing else. It holds the data as JSON, and the scripts in page/ draw it.
class Report {
 public:
  static constexpr std::size_t most_traces = 40;

  // The files that will be added share the page's room. An empty title is taken from them. A job whose kind is not
  // among `kinds` has its figures listed as they are.
  Report(std::string title, std::size_t files, Registry<JobKind> kinds = builtin_job_kinds())
      : title_(std::move(title)), files_(files), kinds_(std::move(kinds)) {}

  // `text` is the summary in words, which is all that a reader without scripts sees.
  void add_trace(const StoredFile& trace, const std::string& text);
  void add_sweep(SweepResult sweep, const std::string& text);

  // What the verdict on several traces asks of them.
  void set_criteria(Criteria criteria) { criteria_ = std::move(criteria); }

  // For a study, which has no traces, and has made its own verdict.
  void add_summary(const std::string& label, const Figures& summary);
  void set_study(Figures verdict, std::vector<std::string> warnings, std::string text);

  std::string html() const;

 private:
  Figures page_summary(Figures summary) const;
  Figures comparison_figures() const;

  std::string title_;
  std::size_t files_;
  Registry<JobKind> kinds_;
  std::size_t added_ = 0;
  std::string json_;  // an object for each file
  std::string text_;
  Criteria criteria_;
  std::vector<NamedFile> names_;
  std::vector<Contender> contenders_;
  std::optional<Figures> study_verdict_;
  std::vector<std::string> study_warnings_;
};

}  // namespace clustersim
