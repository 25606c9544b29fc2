#include "scenarios/keys/read_keys.h"

#include "scenarios/keys/registries.h"
#include "scenarios/language/documents.h"
#include "scenarios/language/form.h"
#include "scenarios/text/input_file.h"

namespace clustersim {

std::string read_keys(std::string_view text, const std::function<void(Keys&)>& declare_keys,
                      std::string_view calibration) {
  Reader reader{.documents = std::make_shared<Documents>(), .registries = std::make_shared<Registries>()};
  TreePtr tree = parse_yaml(input_from_text(std::string(text), "text"));
  if (tree->is_null()) tree = make_map({}, tree->place);
  const KeyRules key;
  calibration_slot()->read({{make_scalar(std::string(calibration))}, key, "calibration", tree->place}, reader);
  const Slot map = map_slot(declare_keys);
  return to_yaml(*map->write(map->read({{tree}, key, "text", tree->place}, reader), key, reader));
}

}  // namespace clustersim
