// Marks a kernel's struct parameter as read where it lies. Older cards may copy it for each thread.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define DAVIT_IN_PLACE
#else
#define DAVIT_IN_PLACE __grid_constant__
#endif
