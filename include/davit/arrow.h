/* The Arrow C Device Data Interface. */
#ifndef DAVIT_ARROW_H
#define DAVIT_ARROW_H

#include <davit/tensor.h>

#endif
