// The rows of numeric/samplers/list.hpp, for code that chooses among them at run time.
#pragma once

#include <davit/numeric/samplers/list.hpp>

#include <cstdint>

namespace davit {

enum class Sampler : uint8_t {
#define DAVIT_ENUMERATOR(name, ...) name,
  DAVIT_SAMPLERS(DAVIT_ENUMERATOR)
#undef DAVIT_ENUMERATOR
};

} // namespace davit
