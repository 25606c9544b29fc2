#include "scenarios/importers/hugging_face_families.h"

#include <fmt/format.h>

#include <algorithm>

namespace clustersim {
namespace {

TreePtr families(std::string_view group) {
  constexpr const char* text =
#include "hugging_face_families.inc"
      ;
  static const TreePtr table =
      parse_yaml({.name = "the table of Hugging Face families", .text = text, .origin = InputFile::Origin::built_in});
  return table->find(group);
}

TreePtr language_family(std::string_view model_type) {
  const TreePtr synonym = families("synonyms")->find(model_type);
  return families("language")->find(synonym ? synonym->text : model_type);
}

}  // namespace

TreePtr multimodal_family(std::string_view model_type) { return families("multimodal")->find(model_type); }

HubConfig language_config(const TreePtr& file) {
  const TreePtr type = file->find("model_type");
  const TreePtr multimodal = multimodal_family(type->text);
  const TreePtr nested = multimodal ? file->find("text_config") : nullptr;
  const TreePtr language = nested && nested->is_map() ? nested : file;
  TreePtr named = language->find("model_type");
  if (multimodal && (!named || named->text.starts_with(type->text))) named = multimodal->find("language");

  const TreePtr family = language_family(named->text);
  if (!family) throw LocatedError(named->place, refusal_of(named->text, language));
  return {type->text, {language, file}, family, families("common")};
}

std::string refusal_of(const std::string& model_type, const TreePtr& config) {
  if (is_set(value_at(config, "is_encoder_decoder")) || config->find("_class_name")) {
    return fmt::format("The architecture '{}' is not supported: it is {}. Describe it with kind: layers.", model_type,
                       config->find("_class_name") ? "no language model" : "an encoder-decoder");
  }
  std::vector<std::string_view> known;
  for (const char* group : {"language", "synonyms", "multimodal"}) {
    for (const Tree::Entry& entry : families(group)->entries) known.emplace_back(entry.key);
  }
  std::ranges::sort(known);
  return fmt::format(
      "The architecture '{}' is not supported. Give its shape as a model map, with layer_types if its layers differ, "
      "or with kind: layers if it is no language model. Configs of these types can be read: {}.",
      model_type, fmt::join(known, ", "));
}

}  // namespace clustersim
