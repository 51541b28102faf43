cuda_sources += files('draw.cpp')
cuda_kernels += {'random': files('kernels.cu')}
