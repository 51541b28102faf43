// Stream-ordered pools. Allocating and freeing count as writes, so a use that is not ordered
// between them is a race.
#include "gateway.hpp"
#include "schedule.hpp"

#include <cstring>

namespace stand_in {
namespace {

// The step by which a real pool grows.
constexpr std::uint64_t granule = std::uint64_t{32} << 20;

std::uint64_t round_up(std::uint64_t bytes) { return (bytes + granule - 1) / granule * granule; }

void set_reserved(Pool &pool, std::uint64_t bytes) {
  Device &device = device_at(pool.device);
  device.used_bytes = device.used_bytes - pool.reserved + bytes;
  pool.reserved = bytes;
}

void shrink(Pool &pool, std::uint64_t keep) {
  const std::uint64_t needed = round_up(pool.used + pool.freeing);
  set_reserved(pool, std::max(needed, std::min(pool.reserved, keep / granule * granule)));
}

CUresult create(CUmemoryPool *handle, const CUmemPoolProps *properties) {
  const int device = properties->location.id;
  if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
      properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
    return CUDA_ERROR_INVALID_VALUE;
  TRY(check_device(device));
  TRY(check_unsafe_call());
  if (!device_at(device).attributes[CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED])
    return CUDA_ERROR_NOT_SUPPORTED;
  const auto pool = std::make_shared<Pool>();
  pool->id = new_id();
  pool->device = device;
  machine().pools[pool->id] = pool;
  *handle = handle_of<CUmemoryPool>(pool->id);
  return CUDA_SUCCESS;
}

CUresult destroy(CUmemoryPool handle) {
  const auto pool = find(machine().pools, handle, "pool");
  pool->is_destroyed = true;
  release_if_destroyed(*pool);
  machine().pools.erase(pool->id);
  return CUDA_SUCCESS;
}

CUresult set_attribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
  const auto pool = find(machine().pools, handle, "pool");
  switch (attribute) {
  case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
    std::memcpy(&pool->threshold, value, sizeof pool->threshold);
    return CUDA_SUCCESS;
  // Memory is reused only once its free has run, which every setting of these allows.
  case CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES:
  case CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC:
  case CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES: return CUDA_SUCCESS;
  default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult get_attribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
  const auto pool = find(machine().pools, handle, "pool");
  const std::uint64_t *from = nullptr;
  switch (attribute) {
  case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: from = &pool->threshold; break;
  case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: from = &pool->reserved; break;
  case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: from = &pool->used; break;
  default: misuse("pool attribute " + std::to_string(attribute) + " is not modelled");
  }
  std::memcpy(value, from, sizeof *from);
  return CUDA_SUCCESS;
}

CUresult set_access(CUmemoryPool handle, const CUmemAccessDesc *map, std::size_t count) {
  const auto pool = find(machine().pools, handle, "pool");
  for (std::size_t i = 0; i < count; ++i) {
    const int device = map[i].location.id;
    TRY(check_device(device));
    if (device != pool->device && !machine().has_peer_access) return CUDA_ERROR_INVALID_DEVICE;
    pool->is_open_to[device] = map[i].flags != CU_MEM_ACCESS_FLAGS_PROT_NONE;
  }
  return CUDA_SUCCESS;
}

CUresult trim(CUmemoryPool handle, std::size_t keep) {
  shrink(*find(machine().pools, handle, "pool"), keep);
  return CUDA_SUCCESS;
}

CUresult resolve_outside_capture(CUstream handle, std::shared_ptr<Stream> &stream) {
  TRY(resolve_stream_for_work(handle, stream));
  if (stream->is_capturing()) misuse("the memory would belong to the graph being captured");
  return check_unsafe_call();
}

CUresult allocate(CUdeviceptr *address, std::size_t size, CUmemoryPool handle,
                  CUstream stream_handle) {
  const auto pool = find(machine().pools, handle, "pool");
  std::shared_ptr<Stream> stream;
  TRY(resolve_outside_capture(stream_handle, stream));
  *address = 0;
  if (size == 0) return CUDA_SUCCESS;
  const Device &device = device_at(pool->device);
  if (size > device.total_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  const std::uint64_t reserved =
      std::max(pool->reserved, round_up(pool->used + pool->freeing + size));
  if (reserved - pool->reserved > device.total_bytes - device.used_bytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  const auto allocation = make_allocation(Memory::device, size, pool->device);
  if (!allocation) return CUDA_ERROR_OUT_OF_MEMORY;
  allocation->pool = pool;
  set_reserved(*pool, reserved);
  pool->used += size;
  enqueue(stream, nullptr, {{allocation.get(), 0, size, true}});
  *address = allocation->address;
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address, CUstream stream_handle) {
  std::shared_ptr<Stream> stream;
  TRY(resolve_outside_capture(stream_handle, stream));
  const auto allocation = allocation_at(address);
  if (!allocation || allocation->address != address || !allocation->pool)
    misuse("the address does not start a live allocation from a pool");
  machine().allocations.erase(address);
  allocation->pool->used -= allocation->size;
  allocation->pool->freeing += allocation->size;
  const auto finish = [allocation] {
    allocation->pool->freeing -= allocation->size;
    release_if_destroyed(*allocation->pool);
  };
  enqueue(stream, finish, {{allocation.get(), 0, allocation->size, true}});
  return CUDA_SUCCESS;
}

} // namespace

void release_pool_excess() {
  for (const auto &[id, pool] : machine().pools) shrink(*pool, pool->threshold);
}

void release_if_destroyed(Pool &pool) {
  if (pool.is_destroyed) shrink(pool, 0);
}

Symbols pool_symbols() {
  return {SYMBOL(cuMemPoolCreate, 11020, create),
          SYMBOL(cuMemPoolDestroy, 11020, destroy),
          SYMBOL(cuMemPoolSetAttribute, 11020, set_attribute),
          SYMBOL(cuMemPoolGetAttribute, 11020, get_attribute),
          SYMBOL(cuMemPoolSetAccess, 11020, set_access),
          SYMBOL(cuMemPoolTrimTo, 11020, trim),
          SYMBOL(cuMemAllocFromPoolAsync, 11020, allocate),
          SYMBOL(cuMemFreeAsync, 11020, release)};
}

} // namespace stand_in
