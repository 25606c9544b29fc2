#pragma once

namespace study {
struct Cluster {};
}  // namespace study
