#pragma once

// A Form reads, writes and describes one type of value, such as a number or a map. It is given the value as a stack of
// layers, one from each source, and merges them itself: maps merge key by key, whereas a list replaces those below.

#include <deque>
#include <map>
#include <optional>

#include "scenarios/language/keys.h"
#include "scenarios/language/shape.h"
#include "sim/random.h"

namespace clustersim {

class Documents;
struct RankFiles;

// What each source says of one value: the catalog, base files, the scenario, then options. The last one wins.
using Layers = std::vector<TreePtr>;

struct Calibration {
  bool builtin = true;
  TreePtr file;  // null, or the user's file as it was given
  TreePtr own;   // what that file holds, once an entry has needed it
  bool used = false;
};

// In a stream's template, a number may be a distribution.
struct Draw {
  using Distributions = std::map<const Tree*, Distribution>;  // never iterated, so addresses cannot matter
  // Sets one variable to what a draw from this stream would have read into it.
  using Redraw = std::function<void(const RandomStream&)>;

  RandomStream random;
  const Distributions* known = nullptr;  // those that are already parsed
  Distributions* learned = nullptr;      // receives those that this draw parses
  double tail = 0;  // if above 0, each draw is the distribution's maximum, or `tail` means if unbounded
  std::vector<Redraw>* redraws = nullptr;  // receives one for each number that is drawn
  std::vector<std::string> branches;       // that led to `random`; kept only for `redraws`
};

// The state of one load.
struct Reader {
  std::shared_ptr<Documents> documents;
  std::shared_ptr<const Registries> registries;
  const Scenario* scenario = nullptr;
  Calibration calibration;
  std::string currency;  // of the prices that the user wrote
  bool met_catalog_price = false;
  std::vector<std::string> warnings;
  std::optional<Draw> draw;
};

// The layers that a form is to read, with their key and the place of the map around them.
struct Given {
  Layers layers;
  const KeyRules& key;
  std::string_view name;  // the key's, or the item's in a map by name
  const Place& parent;

  const TreePtr& top() const { return layers.back(); }
};

class Form {
 public:
  virtual ~Form() = default;

  // Sets the variable, and returns what was written: the layers that count, merged, with bases in place. Only a map is
  // read with no layers, and returns null if it then has no kind.
  virtual TreePtr read(const Given& given, Reader& reader) const = 0;
  // The variable's value for the resolved scenario, or null to leave it out. `written` is null for a default.
  virtual TreePtr write(const TreePtr& written, const KeyRules& /*key*/, Reader& /*reader*/) const { return written; }
  // May overwrite the variable.
  virtual Shape shape(const KeyRules& key, Reader& reader) const = 0;
  virtual bool is_map() const { return false; }
};

// Reads a key or an item. In a template, it draws from a branch of its own.
TreePtr read_child(const Form& form, const Given& given, std::string_view branch, Reader& reader);

// What a `declare` said of one map.
struct Declarations {
  struct Choice {
    std::vector<std::vector<std::string>> alternatives;
    bool required;
  };

  Reader& reader;
  // Picks the map's kind, given the kinds and the default one.
  std::function<std::size_t(const std::vector<std::string>&, std::string_view)> pick_kind;
  bool is_new = true;
  const Layers* layers = nullptr;  // set while its keys are read
  TreePtr written;                 // set for the `after` hooks

  std::deque<KeyRules> keys;
  std::vector<Choice> choices;
  Registry<std::vector<std::string>> replacements;
  std::vector<std::function<void()>> hooks;
  Registry<std::string_view> kinds;
  std::size_t kind = 0;
  std::size_t kind_begin = 0, kind_end = 0;  // which of the keys belong to the kind

  const KeyRules* find(std::string_view name) const;
};

Slot file_slot(std::function<void(const InputFile&)> read);
// A path with {rank} in it.
Slot rank_files_slot(std::function<void(const RankFiles&, Documents&)> read);
// `simulation.calibration`.
Slot calibration_slot();

}  // namespace clustersim
