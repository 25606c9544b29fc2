#pragma once

#include "scenarios/language/keys.h"
#include "workloads/steps/storage/settings.h"

namespace clustersim {

void declare(Keys& keys, InputSettings& input);
void declare(Keys& keys, CheckpointSettings& checkpoint);
void declare_load_from(Keys& keys, std::optional<Store>& store);

}  // namespace clustersim
