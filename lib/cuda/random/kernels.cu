// The random kernels, under names that the host can look up.
#include "cuda/in_place.cuh"
#include "cuda/random/fill.cuh"

using namespace davit::cuda::random;

#define DAVIT_DRAW_KERNELS(name, distribution, element)                           \
  extern "C" __global__ void __launch_bounds__(threads_per_block)                 \
      davit_##name##_tiles(const DAVIT_IN_PLACE TileArguments arguments) {        \
    fill_tiles<distribution<element>, element>(arguments);                        \
  }                                                                               \
  extern "C" __global__ void __launch_bounds__(threads_per_block)                 \
      davit_##name##_scattered(const DAVIT_IN_PLACE ScatterArguments arguments) { \
    fill_scattered<distribution<element>>(arguments);                             \
  }

DAVIT_DRAW_KINDS(DAVIT_DRAW_KERNELS)
