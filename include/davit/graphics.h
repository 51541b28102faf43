/* OpenGL buffers and textures. */
#ifndef DAVIT_GRAPHICS_H
#define DAVIT_GRAPHICS_H

#include <davit/tensor.h>

#endif
