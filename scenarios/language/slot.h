#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/text/quantity.h"
#include "sim/registry.h"

namespace clustersim {

class Keys;
class Form;
struct Distribution;

// A variable, with the form that its value takes in a scenario. A type can be a key's when it has a `slot_of` or a
// `declare`.
using Slot = std::shared_ptr<const Form>;

Slot slot_of(bool& value);
Slot slot_of(int& value);
Slot slot_of(std::int64_t& value);
Slot slot_of(std::uint64_t& value);
Slot slot_of(double& value);
Slot slot_of(std::string& value);
Slot slot_of(Distribution& value);

// For a scalar type of your own, write a `slot_of` that returns this. `parse` throws InputError, and `what` is the
// type's name in the reference.
Slot text_slot(std::string_view what, std::function<void(std::string_view)> parse, std::function<std::string()> print);

Slot quantity_slot(double& value, Dimension dimension);
Slot map_slot(std::function<void(Keys&)> declare_keys);
// `chosen` gives the index of the variable's word, or one past the last.
Slot word_slot(std::vector<std::string> words, std::function<void(std::size_t)> choose,
               std::function<std::size_t()> chosen);

// An optional, a list or a map by name.
struct Items {
  enum class Holder : std::uint8_t { optional, list, by_name };

  Holder holder;
  std::function<std::size_t()> size;
  std::function<void(std::size_t)> reset;  // to this many new items
  std::function<Slot(std::size_t)> item;
  std::function<std::string&(std::size_t)> name;
};
Slot items_slot(Items items);

template <class T>
std::vector<std::string> names_of(const Registry<T>& registry) {
  std::vector<std::string> names;
  names.reserve(registry.size());
  for (const Named<T>& row : registry) names.push_back(row.name);
  return names;
}

template <int... Powers>
Slot slot_of(Quantity<Powers...>& quantity) {
  return quantity_slot(quantity.value, {Powers...});
}

template <class T>
  requires requires(Keys& keys, T& value) { declare(keys, value); }
Slot slot_of(T& value) {
  return map_slot([&value](Keys& keys) { declare(keys, value); });
}

template <class T>
Slot slot_of(T& value, const Registry<T>& words) {
  return word_slot(
      names_of(words), [&value, words](std::size_t i) { value = words[i].value; },
      [&value, words] {
        return std::ranges::find_if(words, [&](const Named<T>& word) { return word.value == value; }) - words.begin();
      });
}

template <class T>
Slot slot_of(Named<T>& value, const Registry<T>& words) {
  return word_slot(
      names_of(words), [&value, words](std::size_t i) { value = words[i]; },
      [&value, names = names_of(words)] { return std::ranges::find(names, value.name) - names.begin(); });
}

template <class T, class... Words>
Slot slot_of(std::vector<T>& list, const Words&... words);

template <class T, class... Words>
Slot slot_of(std::optional<T>& value, const Words&... words) {
  return items_slot({Items::Holder::optional, [&value] { return value ? 1U : 0U; },
                     [&value](std::size_t size) { size == 0 ? value.reset() : void(value.emplace()); },
                     [&value, words...](std::size_t) { return slot_of(value ? *value : value.emplace(), words...); }});
}

// A map by name, in file order, of structs that have a `name`.
template <class T>
Slot by_name(std::vector<T>& list) {
  return items_slot({Items::Holder::by_name, [&list] { return list.size(); },
                     [&list](std::size_t size) { list = std::vector<T>(size); },
                     [&list](std::size_t i) { return slot_of(list[i]); },
                     [&list](std::size_t i) -> std::string& { return list[i].name; }});
}

template <class T>
Slot slot_of(std::vector<Named<T>>& list) {
  return items_slot({Items::Holder::by_name, [&list] { return list.size(); },
                     [&list](std::size_t size) { list = std::vector<Named<T>>(size); },
                     [&list](std::size_t i) { return slot_of(list[i].value); },
                     [&list](std::size_t i) -> std::string& { return list[i].name; }});
}

template <class T, class... Words>
Slot slot_of(std::vector<T>& list, const Words&... words) {
  return items_slot({Items::Holder::list, [&list] { return list.size(); },
                     [&list](std::size_t size) { list = std::vector<T>(size); },
                     [&list, words...](std::size_t i) { return slot_of(list[i], words...); }});
}

}  // namespace clustersim
