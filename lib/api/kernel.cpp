#include <davit/kernel.h>
