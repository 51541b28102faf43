const MEMORY_KINDS = (
    default = Raw.DAVIT_MEMORY_DEFAULT,
    host = Raw.DAVIT_MEMORY_HOST,
    device = Raw.DAVIT_MEMORY_DEVICE,
    pinned = Raw.DAVIT_MEMORY_PINNED,
    managed = Raw.DAVIT_MEMORY_MANAGED,
)

memory_constant(memory::Symbol) = constant_for(MEMORY_KINDS, memory, "memory")

"""
    memory_stats([place]; memory = :default)

A context's account of one kind of memory, in bytes, as a named tuple.
"""
function memory_stats(place = nothing; memory::Symbol = :default)
    return describe(API.memory_get_stats(place_for(place), memory_constant(memory)))
end

"""
    set_memory_limit!([place]; total, cache, quarantine, memory = :default)

Limits the bytes that a context may hold at once, keep unused, or keep waiting for a fence.
`typemax(Int)` is no limit.
"""
function set_memory_limit!(
    place = nothing;
    total::Union{Integer,Nothing} = nothing,
    cache::Union{Integer,Nothing} = nothing,
    quarantine::Union{Integer,Nothing} = nothing,
    memory::Symbol = :default,
)
    limits = (Raw.DAVIT_LIMIT_TOTAL, Raw.DAVIT_LIMIT_CACHE, Raw.DAVIT_LIMIT_QUARANTINE)
    for (limit, bytes) in zip(limits, (total, cache, quarantine))
        bytes === nothing && continue
        API.memory_set_limit(place_for(place), memory_constant(memory), limit, bytes)
    end
end

"""
    reclaim([place]; contexts = false)

Collects garbage, waits for all work, and hands unused memory back to the system: everywhere, unless
a place is given. With `contexts` it also lets go of primary contexts that nothing refers to.
"""
function reclaim(place = nothing; contexts::Bool = false)
    GC.gc()
    handle = place === nothing ? NO_HANDLE : place_for(place)
    return API.memory_trim(handle, flag_if(contexts, Raw.DAVIT_TRIM_CONTEXTS))
end

"The `device` and kind of `memory` that an address belongs to."
function locate(address::Ptr)
    handle, memory = API.memory_locate(Ptr{Cvoid}(address))
    return (device = device_named_by(handle), memory = name_for(MEMORY_KINDS, memory))
end

# Julia's collector sees a few dozen bytes where an array holds gigabytes. Left alone, dead arrays
# would fill a GPU that others share, or the host, where no allocation fails before the process is
# killed. So a collection is due whenever the memory in use has doubled, above a share of the whole.

const BYTES_BETWEEN_CHECKS = 64 * 2^20
const UNCOLLECTED_SHARE = 8
const UNCHECKED_BYTES = Threads.Atomic{Int}(0)
const COLLECTION_MARKS = Dict{Tuple{UInt64,Int32},Int}()
const COLLECTION_MARKS_LOCK = ReentrantLock()

function note_allocation(tensor::Handle, memory::Int32, bytes::Int)
    Threads.atomic_add!(UNCHECKED_BYTES, bytes) + bytes < BYTES_BETWEEN_CHECKS && return nothing
    UNCHECKED_BYTES[] = 0
    return collect_if_due(tensor, memory)
end

function collect_if_due(tensor::Handle, memory::Int32)
    in_use() = API.memory_get_stats(tensor, memory).in_use_bytes
    context = API.context_get_info(tensor)
    whole = memory == Raw.DAVIT_MEMORY_PINNED ? handle_of(CPUDevice()) : Handle(context.device)
    total = API.device_get_info(whole).total_bytes
    least, key = total ÷ UNCOLLECTED_SHARE, (context.id, memory)
    mark = @lock COLLECTION_MARKS_LOCK get(COLLECTION_MARKS, key, least)
    in_use() > mark || return nothing
    GC.gc(false)
    in_use() > mark ÷ 4 * 3 && GC.gc(true)
    live = in_use()
    room = min(live, max((total - live) ÷ 2, least ÷ 2))
    @lock COLLECTION_MARKS_LOCK COLLECTION_MARKS[key] = max(least, live + room)
    return nothing
end
