/* The caller's own kernels. */
#ifndef DAVIT_KERNEL_H
#define DAVIT_KERNEL_H

#include <davit/tensor.h>

#endif
