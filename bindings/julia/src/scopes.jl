# A task's device, context and streams. Tasks move between threads, so none of this is pushed on a
# thread: every call names its place and its stream.

struct Scope
    device::AbstractDevice
    # A device or a context. A stream would narrow `synchronize` to itself.
    place::Handle
    # By the id of their context.
    streams::Dict{UInt64,Handle}
end

function current_scope()
    storage = current_task().storage
    storage === nothing && return nothing
    return get(storage::IdDict{Any,Any}, Scope, nothing)::Union{Scope,Nothing}
end

function current_place()
    scope = current_scope()
    return scope === nothing ? first(API.device_get_default()) : scope.place
end

"Where a `device` argument puts a result. This task's device stands for this task's context."
place_for(::Nothing) = current_place()
place_for(object) = handle_of(object)

function place_for(device::AbstractDevice)
    scope = current_scope()
    return scope !== nothing && scope.device == device ? scope.place : handle_of(device)
end

"The stream for work on some places: the one given, else this task's in one of their contexts."
stream_for(stream::Stream, ::Handle, ::Handle = NO_HANDLE) = stream.handle

function stream_for(::Nothing, place::Handle, other::Handle = NO_HANDLE)
    scope = current_scope()
    (scope === nothing || isempty(scope.streams)) && return NO_HANDLE
    found = get(scope.streams, API.context_get_info(place).id, NO_HANDLE)
    return found === NO_HANDLE && other !== NO_HANDLE ? stream_for(nothing, other) : found
end

function inherited_streams()
    scope = current_scope()
    return scope === nothing ? Dict{UInt64,Handle}() : scope.streams
end

Scope(device::AbstractDevice) = Scope(device, handle_of(device), inherited_streams())
Scope(context::Context) = Scope(device_holding(context.handle), context.handle, inherited_streams())

function Scope(stream::Stream)
    device, streams = device_holding(stream.handle), copy(inherited_streams())
    # A CPU stream orders nothing, and must not stand in for the GPU's in a transfer.
    device isa CPUDevice || (streams[API.context_get_info(stream).id] = stream.handle)
    return Scope(device, API.context_of(stream), streams)
end

within(f, scope::Union{Scope,Nothing}) = task_local_storage(f, Scope, scope)
enter!(scope::Scope) = (task_local_storage(Scope, scope); nothing)

"""
    device!([f], device)

Makes new arrays, generators and streams go to a device: while `f()` runs, or else for the rest of
this task. Other tasks, new ones too, are not affected.
"""
device!(f, device::AbstractDevice) = within(f, Scope(device))
device!(device::AbstractDevice) = enter!(Scope(device))

"`context!([f], context)` is [`device!`](@ref) for a context."
context!(f, context::Context) = within(f, Scope(context))
context!(context::Context) = enter!(Scope(context))

"""
    stream!([f], stream)

Does [`context!`](@ref) for a stream's context, and queues this task's work there on that stream.
"""
stream!(f, stream::Stream) = within(f, Scope(stream))
stream!(stream::Stream) = enter!(Scope(stream))
