#pragma once

#include "core/backend.hpp"

namespace davit::cpu {

Backend &backend();

} // namespace davit::cpu
