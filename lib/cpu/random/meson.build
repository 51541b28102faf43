davit_sources += files('draw.cpp')
simd_sources += files('generate.cpp')
