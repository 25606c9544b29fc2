#pragma once

#include "scenarios/language/keys.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {

void declare(Keys& keys, ServingWorkload& service);
void declare(Keys& keys, Requests& requests);
void declare(Keys& keys, SharedPrefix& prefix);
void declare(Keys& keys, ServingLayout& layout);
void declare(Keys& keys, ReplicaPool& pool);
void declare(Keys& keys, Speculation& speculation);
void declare(Keys& keys, Slo& slo);
void declare(Keys& keys, ServingSoftware& software);

}  // namespace clustersim
