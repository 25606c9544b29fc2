#include "analysis/calibrate/kept_out.h"

#include <fmt/core.h>

#include "analysis/trust/trust.h"

namespace clustersim {
namespace {

TreePtr kept_out_point(const std::string& kind, const ComparedPoint& compared, const Features& features,
                       double kept_out) {
  const Experiment::Point& point = *compared.point;
  const auto time_ratio = [&](double a, double b) {
    return make_scalar(fmt::format("{:.4g}", point.unit == Unit::seconds ? a / b : b / a));
  };
  std::vector<Tree::Entry> texts;
  texts.reserve(features.all.size());
  for (const Feature& feature : features.all) texts.push_back({std::string(feature.name), make_text(text_of(feature))});
  const std::string_view figure = point.figure.starts_with("ttft") ? features.figures.back() : features.figures.front();
  return make_map({{"kind", make_text(kind)},
                   {"figure", make_text(std::string(figure))},
                   {"slowdown", time_ratio(point.measured, kept_out)},
                   {"shift", time_ratio(compared.after, compared.builtin)},
                   {"features", make_map(std::move(texts))}});
}

}  // namespace

KeptOut::KeptOut(const TreePtr& calibration) {
  if (const TreePtr earlier = calibration->find("kept_out")) points_ = earlier->entries;
}

TreePtr KeptOut::constants_of(const TreePtr& calibration) {
  std::vector<Tree::Entry> entries = calibration->entries;
  std::erase_if(entries, [](const Tree::Entry& entry) { return entry.key == "kept_out"; });
  return make_map(std::move(entries), calibration->place);
}

void KeptOut::renew(const CalibrationStage& stage) {
  std::erase_if(points_, [&](const Tree::Entry& point) { return point.value->find("kind")->text == stage.kind; });
  for (const ComparedExperiment& compared : stage.experiments) {
    for (const ComparedPoint& point : compared.points) {
      if (compared.used && point.kept_out && point.features)
        points_.push_back({"", kept_out_point(stage.kind, point, *point.features, *point.kept_out)});
    }
  }
}

TreePtr KeptOut::beside(const TreePtr& constants) const {
  std::vector<Tree::Entry> entries = constants->entries;
  if (!points_.empty()) entries.push_back({"kept_out", make_list(points_)});
  return make_map(std::move(entries));
}

}  // namespace clustersim
