#include "analysis/calibrate/stage.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <system_error>

#include "sim/cores.h"
#include "sim/non_copyable.h"

namespace clustersim {
namespace {

// For cross-validation. Sizes, or rows with different settings, are dealt to the folds in turn. Repeats of a
// measurement share a fold, so that none is predicted by a fit that saw its twin.
constexpr int calibration_folds = 3;

// Trial constants reach the simulation as the user's will: in a file.
class TrialCalibration : NonCopyable {
 public:
  explicit TrialCalibration(const Tree& calibration)
      : path_(std::filesystem::temp_directory_path() / "clustersim-trial-XXXXXX") {
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "Cannot write " + path_);
    close(descriptor);
    if (std::ofstream(path_) << to_yaml(calibration) << std::flush) return;
    unlink(path_.c_str());
    throw std::runtime_error("Cannot write " + path_);
  }
  ~TrialCalibration() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The measured speed over the predicted one, if they are far apart. A table is judged by its largest sizes, and latency
// alone more leniently. A job is judged by its first figure.
std::optional<double> odd_speed(const Experiment& experiment, std::span<const double> predicted) {
  const std::optional<Bytes> largest = experiment.points.back().size;
  const std::size_t count = largest ? std::min<std::size_t>(predicted.size(), 3) : 1;
  std::vector<double> speeds;
  for (std::size_t i = largest ? predicted.size() - count : 0; speeds.size() < count; ++i) {
    const Experiment::Point& point = experiment.points[i];
    speeds.push_back(point.unit == Unit::seconds ? predicted[i] / point.measured : point.measured / predicted[i]);
  }
  std::ranges::sort(speeds);
  const double speed = speeds[count / 2];
  const double tolerated = largest && *largest < Bytes{64 << 20} ? 3 : 1.5;
  return speed < tolerated && speed > 1 / tolerated ? std::nullopt : std::optional{speed};
}

// The model's own error on collectives, above all on small ones, is larger than the noise, so they weigh less.
double weight_of_point(const Experiment::Point& point) {
  if (!point.size) return 1;
  return *point.size < Bytes{64 << 20} ? 0.3 : 0.6;
}

class StageFit {
 public:
  StageFit(const ScenarioSource& scenario, TreePtr earlier, CalibrationStage& stage,
           std::function<void(double)> progress)
      : scenario_(scenario), earlier_(std::move(earlier)), stage_(stage), progress_(std::move(progress)) {}

  Coordinates run() {
    Coordinates best = fit_without(std::nullopt);
    if (leave_out_unexplained(predict(best))) best = fit_without(std::nullopt);
    for_points(predict(best), [](ComparedPoint& point, double predicted) { point.after = predicted; });
    find_features(best);
    for (int fold = 0; fold < calibration_folds; ++fold) {
      done_ = (fold + 1.0) / (calibration_folds + 1);
      if (std::ranges::max(weights_without(fold)) == 0 || weights_without(fold) == weights_without(std::nullopt))
        continue;
      for_points(predict(fit_without(fold)), [&](ComparedPoint& point, double predicted) {
        if (point.fold == fold) point.kept_out = predicted;
      });
    }
    return best;
  }

 private:
  using Predictions = std::vector<std::vector<double>>;  // by experiment and point

  const Predictions& predict(const Coordinates& coordinates) {
    const TreePtr calibration = with_constants(earlier_, stage_.constants, coordinates);
    Predictions& predicted = tried_[to_yaml(*calibration)];
    if (!predicted.empty()) return predicted;
    const TrialCalibration trial(*calibration);
    predicted = results_on_cores(stage_.experiments.size(), [&](std::size_t i) {
      return predict_points(scenario_, *stage_.experiments[i].experiment, trial.path());
    });
    progress_(done_);
    return predicted;
  }

  void find_features(const Coordinates& coordinates) {
    const TrialCalibration trial(*with_constants(earlier_, stage_.constants, coordinates));
    for (ComparedExperiment& compared : stage_.experiments) {
      for (ComparedPoint& point : compared.points)
        point.features = features_of(scenario_, *compared.experiment, *point.point, trial.path());
    }
  }

  void for_points(const Predictions& predicted, const std::function<void(ComparedPoint&, double)>& visit) {
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      for (std::size_t j = 0; j < predicted[i].size(); ++j) visit(stage_.experiments[i].points[j], predicted[i][j]);
    }
  }

  std::vector<double> weights_without(std::optional<int> fold) const {
    std::vector<double> weights;
    for (const ComparedExperiment& compared : stage_.experiments) {
      // The model's errors within one run are correlated, so a long table is not much more evidence than a short one.
      const double weight = compared.used ? std::min(1.0, 10 / static_cast<double>(compared.points.size())) : 0;
      for (const ComparedPoint& point : compared.points) {
        weights.push_back(point.fold == fold ? 0 : weight * weight_of_point(*point.point));
      }
    }
    return weights;
  }

  // An active-set method: a size that one fit spoils is held just inside its limit in the next. If a few fits do not
  // save them all, the constants move less.
  Coordinates fit_without(std::optional<int> fold) {
    constexpr int most_fits = 4;
    constexpr double weight_of_limit = 5;
    std::map<std::size_t, double> held;  // the time to aim at, by point
    const LogErrors errors = [&](const Coordinates& coordinates) {
      std::vector<double> logs;
      for_points(predict(coordinates), [&](const ComparedPoint& point, double predicted) {
        const auto aim = held.find(logs.size());
        logs.push_back(std::log(predicted / (aim == held.end() ? point.point->measured : aim->second)));
      });
      return logs;
    };
    FitObjective objective{weights_without(fold)};
    std::ranges::transform(stage_.constants, std::back_inserter(objective.bounds), &FreeConstant::bounds);
    Coordinates best;
    for (int fit = 0; fit < most_fits; ++fit) {
      best = most_likely(errors, objective);
      const std::map<std::size_t, double> spoiled = spoiled_sizes(best, objective.weights);
      if (spoiled.empty()) return best;
      for (const auto& [point, time] : spoiled) {
        held[point] = time;
        objective.weights[point] *= weight_of_limit;
      }
    }
    while (!spoiled_sizes(best, objective.weights).empty()) {
      for (double& coordinate : best) coordinate *= 0.9;
    }
    return best;
  }

  // A size's error may grow by 15 percentage points, or by half. Gives each point that is beyond this a time just
  // inside it. Repeats are judged by their mean, so that one lucky run cannot hold the fit back.
  std::map<std::size_t, double> spoiled_sizes(const Coordinates& coordinates, const std::vector<double>& weights) {
    struct Repeats {
      double measured = 0, before = 0, after = 0;  // sums
      std::vector<std::size_t> points;
    };
    std::vector<double> unfitted;
    for_points(predict(Coordinates(coordinates.size())),
               [&](const ComparedPoint& /*point*/, double time) { unfitted.push_back(time); });
    std::map<int, Repeats> sizes;
    std::size_t next = 0;
    for_points(predict(coordinates), [&](const ComparedPoint& point, double time) {
      const std::size_t index = next++;
      if (!point.point->size || weights[index] == 0) return;
      Repeats& repeats = sizes[point.setting];
      repeats.measured += point.point->measured;
      repeats.before += unfitted[index];
      repeats.after += time;
      repeats.points.push_back(index);
    });
    std::map<std::size_t, double> spoiled;
    for (const auto& [setting, size] : sizes) {
      const double earlier = std::abs(size.before - size.measured);
      const double limit = earlier + std::max(0.15 * size.measured, earlier / 2);
      if (std::abs(size.after - size.measured) <= limit) continue;
      const double inside = size.measured + std::copysign(0.9 * limit, size.after - size.measured);
      for (const std::size_t point : size.points) spoiled[point] = inside / static_cast<double>(size.points.size());
    }
    return spoiled;
  }

  // A flagged measurement that the fit cannot follow would only drag the constants away from the others.
  bool leave_out_unexplained(const Predictions& predicted) {
    std::vector<ComparedExperiment*> unexplained;
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      ComparedExperiment& compared = stage_.experiments[i];
      if (compared.odd_speed && odd_speed(*compared.experiment, predicted[i])) unexplained.push_back(&compared);
    }
    if (unexplained.size() == predicted.size()) return false;
    for (ComparedExperiment* compared : unexplained) compared->used = false;
    return !unexplained.empty();
  }

  const ScenarioSource& scenario_;
  TreePtr earlier_;
  CalibrationStage& stage_;
  std::function<void(double)> progress_;
  std::map<std::string, Predictions> tried_;  // by the calibration's text
  double done_ = 0;
};

}  // namespace

CalibrationStage stage_of_kind(const ScenarioSource& scenario, const std::vector<Experiment>& experiments,
                               const std::string& kind) {
  CalibrationStage stage{kind};
  std::map<std::pair<std::string, Bytes>, int> turns;
  for (const Experiment& experiment : experiments) {
    if (experiment.kind != kind) continue;
    const std::vector<double> before = predict_points(scenario, experiment);
    add_free_constants(stage.constants, experiment, load_experiment(scenario, experiment));
    const std::vector<double> builtin = predict_points(scenario, experiment, "builtin");
    ComparedExperiment compared{.experiment = &experiment, .odd_speed = odd_speed(experiment, builtin)};
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Experiment::Point& point = experiment.points[i];
      const int turn = turns.try_emplace({experiment.title, point.size.value_or(Bytes{})}, turns.size()).first->second;
      compared.points.push_back({&point, turn, turn % calibration_folds, builtin[i], before[i]});
    }
    stage.experiments.push_back(std::move(compared));
  }
  return stage;
}

Coordinates fit_stage(const ScenarioSource& scenario, const TreePtr& earlier, CalibrationStage& stage,
                      const std::function<void(double)>& progress) {
  return StageFit(scenario, earlier, stage, progress).run();
}

}  // namespace clustersim
