#pragma once

#include "scenarios/language/keys.h"
#include "topology/hardware.h"

namespace clustersim {

void declare(Keys& keys, MigProfile& profile);
void declare(Keys& keys, Gpu& gpu);
void declare(Keys& keys, Cpu& cpu);
void declare(Keys& keys, Nics& nics);
void declare(Keys& keys, Server& server);
void declare(Keys& keys, FileSystem& storage);

}  // namespace clustersim
