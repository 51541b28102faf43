#pragma once

#include <davit/numeric/math/list.hpp>

#include <cstdint>

namespace davit {

enum class MathFunction : uint8_t {
#define DAVIT_ENUMERATOR(name, arity) name,
  DAVIT_MATH_FUNCTIONS(DAVIT_ENUMERATOR)
#undef DAVIT_ENUMERATOR
};

} // namespace davit
