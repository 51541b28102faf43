davit_sources += files('copy.cpp', 'run_copier.cpp', 'tiles.cpp')
simd_sources += files('convert_kernels.cpp', 'move_kernels.cpp')
