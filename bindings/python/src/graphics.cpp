// OpenGL buffers and textures.
#include "module.hpp"

namespace davit::python {
namespace {

using nb::handle;

struct Graphics : Handle {
  /// The tensor of the present mapping.
  nb::object mapped;
};

davit_graphics_info describe(davit_graphics resource) {
  return read<davit_graphics_info>(davit_graphics_get_info, resource);
}

nb::object map(Graphics &resource, handle dtype, handle stream) {
  Work work(stream);
  resource.mapped = nb::cast(
      make<Tensor>(davit_graphics_map, resource, to_dtype(dtype, 0), work.stream(resource)));
  return resource.mapped;
}

/// A consumer of __cuda_array_interface__ never says when it is done, so its loan would last as
/// long as the tensor's object does, and bar the unmap.
void end_interface_loan(Graphics &resource) {
  if (resource.mapped.is_valid()) nb::cast<Tensor &>(resource.mapped).interface_loan = {};
}

void unmap(Graphics &resource, handle stream) {
  Work work(stream);
  end_interface_loan(resource);
  call(davit_graphics_unmap, resource, work.stream(resource));
  resource.mapped.reset();
}

void unregister(Graphics &resource) {
  end_interface_loan(resource);
  call(davit_graphics_unregister, resource);
  resource.mapped.reset();
}

void copy_texture(const Graphics &resource, handle array, bool is_into_array, handle stream) {
  Work work(stream);
  const davit_tensor tensor = work.operand(is_into_array ? "out" : "source", array, is_into_array);
  const auto copy = is_into_array ? davit_graphics_read_texture : davit_graphics_write_texture;
  call(copy, resource, tensor, work.stream(resource));
  work.finish();
}

nb::object shape_of(davit_graphics resource) {
  const davit_graphics_info info = describe(resource);
  return info.dtype ? tuple_of(info.height, info.width, info.channels) : nb::none();
}

} // namespace

void define_graphics(nb::module_ &module) {
  module.def(
      "gl_context", [] { return make<Context>(davit_gl_get_context); },
      "The context of the GPU that drives this thread's OpenGL context.");

  nb::class_<Graphics, Handle> resource(module, "Graphics",
                                        "A registered OpenGL buffer or texture.");
  define_repr(resource, [](davit_handle self) {
    const davit_graphics_info info = describe(self);
    if (!info.dtype) return nb::str(info.is_mapped ? "buffer, mapped" : "buffer");
    return formatted("shape={}, dtype='{}'", shape_of(self), dtype_name(info.dtype));
  });
  resource
      .def_static(
          "register_buffer",
          [](uint32_t buffer, handle device, bool readonly, bool discard) {
            return make<Graphics>(davit_gl_register_buffer, to_place(device), buffer,
                                  flag(readonly, DAVIT_GRAPHICS_READ_ONLY) |
                                      flag(discard, DAVIT_GRAPHICS_DISCARD));
          },
          "buffer"_a, optional("device"), nb::kw_only(), "readonly"_a = false, "discard"_a = false,
          "Registers a buffer that already has its storage, by its OpenGL name.")
      .def_static(
          "register_texture",
          [](uint32_t texture, handle device, uint32_t target) {
            return make<Graphics>(davit_gl_register_texture, to_place(device), texture, target);
          },
          "texture"_a, optional("device"), nb::kw_only(), "target"_a = 0,
          "Registers a 2-D texture by its OpenGL name. Target 0 is GL_TEXTURE_2D.")
      .def_prop_ro(
          "shape", [](const Graphics &self) { return shape_of(self); },
          "A texture's (height, width, channels), or None for a buffer.")
      .def_prop_ro(
          "dtype",
          [](const Graphics &self) {
            const davit_dtype dtype = describe(self).dtype;
            return dtype ? nb::cast(dtype_name(dtype)) : nb::none();
          },
          "A texture's type, or None for a buffer.")
      .def_prop_ro(
          "is_mapped", [](const Graphics &self) { return describe(self).is_mapped != 0; },
          "Whether Davit has it, and not OpenGL.")
      .def("map", map, "dtype"_a = "uint8", nb::kw_only(), optional("stream"),
           "Takes a buffer from OpenGL, as a tensor of one axis that lasts until unmap.")
      .def("unmap", unmap, nb::kw_only(), optional("stream"), "Gives a buffer back to OpenGL.")
      .def(
          "write_texture",
          [](const Graphics &self, handle source, handle stream) {
            copy_texture(self, source, false, stream);
          },
          "source"_a, nb::kw_only(), optional("stream"), "Copies an array into a texture.")
      .def(
          "read_texture",
          [](const Graphics &self, handle out, handle stream) {
            copy_texture(self, out, true, stream);
            return out;
          },
          "out"_a, nb::kw_only(), optional("stream"), "Copies a texture into an array.")
      .def("unregister", unregister, "Unmaps it if need be, and unregisters it now.")
      .def("__enter__", [](nb::handle_t<Graphics> self) { return self; })
      .def("__exit__", [](Graphics &self, const nb::args &) { unregister(self); });
}

} // namespace davit::python
