#pragma once

#include <span>

#include "scenarios/language/form.h"

namespace clustersim {

bool is_built_in(const Place& place);
// Where a user would look for the value: in a file rather than an option, and never in the catalog.
const Place& place_of(const Given& given);

// Lays `entry` over `layers`. A null deletes them.
void push_layer(Layers& layers, const Tree::Entry& entry);
// The layers of one key of a stack of maps.
Layers layers_of(const Layers& maps, std::string_view key);

// Returns `layers` on top of the files or catalog entries that they name, alone or as a `base`. If `key` has no
// catalog, as for a whole scenario, every base is a file.
Layers with_bases(const Layers& layers, const KeyRules& key, Reader& reader);

// A file is given by its path, or as {path, sha256}, which is how the resolved scenario records it.
TreePtr path_of_file(const TreePtr& given);
// Returns {path, sha256}, and warns if `given` records a different hash.
TreePtr record_file(const TreePtr& given, const InputFile& file, Reader& reader);

// The user's constants, as KIND: {NAME: {key: value}}, or null.
TreePtr own_calibration(Reader& reader);
// Throws LocatedError at the first kind, name or key of a calibration that the catalog or `scenario` does not know,
// whether or not a scenario uses that entry.
void check_calibration(const Tree& calibration, const Shape& scenario);

// The keys of a dotted path, in which a name with a dot is quoted. Throws LocatedError.
KeyPath parse_key_path(std::string_view text, const Place& place);
// The layer that sets one path, which is written at `place`.
TreePtr layer_at(KeyPath path, TreePtr value, const Place& place);
// `below` with the path of such a layer set in it. Any other layer replaces it.
TreePtr with_path_set(const TreePtr& below, const TreePtr& above);
// The layer that a `--set` stands for.
TreePtr parse_override(const std::string& assignment, const std::string& option, const SetRules& rules = {});

// Advice to add to an error when a scalar stands for a map because it was written `key:value`. Otherwise empty.
std::string colon_advice(const Tree& tree);

// Points at the deepest part of the error's path that the user wrote.
LocatedError locate_in(const Tree& written, const InputError& error);

// Runs `action`, and locates in `written` an InputError that it throws.
template <class Action>
auto run_at(const Tree& written, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw locate_in(written, error);
  }
}

// Throws "unknown WHAT 'NAME'", with the nearest of the `valid` names.
[[noreturn]] void refuse_name(const Place& place, std::string_view what, const std::string& name,
                              std::span<const std::string> valid);
// The position of `name` among the `valid` names, or else the same error.
std::size_t require_name(const Place& place, std::string_view what, const std::string& name,
                         const std::vector<std::string>& valid);

}  // namespace clustersim
