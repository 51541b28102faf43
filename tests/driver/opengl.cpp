// Just enough of OpenGL, and the calls that share its buffers and textures.
#include "gateway.hpp"
#include "schedule.hpp"

#include <cstring>

// The toolkit declares these in terms of OpenGL's headers.
using PFN_cuGLGetDevices_v6050 = CUresult (*)(unsigned *, CUdevice *, unsigned, int);
using PFN_cuGraphicsGLRegisterBuffer_v3000 = CUresult (*)(CUgraphicsResource *, unsigned, unsigned);
using PFN_cuGraphicsGLRegisterImage_v3000 = CUresult (*)(CUgraphicsResource *, unsigned, unsigned,
                                                         unsigned);

namespace stand_in {

struct GlObject {
  std::vector<std::byte> bytes;
  // All 0 for a buffer.
  CUDA_ARRAY_DESCRIPTOR texture{};
  // What OpenGL's next use of it waits for.
  Clock unmapped;
  bool is_mapped = false;
};

struct Resource {
  std::shared_ptr<Context> context;
  std::shared_ptr<GlObject> object;
  unsigned flags = 0;
  // Each mapping has a new address, so that a use of an old one is caught.
  std::shared_ptr<Allocation> mapping;
};

namespace {

constexpr unsigned gl_texture_2d = 0x0DE1;

std::size_t texel_bytes(const CUDA_ARRAY_DESCRIPTOR &texture) {
  const bool is_narrow = texture.Format == CU_AD_FORMAT_UNSIGNED_INT8;
  return std::size_t{texture.NumChannels} * (is_narrow ? 1 : 4);
}

std::shared_ptr<GlObject> make_object(std::size_t bytes, const CUDA_ARRAY_DESCRIPTOR &texture) {
  auto object = std::make_shared<GlObject>();
  object->bytes.resize(bytes + (texture.Width * texture.Height * texel_bytes(texture)));
  object->texture = texture;
  return object;
}

Table<GlObject> &objects() {
  static auto *const all = new Table<GlObject>{
      {1, make_object(4096, {})}, {2, make_object(0, {8, 4, CU_AD_FORMAT_UNSIGNED_INT8, 4})}};
  return *all;
}

int opengl_device() { return this_thread().opengl_device.value_or(machine().opengl_device); }

CUresult check_opengl() {
  return opengl_device() < 0 ? CUDA_ERROR_INVALID_GRAPHICS_CONTEXT : CUDA_SUCCESS;
}

CUresult get_devices(unsigned *count, CUdevice *devices, unsigned capacity, int /*list*/) {
  TRY(check_opengl());
  if (check_device(opengl_device()) != CUDA_SUCCESS) return CUDA_ERROR_NO_DEVICE;
  *count = 1;
  if (capacity > 0) *devices = opengl_device();
  return CUDA_SUCCESS;
}

CUresult add_resource(CUgraphicsResource *handle, unsigned name, bool is_texture, unsigned flags) {
  std::shared_ptr<Context> context;
  TRY(current_context(context));
  TRY(check_opengl());
  TRY(check_unsafe_call());
  const auto found = objects().find(name);
  if (found == objects().end() || (found->second->texture.NumChannels > 0) != is_texture)
    return CUDA_ERROR_INVALID_VALUE;
  if (found->second->bytes.empty())
    return is_texture ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_OUT_OF_MEMORY;
  const Id id = new_id();
  machine().resources[id] = std::make_shared<Resource>(Resource{context, found->second, flags, {}});
  *handle = handle_of<CUgraphicsResource>(id);
  return CUDA_SUCCESS;
}

CUresult register_buffer(CUgraphicsResource *handle, unsigned name, unsigned flags) {
  return add_resource(handle, name, false, flags);
}

CUresult register_image(CUgraphicsResource *handle, unsigned name, unsigned target,
                        unsigned flags) {
  if (target != gl_texture_2d) return CUDA_ERROR_INVALID_VALUE;
  return add_resource(handle, name, true, flags);
}

Resource &resource_of(CUgraphicsResource handle) {
  Resource &resource = *find(machine().resources, handle, "graphics resource");
  if (this_thread().stack.empty() || this_thread().stack.back() != resource.context)
    misuse("the resource's context is not current");
  return resource;
}

CUresult unregister(CUgraphicsResource handle) {
  const Resource &resource = resource_of(handle);
  TRY(resource.context->fault);
  if (check_opengl() != CUDA_SUCCESS) misuse("with no OpenGL context, it is lost but not freed");
  if (resource.mapping) misuse("the resource is still mapped");
  wait_for(resource.object->unmapped);
  machine().resources.erase(id_of(handle));
  return CUDA_SUCCESS;
}

CUresult begin_change(unsigned count, CUstream handle, std::shared_ptr<Stream> &stream) {
  if (count != 1) misuse("only one resource at a time is modelled");
  TRY(resolve_stream_for_work(handle, stream));
  if (stream->is_capturing()) return ruin_capture(*stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  return check_opengl();
}

// The bytes move in stream order, and touch all of the mapping, so a missing wait is a race.
CUresult map(unsigned count, CUgraphicsResource *handles, CUstream handle) {
  std::shared_ptr<Stream> stream;
  TRY(begin_change(count, handle, stream));
  Resource &resource = resource_of(*handles);
  const auto object = resource.object;
  if (object->is_mapped) return CUDA_ERROR_ALREADY_MAPPED;
  const auto mapping =
      make_allocation(Memory::device, object->bytes.size(), stream->context->device);
  mapping->context = resource.context;
  device_at(mapping->device).used_bytes += mapping->size;
  const bool keeps = resource.flags != CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD;
  enqueue(stream,
          [=] {
            if (keeps) std::ranges::copy(object->bytes, mapping->bytes);
          },
          {{mapping.get(), 0, mapping->size, true}});
  resource.mapping = mapping;
  object->is_mapped = true;
  return CUDA_SUCCESS;
}

CUresult unmap(unsigned count, CUgraphicsResource *handles, CUstream handle) {
  std::shared_ptr<Stream> stream;
  TRY(begin_change(count, handle, stream));
  Resource &resource = resource_of(*handles);
  if (!resource.mapping) return CUDA_ERROR_NOT_MAPPED;
  const auto mapping = std::move(resource.mapping);
  const auto object = resource.object;
  enqueue(stream, [=] { std::memcpy(object->bytes.data(), mapping->bytes, mapping->size); },
          {{mapping.get(), 0, mapping->size, true}});
  machine().allocations.erase(mapping->address);
  device_at(mapping->device).used_bytes -= mapping->size;
  object->unmapped = end_of(*stream);
  object->is_mapped = false;
  return CUDA_SUCCESS;
}

CUresult get_pointer(CUdeviceptr *address, std::size_t *size, CUgraphicsResource handle) {
  const Resource &resource = resource_of(handle);
  if (!resource.mapping) return CUDA_ERROR_NOT_MAPPED;
  if (resource.object->texture.Width > 0) return CUDA_ERROR_NOT_MAPPED_AS_POINTER;
  *address = resource.mapping->address;
  *size = resource.mapping->size;
  return CUDA_SUCCESS;
}

// An array's handle is the address of its mapping.
CUresult get_array(CUarray *array, CUgraphicsResource handle, unsigned layer, unsigned level) {
  const Resource &resource = resource_of(handle);
  if (!resource.mapping) return CUDA_ERROR_NOT_MAPPED;
  if (resource.object->texture.Width == 0) return CUDA_ERROR_NOT_MAPPED_AS_ARRAY;
  if (layer != 0 || level != 0) return CUDA_ERROR_INVALID_VALUE;
  *array = handle_of<CUarray>(resource.mapping->address);
  return CUDA_SUCCESS;
}

CUresult describe_array(CUDA_ARRAY_DESCRIPTOR *described, CUarray array) {
  for (const auto &[id, resource] : machine().resources) {
    if (!resource->mapping || resource->mapping->address != id_of(array)) continue;
    *described = resource->object->texture;
    return CUDA_SUCCESS;
  }
  misuse("the handle is not a live array");
}

CUresult copy_rows(const CUDA_MEMCPY2D *copy, CUstream stream) {
  const bool is_into = copy->dstMemoryType == CU_MEMORYTYPE_ARRAY;
  CUarray array = is_into ? copy->dstArray : copy->srcArray;
  CUDA_ARRAY_DESCRIPTOR texture{};
  describe_array(&texture, array);
  const std::size_t row = texture.Width * texel_bytes(texture);
  if ((is_into ? copy->srcMemoryType : copy->dstMemoryType) != CU_MEMORYTYPE_DEVICE ||
      (is_into ? copy->srcPitch : copy->dstPitch) != row || copy->WidthInBytes != row ||
      copy->Height != texture.Height)
    misuse("only a copy between a whole array and dense device memory is modelled");
  return copy_within_reach(is_into ? id_of(array) : copy->dstDevice,
                           is_into ? copy->srcDevice : id_of(array), row * texture.Height, stream);
}

std::uint32_t add_object(std::shared_ptr<GlObject> object) {
  const Id name = objects().rbegin()->first + 1;
  objects()[name] = std::move(object);
  return static_cast<std::uint32_t>(name);
}

// As OpenGL would, it waits for the latest unmap and for nothing else.
std::vector<std::byte> &contents_of(std::uint32_t name) {
  GlObject &object = *find(objects(), handle_of<void *>(name), "OpenGL object");
  if (object.is_mapped) misuse("OpenGL uses an object that is mapped");
  wait_for(object.unmapped);
  return object.bytes;
}

constexpr const char *control_name = "an OpenGL function";

} // namespace

void make_opengl_current(int device) {
  const Visit visit(control_name);
  this_thread().opengl_device = device;
}

std::uint32_t create_gl_buffer(std::int64_t bytes) {
  const Visit visit(control_name);
  return add_object(make_object(bytes, {}));
}

std::uint32_t create_gl_texture(int width, int height, int channels, int is_float) {
  const Visit visit(control_name);
  return add_object(
      make_object(0, {static_cast<std::size_t>(width), static_cast<std::size_t>(height),
                      is_float != 0 ? CU_AD_FORMAT_FLOAT : CU_AD_FORMAT_UNSIGNED_INT8,
                      static_cast<unsigned>(channels)}));
}

void read_gl_object(std::uint32_t name, void *bytes) {
  const Visit visit(control_name);
  std::ranges::copy(contents_of(name), static_cast<std::byte *>(bytes));
}

void write_gl_object(std::uint32_t name, const void *bytes) {
  const Visit visit(control_name);
  std::vector<std::byte> &contents = contents_of(name);
  std::copy_n(static_cast<const std::byte *>(bytes), contents.size(), contents.begin());
}

void unregister_resources_of(const Context &context) {
  std::erase_if(machine().resources, [&](const auto &entry) {
    const Resource &resource = *entry.second;
    if (resource.context.get() != &context) return false;
    if (resource.mapping) resource.object->is_mapped = false;
    return true;
  });
}

Symbols opengl_symbols() {
  return {SYMBOL(cuGLGetDevices, 6050, get_devices),
          SYMBOL(cuGraphicsGLRegisterBuffer, 3000, register_buffer),
          SYMBOL(cuGraphicsGLRegisterImage, 3000, register_image),
          SYMBOL(cuGraphicsUnregisterResource, 3000, unregister),
          SYMBOL(cuGraphicsMapResources, 3000, map),
          SYMBOL(cuGraphicsUnmapResources, 3000, unmap),
          SYMBOL(cuGraphicsResourceGetMappedPointer, 3020, get_pointer),
          SYMBOL(cuGraphicsSubResourceGetMappedArray, 3000, get_array),
          SYMBOL(cuArrayGetDescriptor, 3020, describe_array),
          SYMBOL(cuMemcpy2DAsync, 3020, copy_rows)};
}

} // namespace stand_in
