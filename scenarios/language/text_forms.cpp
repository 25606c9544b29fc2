// The values that are written as a word: flags, text, names from a registry, and files.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/language/documents.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

class BoolForm : public Form {
 public:
  explicit BoolForm(bool& value) : value_(value) {}

  TreePtr read(const Given& given, Reader& /*reader*/) const override {
    value_ = to_bool(*given.top());
    return given.top();
  }
  TreePtr write(const TreePtr& /*written*/, const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return make_scalar(value_ ? "true" : "false");
  }
  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return {.type = Shape::Type::boolean, .what = "true or false"};
  }

 private:
  bool& value_;
};

class TextForm : public Form {
 public:
  TextForm(std::string_view what, std::function<void(std::string_view)> parse, std::function<std::string()> print)
      : what_(what), parse_(std::move(parse)), print_(std::move(print)) {}

  TreePtr read(const Given& given, Reader& /*reader*/) const override {
    const Tree& tree = *given.top();
    if (!tree.is_scalar()) {
      throw LocatedError(tree.place, fmt::format("'{}' takes {}, not {}", given.name, what_, describe(tree)));
    }
    run_at(tree, [&] { parse_(tree.text); });
    return given.top();
  }
  TreePtr write(const TreePtr& written, const KeyRules& /*key*/, Reader& /*reader*/) const override {
    std::string text = print_();
    return text.empty() && !written ? nullptr : make_text(std::move(text));
  }
  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override { return {.what = what_}; }

 private:
  std::string what_;
  std::function<void(std::string_view)> parse_;
  std::function<std::string()> print_;
};

class WordForm : public Form {
 public:
  WordForm(std::vector<std::string> words, std::function<void(std::size_t)> choose, std::function<std::size_t()> chosen)
      : words_(std::move(words)), choose_(std::move(choose)), chosen_(std::move(chosen)) {}

  TreePtr read(const Given& given, Reader& /*reader*/) const override {
    const Tree& tree = *given.top();
    if (!tree.is_scalar()) {
      throw LocatedError(
          tree.place, fmt::format("'{}' takes one of {}, not {}", given.name, fmt::join(words_, ", "), describe(tree)));
    }
    choose_(require_name(tree.place, given.name, tree.text, words_));
    return given.top();
  }
  TreePtr write(const TreePtr& /*written*/, const KeyRules& /*key*/, Reader& /*reader*/) const override {
    const std::size_t word = chosen_();
    return word < words_.size() ? make_scalar(words_[word]) : nullptr;
  }
  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return {.type = Shape::Type::word, .what = "word", .words = words_};
  }

 private:
  std::vector<std::string> words_;
  std::function<void(std::size_t)> choose_;
  std::function<std::size_t()> chosen_;
};

class FileForm : public Form {
 public:
  explicit FileForm(std::function<void(const InputFile&)> read) : read_(std::move(read)) {}

  TreePtr read(const Given& given, Reader& reader) const override {
    const std::shared_ptr<const InputFile> file = reader.documents->table(*path_of_file(given.top()));
    run_at(*given.top(), [&] { read_(*file); });
    return record_file(given.top(), *file, reader);
  }
  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return {.type = Shape::Type::file, .what = "file"};
  }

 private:
  std::function<void(const InputFile&)> read_;
};

class RankFilesForm : public Form {
 public:
  explicit RankFilesForm(std::function<void(const RankFiles&, Documents&)> read) : read_(std::move(read)) {}

  TreePtr read(const Given& given, Reader& reader) const override {
    const RankFiles& files = reader.documents->rank_files(*path_of_file(given.top()));
    run_at(*given.top(), [&] { read_(files, *reader.documents); });
    const std::string path = std::filesystem::weakly_canonical(std::filesystem::absolute(files.pattern));
    return record_file(given.top(), {.path = path, .sha256 = files.sha256}, reader);
  }
  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return {.type = Shape::Type::file, .what = "files"};
  }

 private:
  std::function<void(const RankFiles&, Documents&)> read_;
};

class CalibrationForm : public Form {
 public:
  TreePtr read(const Given& given, Reader& reader) const override {
    const TreePtr& value = given.top();
    const bool is_word = value->text == "builtin" || value->text == "none";
    reader.calibration = {.builtin = value->text != "none", .file = is_word ? nullptr : value};
    if (is_word) return value;
    if (value->is_scalar() && value->text.find_first_of("./") == std::string::npos) {
      throw LocatedError(
          value->place,
          fmt::format("a calibration is builtin, none or a file such as fitted.yaml, not {}", describe(*value)));
    }
    // A stored scenario holds its constants, so it runs without the file that they came from.
    if (path_of_file(value) == value || !value->find("sha256")) own_calibration(reader);
    return value;
  }
  TreePtr write(const TreePtr& /*written*/, const KeyRules& /*key*/, Reader& reader) const override {
    if (reader.calibration.file) return reader.calibration.file;
    return make_scalar(reader.calibration.builtin ? "builtin" : "none");
  }
  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return {.type = Shape::Type::file, .what = "`builtin`, `none` or a file"};
  }
};

}  // namespace

Slot slot_of(bool& value) { return std::make_shared<BoolForm>(value); }

Slot slot_of(std::string& value) {
  const auto parse = [&value](std::string_view text) {
    if (std::ranges::any_of(text, is_binary)) {
      throw InputError("text may not hold control characters");
    }
    value = text;
  };
  return text_slot("text", parse, [&value] { return value; });
}

Slot text_slot(std::string_view what, std::function<void(std::string_view)> parse, std::function<std::string()> print) {
  return std::make_shared<TextForm>(what, std::move(parse), std::move(print));
}

Slot word_slot(std::vector<std::string> words, std::function<void(std::size_t)> choose,
               std::function<std::size_t()> chosen) {
  return std::make_shared<WordForm>(std::move(words), std::move(choose), std::move(chosen));
}

Slot file_slot(std::function<void(const InputFile&)> read) { return std::make_shared<FileForm>(std::move(read)); }
Slot rank_files_slot(std::function<void(const RankFiles&, Documents&)> read) {
  return std::make_shared<RankFilesForm>(std::move(read));
}

Slot calibration_slot() { return std::make_shared<CalibrationForm>(); }

}  // namespace clustersim
