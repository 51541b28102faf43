/* The CUDA array interface. */
#ifndef DAVIT_CUDA_ARRAY_H
#define DAVIT_CUDA_ARRAY_H

#include <davit/tensor.h>

#endif
