#include <davit/cuda_array.h>
