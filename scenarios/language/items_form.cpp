#include <fmt/core.h>

#include <algorithm>

#include "scenarios/language/catalog.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

class ItemsForm : public Form {
 public:
  explicit ItemsForm(Items items) : items_(std::move(items)) {}

  Shape shape(const KeyRules& key, Reader& reader) const override {
    items_.reset(1);
    Shape item = items_.item(0)->shape(key, reader);
    if (items_.holder == Items::Holder::optional) return item;
    const bool is_list = items_.holder == Items::Holder::list;
    return {.type = is_list ? Shape::Type::list : Shape::Type::by_name,
            .what = is_list ? "list" : "map by name",
            .item = {std::move(item)}};
  }

 protected:
  Items items_;
};

class OptionalForm : public ItemsForm {
 public:
  using ItemsForm::ItemsForm;

  TreePtr read(const Given& given, Reader& reader) const override {
    if (!given.key.may_be_auto || given.top()->text != "auto") return items_.item(0)->read(given, reader);
    items_.reset(0);
    return given.top();
  }

  TreePtr write(const TreePtr& written, const KeyRules& key, Reader& reader) const override {
    if (items_.size() == 0) return key.may_be_auto ? make_scalar("auto") : nullptr;
    const bool was_auto = key.may_be_auto && written && written->text == "auto";
    return items_.item(0)->write(was_auto ? nullptr : written, key, reader);
  }
};

class ListForm : public ItemsForm {
 public:
  using ItemsForm::ItemsForm;

  TreePtr read(const Given& given, Reader& reader) const override {
    const TreePtr& list = given.top();
    if (!list->is_list() && (!given.key.may_be_single || (list->is_path && !reader.draw))) {
      throw LocatedError(list->place, fmt::format("'{}' takes a whole list, in brackets, not {}", given.name,
                                                  list->is_path ? "one item of it" : describe(*list)));
    }
    std::vector<Tree::Entry> entries = list->is_list() ? list->entries : std::vector<Tree::Entry>{{"", list}};
    items_.reset(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Given item{{entries[i].value}, given.key, given.name, list->place};
      entries[i].value = read_child(*items_.item(i), item, std::to_string(i), reader);
    }
    return make_list(std::move(entries), list->place);
  }

  TreePtr write(const TreePtr& written, const KeyRules& key, Reader& reader) const override {
    std::vector<Tree::Entry> entries(items_.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const TreePtr given = written && i < written->entries.size() ? written->entries[i].value : nullptr;
      entries[i].value = items_.item(i)->write(given, key, reader);
      if (!entries[i].value) return nullptr;
    }
    if (entries.empty() && !written) return nullptr;
    return entries.size() == 1 && key.may_be_single ? entries[0].value : make_list(std::move(entries));
  }
};

class ByNameForm : public ItemsForm {
 public:
  using ItemsForm::ItemsForm;

  TreePtr read(const Given& given, Reader& reader) const override {
    Registry<Layers> named = gather(given);
    const Place& place = place_of(given);
    if (named.empty() && given.key.least > 0) {
      throw LocatedError(place, fmt::format("'{}' needs at least one entry", given.name));
    }
    items_.reset(named.size());
    std::vector<Tree::Entry> entries;
    for (std::size_t i = 0; i < named.size(); ++i) {
      const std::string& name = items_.name(i) = named[i].name;
      const Given item{std::move(named[i].value), given.key, name, place};
      entries.push_back({name, read_child(*items_.item(i), item, name, reader)});
    }
    return make_map(std::move(entries), place);
  }

  TreePtr write(const TreePtr& written, const KeyRules& key, Reader& reader) const override {
    std::vector<Tree::Entry> entries;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const std::string& name = items_.name(i);
      const bool in_order = written && i < written->entries.size() && written->entries[i].key == name;
      TreePtr given = in_order ? written->entries[i].value : nullptr;
      if (written && !given) given = written->find(name);
      if (TreePtr value = items_.item(i)->write(given, key, reader)) entries.push_back({name, std::move(value)});
    }
    return entries.empty() && !written ? nullptr : make_map(std::move(entries));
  }

 private:
  static Registry<Layers> gather(const Given& given) {
    Registry<Layers> named;
    std::map<std::string, std::size_t> positions;
    for (const TreePtr& layer : given.layers) {
      if (!layer->is_map()) {
        throw LocatedError(layer->place, fmt::format("'{}' takes a map by name, such as {{NAME: ...}}, not {}",
                                                     given.name, describe(*layer)) +
                                             colon_advice(*layer));
      }
      for (Tree::Entry entry : layer->entries) {
        if (const std::string& kind = given.key.catalog_of_names; !kind.empty())
          entry.key = catalog_spelling(kind, entry.key);
        if (!positions.contains(entry.key)) {
          check_new_name(entry, *layer, named);
          positions[entry.key] = named.size();
          named.push_back({entry.key, {}});
        }
        push_layer(named[positions[entry.key]].value, entry);
      }
    }
    std::erase_if(named, [](const Named<Layers>& item) { return item.value.empty(); });
    return named;
  }

  static void check_new_name(const Tree::Entry& entry, const Tree& layer, const Registry<Layers>& named) {
    if (entry.key.empty() || entry.key.size() > 200 || std::ranges::any_of(entry.key, is_control)) {
      throw LocatedError(entry.place, "a name has 1 to 200 characters, on one line");
    }
    // An override that deletes an entry, or sets one key of it, means an entry that exists. One that gives a kind makes
    // a new entry.
    const Tree& value = *entry.value;
    const bool deletes = value.is_null() && !value.text.empty();
    const bool changes = layer.is_path && value.is_path && !value.find("kind");
    if (!deletes && !changes) return;
    const std::string advice = suggest(entry.key, names_of(named));
    throw LocatedError(entry.place,
                       fmt::format("there is no {} to {}.{}{}", in_quotes(entry.key), deletes ? "delete" : "change",
                                   advice, deletes ? "" : " To add it, set it to a whole map."));
  }
};

}  // namespace

Slot items_slot(Items items) {
  if (items.holder == Items::Holder::optional) return std::make_shared<OptionalForm>(std::move(items));
  if (items.holder == Items::Holder::list) return std::make_shared<ListForm>(std::move(items));
  return std::make_shared<ByNameForm>(std::move(items));
}

}  // namespace clustersim
