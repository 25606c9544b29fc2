#include "scenarios/language/keys.h"

#include <algorithm>
#include <stdexcept>

#include "scenarios/language/form.h"
#include "scenarios/language/layers.h"

namespace clustersim {
namespace {

const Tree* written_at(const Tree* tree, std::string_view path) {
  while (tree != nullptr) {
    const std::size_t dot = path.find('.');
    tree = tree->find(path.substr(0, dot)).get();
    if (dot == std::string_view::npos) break;
    path.remove_prefix(dot + 1);
  }
  return tree;
}

Declarations::Choice choice_among(Keys::Alternatives alternatives, bool required) {
  Declarations::Choice choice{.required = required};
  for (const auto& names : alternatives) choice.alternatives.emplace_back(names.begin(), names.end());
  return choice;
}

template <class T>
Key with_rule(Key key, T& rule, T value) {
  rule = std::move(value);
  return key;
}

}  // namespace

Key Key::positive() const { return with_rule(at_least(0), rules_->above_least, true); }
Key Key::at_least(double least) const { return with_rule(*this, rules_->least, least); }
Key Key::at_most(double most) const { return with_rule(*this, rules_->most, most); }
Key Key::or_auto() const { return with_rule(*this, rules_->may_be_auto, true); }
Key Key::or_single() const { return with_rule(*this, rules_->may_be_single, true); }
Key Key::or_ratio() const { return with_rule(*this, rules_->may_be_ratio, true); }
Key Key::or_share_of_cluster() const { return with_rule(*this, rules_->may_be_cluster_share, true); }
Key Key::in_bits() const { return with_rule(*this, rules_->in_bits, true); }
Key Key::as_written() const { return with_rule(*this, rules_->as_written, true); }
Key Key::from_catalog(std::string_view kind) const { return with_rule(*this, rules_->catalog, std::string(kind)); }
Key Key::default_is(std::string_view help) const { return with_rule(*this, rules_->default_help, std::string(help)); }

Key Key::by_catalog_name(std::string_view kind) const {
  return with_rule(*this, rules_->catalog_of_names, std::string(kind));
}

Key Key::converting_files(FileConverter convert) const {
  return with_rule(*this, rules_->convert_file, std::move(convert));
}

Key Key::defaults_to(std::string_view text) const {
  return defaults_to([copy = std::string(text)] { return copy; });
}

Key Key::defaults_to(std::function<std::string()> text) const {
  return with_rule(*this, rules_->default_value, std::move(text));
}

const KeyRules* Declarations::find(std::string_view name) const {
  const auto key = std::ranges::find(keys, name, &KeyRules::name);
  return key == keys.end() ? nullptr : &*key;
}

Key Keys::optional(std::string_view name, Slot&& slot, std::string_view help) {
  KeyRules& key = declarations_->keys.emplace_back();
  key.name = name;
  key.slot = std::move(slot);
  const std::optional<Draw>& draw = declarations_->reader.draw;
  // A stream reads its template again for every job, where copying the help would only cost time.
  if (!draw || draw->known == nullptr) key.help = help;
  return Key(key);
}

Key Keys::required(std::string_view name, Slot&& slot, std::string_view help) {
  const Key key = optional(name, std::move(slot), help);
  declarations_->keys.back().required = true;
  return key;
}

Key Keys::group(std::string_view name, std::string_view help, std::function<void(Keys&)> declare_keys) {
  return optional(name, map_slot(std::move(declare_keys)), help);
}

Key Keys::file(std::string_view name, std::string_view help, std::function<void(const InputFile&)> read) {
  return required(name, file_slot(std::move(read)), help);
}

void Keys::kinds(Registry<std::string_view> helps, std::string_view fallback,
                 const std::function<void(Keys&, std::size_t)>& declare_kind) {
  Declarations& map = *declarations_;
  std::vector<std::string> names = names_of(helps);
  map.kinds = std::move(helps);
  map.kind = map.pick_kind(names, fallback);
  optional("kind", word_slot(std::move(names), [](std::size_t) {}, [&map] { return map.kind; }), "What it is.");
  map.keys.back().required = fallback.empty();
  if (!fallback.empty()) map.keys.back().default_help = fallback;
  map.kind_begin = map.keys.size();
  if (map.kind < map.kinds.size()) declare_kind(*this, map.kind);
  map.kind_end = map.keys.size();
}

bool Keys::is_new() const { return declarations_->is_new; }
void Keys::one_of(Alternatives alternatives) { declarations_->choices.push_back(choice_among(alternatives, true)); }

void Keys::at_most_one_of(Alternatives alternatives) {
  declarations_->choices.push_back(choice_among(alternatives, false));
}

void Keys::replaces(std::string_view name, std::initializer_list<std::string_view> others) {
  declarations_->replacements.push_back({std::string(name), std::vector<std::string>(others.begin(), others.end())});
}

void Keys::after(std::function<void()> finish) { declarations_->hooks.push_back(std::move(finish)); }

bool Keys::given(std::string_view path) const {
  if (!declarations_->written && declarations_->layers != nullptr)
    return !layers_of(*declarations_->layers, path).empty();
  const Tree* tree = written_at(declarations_->written.get(), path);
  return tree != nullptr && !tree->is_default;
}

bool Keys::given_by_user(std::string_view path) const {
  return given(path) && !is_built_in(written_at(declarations_->written.get(), path)->place);
}

bool Keys::was_share(std::string_view path) const {
  const Tree* tree = written_at(declarations_->written.get(), path);
  return tree != nullptr && tree->text.ends_with('%');
}

bool Keys::was_auto(std::string_view path) const {
  const Tree* tree = written_at(declarations_->written.get(), path);
  return tree != nullptr && tree->text == "auto";
}

std::string Keys::kind() const {
  const Declarations& map = *declarations_;
  return map.kind < map.kinds.size() ? map.kinds[map.kind].name : "";
}

const Scenario& Keys::scenario() const {
  if (declarations_->reader.scenario == nullptr) throw std::logic_error("these keys are read without a scenario");
  return *declarations_->reader.scenario;
}

const Registries& Keys::registries() const { return *declarations_->reader.registries; }
bool Keys::in_stream() const { return declarations_->reader.draw.has_value(); }

}  // namespace clustersim
