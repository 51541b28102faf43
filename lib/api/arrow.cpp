#include <davit/arrow.h>
