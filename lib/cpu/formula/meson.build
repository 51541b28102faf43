simd_sources += files('function_kernels.cpp')
