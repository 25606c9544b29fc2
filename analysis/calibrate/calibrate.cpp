#include "analysis/calibrate/calibrate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/calibrate/kept_out.h"
#include "scenarios/language/catalog.h"
#include "scenarios/language/migration.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::string odd_speed_warning(const ComparedExperiment& compared, double speed) {
  const Experiment& experiment = *compared.experiment;
  return fmt::format(
      "{}: {} is far {} what this hardware should give, at {:.0f}% of the expected speed. {}. {}", experiment.place,
      experiment.title, speed < 1 ? "below" : "above", 100 * speed,
      speed < 1 ? fmt::format("Look for {}", experiment.usual_faults)
                : "Check that the scenario describes what was measured",
      compared.used ? "The fit follows it all the same"
                    : "No constants explain it together with the other measurements, so it is left out of the fit");
}

class Calibrator {
 public:
  Calibrator(const ScenarioSource& scenario, const TreePtr& earlier, std::vector<std::string>& warnings)
      : scenario_(scenario), warnings_(warnings), kept_out_(earlier), calibration_(KeptOut::constants_of(earlier)) {}

  void add(CalibrationStage& stage, const std::function<void(double)>& progress) {
    const Coordinates best = fit_stage(scenario_, calibration_, stage, progress);
    calibration_ = with_constants(calibration_, stage.constants, best);
    report_constants(stage.constants, best);
    for (const ComparedExperiment& compared : stage.experiments) report_experiment(compared);
    report_errors(stage);
    kept_out_.renew(stage);
  }

  CalibrationResult result() const {
    return {fmt::format("{}\n{}{}", calibration_heading,
                        flagged_ ? "# Some measurements were far from what their hardware should give.\n" : "",
                        to_yaml(*kept_out_.beside(calibration_))),
            {{"measurements", measurements_}, {"constants", constants_}, {"errors", errors_}}};
  }

 private:
  static Figures figures_of(const ComparedPoint& compared) {
    const Experiment::Point& point = *compared.point;
    return {{"figure", point.figure},
            figure("size_bytes", point.size),
            {"measured", point.measured, {point.unit}},
            {"before", compared.before, {point.unit}},
            {"after", compared.after, {point.unit}},
            {"kept_out", figure("", compared.kept_out).value, {point.unit}}};
  }

  void report_experiment(const ComparedExperiment& compared) {
    if (compared.odd_speed) warnings_.push_back(odd_speed_warning(compared, *compared.odd_speed));
    flagged_ = flagged_ || (compared.odd_speed && compared.used);
    std::vector<Figures> points;
    std::ranges::transform(compared.points, std::back_inserter(points), figures_of);
    measurements_.push_back({{"place", compared.experiment->place},
                             {"kind", compared.experiment->kind},
                             {"title", compared.experiment->title},
                             {"flagged", compared.odd_speed.has_value()},
                             {"used", compared.used},
                             {"points", std::move(points)}});
  }

  void report_errors(const CalibrationStage& stage) {
    std::vector<ComparedPoint> points;
    for (const ComparedExperiment& compared : stage.experiments) {
      if (compared.used) points.insert(points.end(), compared.points.begin(), compared.points.end());
    }
    const auto mean_error = [&](const auto& predicted) {
      double sum = 0;
      for (const ComparedPoint& point : points) sum += std::abs(point.error(std::invoke(predicted, point)));
      return sum / static_cast<double>(points.size());
    };
    const double before = mean_error(&ComparedPoint::before);
    const double after = mean_error(&ComparedPoint::after);
    const double kept_out = mean_error([](const ComparedPoint& point) { return point.kept_out.value_or(0); });
    const bool tested =
        std::ranges::all_of(points, [](const ComparedPoint& point) { return point.kept_out.has_value(); });
    errors_.push_back({stage.kind, Figures{{"points", std::ssize(points)},
                                           {"before", before, {Unit::share}},
                                           {"after", after, {Unit::share}},
                                           {"kept_out", tested ? kept_out : Figure::Value(), {Unit::share}}}});
    if (!tested) {
      warnings_.push_back(fmt::format("with so few {} measurements, none can be kept out to test the fit", stage.kind));
    } else if (kept_out > before + 0.01) {
      warnings_.push_back(fmt::format(
          "the {} fit is worse on the points kept out of it than no fit. Measure more, or keep the built-in constants",
          stage.kind));
    }
    if (after > 0.15) {
      warnings_.push_back(
          fmt::format("the constants cannot explain the {} measurements. Check that the scenario describes what was "
                      "measured, and does not set the constants itself",
                      stage.kind));
    }
  }

  void report_constants(const std::vector<FreeConstant>& constants, const Coordinates& point) {
    for (std::size_t i = 0; i < constants.size(); ++i) {
      const FreeConstant& constant = constants[i];
      if (!constant.moves(point[i])) continue;
      const std::string path = fmt::to_string(fmt::join(constant.path, "."));
      const auto [low, high] = constant.bounds();
      constants_.push_back({{"path", path},
                            {"before", constant.unset ? "none" : constant.text(constant.start)},
                            {"after", constant.text(constant.value(point[i]))},
                            {"at_bound", !constant.moves(point[i] - low) || !constant.moves(point[i] - high)}});
    }
  }

  const ScenarioSource& scenario_;
  std::vector<std::string>& warnings_;
  KeptOut kept_out_;
  TreePtr calibration_;
  std::vector<Figures> measurements_, constants_;
  Figures errors_;
  bool flagged_ = false;
};

TreePtr earlier_calibration(const LoadedScenario& loaded) {
  if (loaded.calibration == "builtin") return make_map({});
  if (loaded.calibration == "none") {
    throw loaded.locate(
        InputError("a fitted calibration is laid over the built-in one, so it cannot start from 'none'. "
                   "Remove this key, or add --set simulation.calibration=builtin",
                   {"simulation", "calibration"}));
  }
  const TreePtr file = parse_yaml({.text = loaded.resolved})->find("simulation")->find("calibration");
  return migrated_calibration(
      with_catalog_spelling(parse_yaml(read_input_file(file->find("path")->text, most_yaml_bytes))));
}

}  // namespace

CalibrationResult calibrate(const ScenarioSource& scenario, const std::vector<Experiment>& experiments,
                            std::vector<std::string>& warnings, const std::function<void(double)>& progress) {
  const LoadedScenario first = load_experiment(scenario, experiments.front());
  warnings.insert(warnings.end(), first.warnings.begin(), first.warnings.end());
  Calibrator calibrator(scenario, earlier_calibration(first), warnings);
  std::vector<CalibrationStage> stages;
  for (const std::string& kind : calibrated_kinds()) {
    CalibrationStage stage = stage_of_kind(scenario, experiments, kind);
    if (!stage.experiments.empty()) stages.push_back(std::move(stage));
  }
  double done = 0;
  for (CalibrationStage& stage : stages) {
    calibrator.add(stage, [&](double share) { progress((done + share) / static_cast<double>(stages.size())); });
    ++done;
  }
  return calibrator.result();
}

}  // namespace clustersim
