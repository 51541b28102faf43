// The distributions whose elements are not drawn one by one from parameters of their own. Each is a
// formula. docs/sampling.md is the specification.
#pragma once

#include "ops/random/table.hpp"

namespace davit::ops {

void draw_permutation(const DrawRequest &request);
// The row's one parameter is named weights or logits.
void draw_categorical(const DrawRequest &request);
void draw_dirichlet(const DrawRequest &request);
void draw_sobol(const DrawRequest &request);

// These refuse a parameter of another kind, and a target that is not of a real type that draws
// have.
int64_t whole_parameter(const DrawRequest &request, int index);
// Gives the type that it is computed in.
Dtype working_type(const DrawRequest &request);

} // namespace davit::ops
