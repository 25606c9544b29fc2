#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/error.h"

namespace clustersim {

// A text that the program was given, as UTF-8 with plain line feeds.
struct InputFile {
  enum class Origin : std::uint8_t { file, option, built_in };

  std::string name;  // as messages call it
  std::string text;
  std::string directory;  // that the paths in it are relative to, as messages call it
  std::string path;       // absolute; empty when it is no file
  std::string sha256;     // of its bytes, unpacked
  Origin origin = Origin::file;
  bool in_base_units = false;  // it is one number, which needs no unit
};

// How the values of overrides are read.
struct SetRules {
  std::string directory;              // that their paths are relative to, if not the working one
  bool floats_in_base_units = false;  // 0.5 or 4e10 needs no unit, as in the columns of a sweep; 400 still does
};

struct Place {
  std::shared_ptr<const InputFile> file;
  std::size_t offset = 0;  // in the text
};

// An InputError that knows its place: `what` is "FILE:LINE:COLUMN: problem", then the line and a caret.
class LocatedError : public InputError {
 public:
  LocatedError(const Place& place, const std::string& problem);
  LocatedError(const InputFile& file, std::size_t offset, const std::string& problem);

  const char* problem() const override { return problem_.what(); }
  bool is_built_in() const { return built_in_; }

 private:
  std::runtime_error problem_;
  bool built_in_;
};

struct Tree;
using TreePtr = std::shared_ptr<const Tree>;

// A YAML or JSON value and where it was written. Trees never change, so threads may share them.
struct Tree {
  enum class Type : std::uint8_t { null, scalar, list, map };
  struct Entry {
    std::string key;  // empty in a list
    TreePtr value;
    Place place;  // of the key
  };

  Type type = Type::null;
  std::string text;            // of a scalar; of a null, how it was spelt
  std::vector<Entry> entries;  // of a list or a map, in file order
  Place place;
  bool is_text = false;     // a scalar that stays text even if it looks like a number
  bool is_path = false;     // a map that stands for one step of a dotted path
  bool is_default = false;  // the program wrote it, for a key that was left out

  bool is_null() const { return type == Type::null; }
  bool is_scalar() const { return type == Type::scalar; }
  bool is_list() const { return type == Type::list; }
  bool is_map() const { return type == Type::map; }
  TreePtr find(std::string_view key) const;  // null when this is no map or has no such key
};

TreePtr make_scalar(std::string text, Place place = {});
TreePtr make_text(std::string text, Place place = {});
TreePtr make_list(std::vector<Tree::Entry> items, Place place = {});
TreePtr make_map(std::vector<Tree::Entry> entries, Place place = {});

// For messages: the scalar in quotes, or "a list".
std::string describe(const Tree& tree);

// A scalar's value. Both throw LocatedError when it is something else.
double to_number(const Tree& tree);
bool to_bool(const Tree& tree);

// Reads one YAML or JSON document, with aliases and `<<` expanded. Throws LocatedError.
TreePtr parse_yaml(InputFile file);
std::string to_yaml(const Tree& tree);
std::string to_json(const Tree& tree);

}  // namespace clustersim
