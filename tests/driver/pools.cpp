// Stream-ordered pools. Allocating and freeing count as writes, so a use that is not ordered
// between them is a race.
//
// As measured on driver 580: a pool reuses an unfinished free only for a stream that is ordered
// after it, and gives memory up, to a trim or to any other allocation, only once the host has
// waited.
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

std::uint64_t busy_bytes(const Pool &pool) {
  std::uint64_t bytes = pool.used;
  for (const auto &free : pool.frees) bytes += free->bytes;
  return bytes;
}

bool follows(const Stream &stream, const Free &free) {
  const Clock end = end_of(stream);
  return std::ranges::all_of(free.done_at, [&](const auto &entry) {
    return end.contains(entry.first) && end.at(entry.first) >= entry.second;
  });
}

void shrink(Pool &pool, std::uint64_t keep) {
  const std::uint64_t needed =
      std::min(pool.reserved, round_up(busy_bytes(pool) + pool.unconfirmed));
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
  std::uint64_t reusable = 0;
  for (const auto &free : pool->frees)
    if (follows(*stream, *free)) reusable += free->bytes;
  std::uint64_t reused = std::min<std::uint64_t>(reusable, size);
  const std::uint64_t needed = round_up(busy_bytes(*pool) + size - reused);
  if (needed > pool->reserved) room_on(pool->device, needed - pool->reserved);
  const std::uint64_t reserved = std::max(pool->reserved, needed);
  if (reserved - pool->reserved > device.total_bytes - device.used_bytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  const auto allocation = make_allocation(Memory::device, size, pool->device);
  if (!allocation) return CUDA_ERROR_OUT_OF_MEMORY;
  allocation->pool = pool;
  set_reserved(*pool, reserved);
  pool->used += size;
  pool->unconfirmed -= std::min(pool->unconfirmed, size - reused);
  for (const auto &free : pool->frees) {
    const std::uint64_t taken = follows(*stream, *free) ? std::min(free->bytes, reused) : 0;
    free->bytes -= taken;
    reused -= taken;
  }
  std::erase_if(pool->frees, [](const auto &free) { return free->bytes == 0; });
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
  machine().freeing[address] = allocation;
  allocation->launches_before_free = machine().launches;
  allocation->pool->used -= allocation->size;
  const auto free =
      std::make_shared<Free>(Free{{{stream->id, stream->queued() + 1}}, allocation->size});
  allocation->pool->frees.push_back(free);
  const auto finish = [allocation, free] {
    machine().freeing.erase(allocation->address);
    std::erase(allocation->pool->frees, free);
    allocation->pool->unconfirmed += free->bytes;
    release_if_destroyed(*allocation->pool);
  };
  enqueue(stream, finish, {{allocation.get(), 0, allocation->size, true}});
  return CUDA_SUCCESS;
}

} // namespace

void release_pool_excess() {
  for (const auto &[id, pool] : machine().pools) {
    pool->unconfirmed = 0;
    shrink(*pool, pool->threshold);
  }
}

std::uint64_t room_on(int device, std::uint64_t wanted) {
  const auto room = [&] { return device_at(device).total_bytes - device_at(device).used_bytes; };
  for (const auto &[id, pool] : machine().pools)
    if (pool->device == device && room() < wanted) shrink(*pool, 0);
  return room();
}

void release_if_destroyed(Pool &pool) {
  if (!pool.is_destroyed) return;
  pool.unconfirmed = 0;
  shrink(pool, 0);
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
