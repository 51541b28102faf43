"""
    DeviceIterator(device, batches; free = true)

Iterates over `batches`, moving each to the device. On a GPU the next batch is uploaded on a stream
of its own while this one is in use, and by another thread if Julia has one.

When the next batch is asked for, the arrays that the iterator allocated for the previous one are
freed, unless `free` is false. Arrays that were on the device already are never freed.

`batches` is only ever iterated by the caller's task, one batch ahead. An error in it is thrown when
that batch is due.
"""
struct DeviceIterator{D<:AbstractDevice,I}
    device::D
    batches::I
    free::Bool
end

DeviceIterator(device::AbstractDevice, batches; free::Bool = true) = DeviceIterator(device, batches, free)

Base.IteratorEltype(::Type{<:DeviceIterator}) = Base.EltypeUnknown()
Base.length(iterator::DeviceIterator) = length(iterator.batches)

function Base.IteratorSize(::Type{<:DeviceIterator{<:Any,I}}) where {I}
    size = Base.IteratorSize(I)
    return size isa Base.HasShape ? Base.HasLength() : size
end

struct Failure
    error::Any
end

"One pass over the batches."
mutable struct Feed
    const scope::Union{Scope,Nothing}
    # The arguments for the source's next `iterate`.
    position::Tuple
    current::Union{Moved,Nothing}
    # `missing` if it has not been asked for, and `nothing` past the end.
    upcoming::Union{Moved,Task,Failure,Nothing,Missing}
end

function upload(@nospecialize(batch), device::AbstractDevice, scope::Union{Scope,Nothing})
    try
        return within(() -> move(batch, device), scope)
    catch error
        return Failure(error)
    end
end

function next_batch!(feed::Feed, batches)
    next = iterate(batches, feed.position...)
    next === nothing && return nothing
    feed.position = (next[2],)
    return Some{Any}(next[1])
end

function prefetch!(feed::Feed, (; device, batches)::DeviceIterator)
    batch = try
        next_batch!(feed, batches)
    catch error
        error isa InterruptException && rethrow()
        return Failure(error)
    end
    batch === nothing && return nothing
    Threads.nthreads() == 1 && return upload(something(batch), device, feed.scope)
    return Threads.@spawn upload(something(batch), device, feed.scope)
end

function take_upcoming!(feed::Feed, (; device, batches)::DeviceIterator)
    upcoming = feed.upcoming isa Task ? fetch(feed.upcoming) : feed.upcoming
    feed.upcoming = missing
    if upcoming === missing
        batch = next_batch!(feed, batches)
        batch === nothing && return nothing
        return within(() -> move(something(batch), device), feed.scope)
    end
    return upcoming isa Failure ? throw(upcoming.error) : upcoming
end

function Base.iterate(iterator::DeviceIterator)
    scope = iterator.device isa CPUDevice ? current_scope() : Scope(Stream(iterator.device))
    return iterate(iterator, Feed(scope, (), nothing, missing))
end

function Base.iterate(iterator::DeviceIterator, feed::Feed)
    iterator.free && feed.current !== nothing && foreach(unsafe_free!, feed.current.allocated)
    feed.current = nothing
    moved = take_upcoming!(feed, iterator)
    moved === nothing && return nothing
    feed.current = moved
    # A source may reuse its buffers, so it must not run ahead of a batch that still shares them.
    if iterator.device isa CUDADevice && !moved.shares_source
        feed.upcoming = prefetch!(feed, iterator)
    end
    return moved.value, feed
end
