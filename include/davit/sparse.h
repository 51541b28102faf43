/* Sparse arrays. */
#ifndef DAVIT_SPARSE_H
#define DAVIT_SPARSE_H

#include <davit/tensor.h>

#endif
