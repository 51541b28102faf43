#pragma once

#include "core/backend.hpp"

namespace davit::cuda {

Backend &backend();

} // namespace davit::cuda
