#include <davit/graphics.h>
