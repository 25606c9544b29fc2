#pragma once

#include "scenarios/keys/architecture.h"
#include "workloads/performance/models/model.h"

namespace clustersim {

// Adds a job's required `model`: a name in the catalog, a map, or a file, which may be a Hugging Face config.
void declare_model(Keys& keys, Model& model);

// Adds `resolution` and `frames` to the map that `keys` belongs to.
void declare_media_size(Keys& keys, Media& media);
// Adds those and `denoising_steps`.
void declare(Keys& keys, Media& media);

void declare(Keys& keys, Model& model);
void declare(Keys& keys, Transformer& model);
void declare(Keys& keys, LayerList& model);
void declare(Keys& keys, Layer& layer);

// "1280x720", or "1024" for a square.
Slot slot_of(Resolution& resolution);

}  // namespace clustersim
