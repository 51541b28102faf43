#include <davit/sparse.h>
