#pragma once

// A scenario key is declared once. Reading, the resolved scenario, the reference page and the JSON Schema follow.
//
//   void declare(Keys& keys, Bakery& bakery) {
//     keys.required("power", bakery.power, "What the ovens draw.").positive();  // a Quantity needs its unit
//     keys.optional("ovens", bakery.ovens, "How many.").at_least(1);            // defaults to the initializer
//     keys.optional("fuel", bakery.fuel, fuels(), "What they burn.");           // a word of a Registry
//     keys.optional("flour", bakery.flour, "...").from_catalog("flour");        // Flour has its own `declare`
//     keys.group("hours", "When it is open.", [&](Keys& hours) { hours.optional("from", bakery.opens, "..."); });
//     keys.optional("loaves", bakery.loaves, "...");
//     keys.optional("trays", bakery.trays, "...");
//     keys.one_of({{"loaves"}, {"trays"}});
//     keys.optional("bakers", bakery.bakers, "...").default_is("one for each oven");
//     keys.after([&] {
//       if (!keys.given("bakers")) bakery.bakers = bakery.ovens;
//       if (bakery.opens > noon) throw InputError("A bakery opens before noon.", {"hours", "from"});
//     });
//   }
//
// `declare` belongs in namespace clustersim, where templates find it. It only binds names to members, which are read
// later, in the order declared: it must not look at their values or change them, and callbacks must not capture its
// locals by reference. The resolved scenario shows the members as they are after every `after`, and is read again with
// all of them given, so an `after` must accept its own results. An empty optional is left out.

#include <initializer_list>
#include <limits>
#include <utility>

#include "scenarios/language/slot.h"
#include "scenarios/text/tree.h"

namespace clustersim {

struct Registries;
struct Scenario;

// Takes a file's contents, and a way to read the files that go with it.
using FileConverter = std::function<TreePtr(const TreePtr&, const std::function<TreePtr(const Tree& path)>&)>;

// What is known of a key beside its type. Ranges apply to each number in an optional, a list or a distribution.
struct KeyRules {
  std::string name;
  std::string help;
  Slot slot;
  bool required = false;
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
  bool above_least = false;
  bool may_be_auto = false;
  bool may_be_single = false;
  bool may_be_ratio = false;
  bool may_be_cluster_share = false;
  bool in_bits = false;
  bool as_written = false;
  Dimension drawn{};
  std::string catalog;
  std::string catalog_of_names;
  FileConverter convert_file;
  std::function<std::string()> default_value;
  std::string default_help;
};

// Refines the key that was just declared.
class Key {
 public:
  explicit Key(KeyRules& rules) : rules_(&rules) {}

  // Every number is finite, and at least 0 unless these say otherwise. Limits are in base units.
  Key positive() const;
  Key at_least(double least) const;
  Key at_most(double most) const;
  Key between(double least, double most) const { return at_least(least).at_most(most); }
  Key share() const { return at_most(1); }  // any double may be written 0.75 or 75%
  Key any_sign() const { return at_least(-std::numeric_limits<double>::infinity()); }

  Key or_auto() const;              // `auto` stands for an empty optional, a number's 0, or a map's defaults
  Key or_single() const;            // a list of one may be written without brackets
  Key or_ratio() const;             // 3 or "3:1"
  Key or_share_of_cluster() const;  // 75% of the cluster's GPUs, rounded down; see Keys::was_share
  Key in_bits() const;              // a Bandwidth is shown as 400 Gb/s
  Key as_written() const;           // the resolved scenario repeats the user's text, not the variable
  // The unit of a Distribution, which is otherwise of plain numbers: `.in(Seconds{})`.
  template <int... Powers>
  Key in(Quantity<Powers...> unit) const {
    rules_->drawn = dimension_of(unit);
    return *this;
  }

  // The value is the name of scenarios/catalog/KIND/NAME.yaml, a file, a map, or a map with either as its `base`. The
  // map may have `name`, `description` and `source`; declare `name` to learn which entry it was. A map with neither
  // `base` nor `name` is laid over the key's `defaults_to`.
  Key from_catalog(std::string_view kind) const;
  // For a map by name: a name that is also that of such a catalog entry may be in any letter case.
  Key by_catalog_name(std::string_view kind) const;
  // With from_catalog: turns the contents of a file into the map, or returns them as they are.
  Key converting_files(FileConverter convert) const;

  // A default that is read as if the user had written it: a catalog name, or a scalar.
  Key defaults_to(std::string_view text) const;
  // The same, worked out from the keys declared before. An empty text means no value. Add `default_is`.
  Key defaults_to(std::function<std::string()> text) const;
  // Words for the reference page, when the default depends on other keys.
  Key default_is(std::string_view help) const;

 private:
  KeyRules* rules_;
};

// One `kind` of a polymorphic map: a struct that derives from Base, and its keys. Make one with `kind_of`.
template <class Base>
struct Kind {
  std::string_view help;
  std::shared_ptr<Base> (*make)();
  void (*declare_keys)(Keys&, Base&);
};

// A row of a Registry<Kind<Base>>: `{"poisson", kind_of<PoissonArrival, Arrival>("Independent arrivals.")}`.
template <class Derived, class Base>
Kind<Base> kind_of(std::string_view help) {
  return {help, []() -> std::shared_ptr<Base> { return std::make_shared<Derived>(); },
          [](Keys& keys, Base& value) { declare(keys, dynamic_cast<Derived&>(value)); }};
}

struct Declarations;

// The keys of one map.
class Keys {
 public:
  using Alternatives = std::initializer_list<std::initializer_list<std::string_view>>;

  explicit Keys(Declarations& declarations) : declarations_(&declarations) {}

  template <class T>
  Key required(std::string_view name, T& value, std::string_view help) {
    return required(name, slot_of(value), help);
  }
  template <class T>
  Key optional(std::string_view name, T& value, std::string_view help) {
    return optional(name, slot_of(value), help);
  }
  // With a Registry<T>, for a T or a Named<T>, or an optional or a list of them. With a Registry<Kind<Base>>, for a
  // shared_ptr<const Base>: a map with a `kind`, or the kind's name alone. `defaults_to` names its default kind.
  template <class T, class Row>
  Key required(std::string_view name, T& value, const Registry<Row>& rows, std::string_view help) {
    return required(name, slot_of(value, rows), help);
  }
  template <class T, class Row>
  Key optional(std::string_view name, T& value, const Registry<Row>& rows, std::string_view help) {
    return optional(name, slot_of(value, rows), help);
  }
  Key required(std::string_view name, Slot&& slot, std::string_view help);
  Key optional(std::string_view name, Slot&& slot, std::string_view help);

  // A nested map whose keys are members of this struct. Like a nested struct, it is read even when it is left out, so
  // that its defaults and its `after` apply; a nested map with a required key is then missing.
  Key group(std::string_view name, std::string_view help, std::function<void(Keys&)> declare_keys);

  // The path of a file that `read` takes in. It is required, unless another alternative is chosen.
  Key file(std::string_view name, std::string_view help, std::function<void(const InputFile&)> read);

  // Gives this map a `kind`, which adds that kind's keys to it. An empty `fallback` makes `kind` required.
  template <class Base>
  void kinds(std::shared_ptr<const Base>& value, const Registry<Kind<Base>>& rows, std::string_view fallback = "") {
    Registry<std::string_view> helps;
    helps.reserve(rows.size());
    for (const auto& row : rows) helps.push_back({row.name, row.value.help});
    kinds(std::move(helps), fallback, [&](Keys& keys, std::size_t i) {
      if (keys.is_new()) value = rows[i].value.make();
      rows[i].value.declare_keys(keys, *std::const_pointer_cast<Base>(value));
    });
  }
  // The general form. `declare_kind` makes the variable that kind if `is_new`, and then declares its keys.
  void kinds(Registry<std::string_view> helps, std::string_view fallback,
             const std::function<void(Keys&, std::size_t)>& declare_kind);
  bool is_new() const;

  // Sets of keys that exclude each other. In an override, one replaces the others. Only the chosen set's required keys
  // are required and only it is shown in the resolved scenario; when none is given, the first is the chosen one.
  void one_of(Alternatives alternatives);
  void at_most_one_of(Alternatives alternatives);
  // The override that brings in `name` drops `others` from the files beneath it, though one map may have them all.
  void replaces(std::string_view name, std::initializer_list<std::string_view> others);

  // Runs once the keys of this map are read. It may throw InputError with a path below this map.
  void after(std::function<void()> finish);

  // For use in `after`. A path is dotted: "overlap.tensor". What a catalog entry says counts as given.
  bool given(std::string_view path) const;          // of this map's own keys, also while they are read
  bool given_by_user(std::string_view path) const;  // and not by the built-in catalog
  bool was_share(std::string_view path) const;
  bool was_auto(std::string_view path) const;
  std::string kind() const;
  // While jobs are read: the scenario's other keys. A node group's `count: auto` is still 0.
  const Scenario& scenario() const;

  const Registries& registries() const;
  bool in_stream() const;  // whether this map belongs to a stream's template

 private:
  Declarations* declarations_;
};

template <class Base>
Slot slot_of(std::shared_ptr<const Base>& value, const Registry<Kind<Base>>& rows) {
  return map_slot([&value, rows](Keys& keys) { keys.kinds(value, rows); });
}

}  // namespace clustersim
