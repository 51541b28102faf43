// A draw from Python, once its arguments are sorted: a tensor, new or given, filled by name.
#pragma once

#include "arguments.hpp"

#include <array>

namespace davit::python {

constexpr size_t most_draw_parameters = 4;

/// How a draw finds its shape.
enum class DrawShape : uint8_t {
  /// It is given, or else is that of the parameters, broadcast.
  of_parameters,
  /// Likewise, but numbers alone give none.
  of_arrays,
  /// The parameter's last axis has the categories, and the result lacks it.
  of_rows,
  /// Likewise, but the result has it too.
  with_categories,
};

struct DrawParameter {
  const char *name = nullptr;
  /// Invalid if it is left to its default.
  nb::handle value;
};

/// Each handle is None if it was not given.
struct DrawCall {
  /// The generator, which is an Rng.
  nb::handle self;
  const char *name;
  davit_dtype usual_dtype;
  DrawShape shaping;
  std::array<DrawParameter, most_draw_parameters> parameters;
  nb::handle shape, dtype, out, shard, stream, device;
};

/// The new tensor, or `out`.
nb::object draw(const DrawCall &given);

/// For the parameters low, high and endpoint. With no high, the range is from 0 to low.
nb::object draw_integers(DrawCall given);

/// Gives Rng its methods that draw. It is in draw_methods.cpp.
void define_draws(nb::class_<Rng, Handle> &rng);

} // namespace davit::python
