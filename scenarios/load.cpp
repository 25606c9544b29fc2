#include "scenarios/load.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/accuracy.h"
#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"
#include "scenarios/keys/sweep.h"
#include "scenarios/language/documents.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

Layers case_layers(const Layers& scenario, const std::string& label) {
  const Layers own = layers_of(scenario, "sweep");
  const Sweep sweep = own.empty() ? Sweep{} : sweep_from(own, layers_of(scenario, "seed"));
  if (!sweep.has_cases()) throw InputError(fmt::format("There is no case '{}': no 'sweep' has 'cases'.", label));
  std::vector<std::string> labels;
  for (const Sweep::Step& step : sweep.axes.front()) {
    if (step.label == label) return sweep.layers_for(step);
    labels.push_back(step.label);
  }
  throw InputError(fmt::format("The sweep has no case '{}'.{}", label, suggest(label, labels)));
}

Layers with_overrides(Layers layers, const Overrides& overrides) {
  for (const std::string& set : overrides.sets) layers.push_back(parse_override(set, "--set " + set, overrides.rules));
  layers.insert(layers.end(), overrides.layers.begin(), overrides.layers.end());
  if (overrides.seed) layers.push_back(parse_override(fmt::format("seed={}", *overrides.seed), "--seed"));
  return layers;
}

void check_chosen_calibration(const Layers& scenario, const Reader& reader) {
  const Calibration& calibration = reader.calibration;
  if (calibration.own) check_calibration(*calibration.own, scenario_shape(*reader.registries));
  const Layers chosen = layers_of(layers_of(scenario, "simulation"), "calibration");
  if (calibration.used || chosen.size() < 2 || to_yaml(*chosen.back()) == to_yaml(*chosen.front())) return;
  throw LocatedError(chosen.back()->place,
                     "this scenario spells out all its constants, as a stored one does, so a calibration cannot change "
                     "them. Start from the scenario that names the catalog's entries");
}

// They become a key of the scenario, so that a stored one has the same intervals without the file.
void read_kept_out(const Layers& scenario, Reader& reader, Settings& settings) {
  const TreePtr file = reader.calibration.own;
  if (!file || !layers_of(layers_of(scenario, "simulation"), "kept_out").empty()) return;
  const Layers points = layers_of({file}, "kept_out");
  const KeyRules key{.name = "kept_out"};
  if (!points.empty()) slot_of(settings.kept_out)->read({points, key, key.name, file->place}, reader);
}

void check_evidence_keys(const Settings& settings, const Registry<JobKind>& kinds) {
  for (const KeptOutPoint& point : settings.kept_out) {
    const WorkloadPtr kind = blank_workload(kinds, point.kind);
    if (kind && std::ranges::count(measured_errors(kind->kind().evidence), point.figure, &MeasuredError::name) > 0)
      continue;
    throw InputError(fmt::format("a kept-out point is of {} in a job of the kind {}, which has no such error",
                                 in_quotes(point.figure), in_quotes(point.kind)),
                     {"simulation", "kept_out"});
  }
  const auto has_source = [&](const Named<JobKind>& kind) {
    return std::ranges::count(published_measurements(kind.value.make()->kind().evidence), *settings.without_source,
                              &Measurement::source) > 0;
  };
  if (settings.without_source && std::ranges::none_of(kinds, has_source)) {
    throw InputError(fmt::format("no published measurement is from {}", in_quotes(*settings.without_source)),
                     {"simulation", "without_source"});
  }
}

}  // namespace

ScenarioSource::ScenarioSource(InputFile file, std::shared_ptr<const Registries> registries)
    : registries_(registries ? std::move(registries) : std::make_shared<const Registries>()),
      root_(parse_yaml(std::move(file))),
      documents_(std::make_shared<Documents>()) {
  if (root_->is_null()) throw LocatedError(root_->place, "this is empty. A scenario needs 'cluster' and 'jobs'");
  if (root_->is_map()) return;
  throw LocatedError(root_->place, fmt::format("a scenario is a map with 'cluster' and 'jobs', not {}{}",
                                               describe(*root_), colon_advice(*root_)));
}

ScenarioSource ScenarioSource::from_file(const std::string& path, std::shared_ptr<const Registries> registries) {
  return {read_input_file(path, most_yaml_bytes), std::move(registries)};
}

ScenarioSource ScenarioSource::from_text(const std::string& text, const std::string& name,
                                         std::shared_ptr<const Registries> registries) {
  return {input_from_text(text, name), std::move(registries)};
}

Layers ScenarioSource::layers(const Overrides& overrides) const {
  Reader reader{.documents = documents_};
  Layers own{root_};
  if (!overrides.sweep_case.empty()) {
    std::ranges::copy(case_layers(with_bases(own, {}, reader), overrides.sweep_case), std::back_inserter(own));
  }
  return with_bases(with_overrides(std::move(own), overrides), {}, reader);
}

LoadedScenario ScenarioSource::load(const Overrides& overrides) const {
  LoadedScenario loaded;
  const Reader fresh{.documents = documents_, .registries = registries_, .scenario = &loaded.scenario};
  Reader reader = fresh;
  const Place& top = root_->place;
  const KeyRules key;
  Given given{layers(overrides), key, "", top};
  if (overrides.jobs_optional) given.layers.push_back(make_map({{"jobs", make_map({})}}));

  const Slot slot = slot_of(loaded.scenario);
  const auto read = [&] {
    loaded.scenario = {.name = stem_of(*top.file)};
    loaded.written = slot->read(given, reader);
  };
  read();
  loaded.currency = reader.currency.empty() ? std::string(catalog_currency) : reader.currency;
  if (reader.met_catalog_price && loaded.currency != catalog_currency) {
    // Some of the catalog's prices were read before the user's first one.
    reader = fresh;
    reader.currency = loaded.currency;
    reader.warnings = {fmt::format("the catalog's prices are in {}, so this scenario in {} leaves them out",
                                   catalog_currency, loaded.currency)};
    read();
  }
  for (const auto& [name, kind] : registries_->job_kinds) {
    std::ranges::move(kind.make()->kind().tables, std::back_inserter(loaded.scenario.tables));
  }
  read_kept_out(given.layers, reader, loaded.scenario.simulation);
  run_at(*loaded.written, [&] { check_evidence_keys(loaded.scenario.simulation, registries_->job_kinds); });
  if (overrides.sizing) run_at(*loaded.written, [&] { size_scenario(loaded.scenario); });
  loaded.scenario.currency = loaded.currency;
  loaded.resolved = to_yaml(*slot->write(loaded.written, key, reader));

  check_chosen_calibration(given.layers, reader);
  loaded.calibration = reader.calibration.builtin ? "builtin" : "none";
  if (reader.calibration.file) loaded.calibration = "custom";
  loaded.warnings = std::move(reader.warnings);
  loaded.inputs = documents_->paths();
  if (!top.file->path.empty()) loaded.inputs.push_back(top.file->path);
  return loaded;
}

LocatedError LoadedScenario::locate(const InputError& error) const { return locate_in(*written, error); }

Shape scenario_shape(const Registries& registries) {
  Scenario scenario;
  Reader reader{.registries = std::make_shared<const Registries>(registries), .scenario = &scenario};
  return slot_of(scenario)->shape({}, reader);
}

}  // namespace clustersim
