#pragma once

namespace study {
struct Time {};
}  // namespace study
