#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clustersim {

// A place in a scenario, as its keys from the outside in: {"jobs", "pretrain", "gpus"}.
using KeyPath = std::vector<std::string>;

// The input is wrong or impossible. The message says what is wrong and what would be right. Code that knows no files
// gives the path below the thing that it was handed; each caller adds its own part with `under`, and the scenario
// loader turns the whole path into a file, line and column.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, KeyPath path = {})
      : std::runtime_error(message), path_(std::move(path)) {}

  virtual const char* problem() const { return what(); }  // without a place in a file
  const KeyPath& path() const { return path_; }
  InputError under(KeyPath parent) const;

 private:
  KeyPath path_;
};

// Runs `action`, and puts `parent` before the path of an InputError that it throws.
template <class Action>
auto run_under(const KeyPath& parent, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw error.under(parent);
  }
}

// The same for each item of the list at `key`.
template <class T, class Action>
void for_each_under(const std::string& key, const std::vector<T>& list, const Action& action) {
  for (std::size_t i = 0; i < list.size(); ++i) run_under({key, std::to_string(i)}, [&] { action(list[i]); });
}

// Throws InputError at `path` unless `number` is that of one of `count` GPUs, nodes or other things, numbered from 0.
void check_exists(std::string_view thing, std::int64_t number, std::int64_t count, const KeyPath& path);

// " Did you mean 'x'?" when one of `valid` is close to `name`, else " Expected one of: ...".
std::string suggest(std::string_view name, std::span<const std::string> valid);

}  // namespace clustersim
