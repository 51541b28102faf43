#pragma once

#include <optional>
#include <string>

namespace davit::platform {

// A variable of the process's environment as it is now, in UTF-8. Nothing if it is not set.
std::optional<std::string> environment_variable(const char *name);

} // namespace davit::platform
