"""
    Stream([place]; priority = 0)

Creates a non-blocking stream on a device or in a context; a lower priority runs first. Queue work
on it with [`stream!`](@ref). Davit orders the uses of one array across streams for you.
"""
struct Stream <: Resource
    handle::Handle
    Stream(handle::Handle) = new(handle)
end

function Stream(place = nothing; priority::Integer = 0)
    return Stream(API.stream_create(place_for(place), priority))
end

"""
    unsafe_adopt_stream(raw, [place])

Uses another library's `CUstream`, which must stay alive while work is being queued on it.
"""
function unsafe_adopt_stream(raw::Ptr, place = nothing)
    return Stream(API.stream_adopt(place_for(place), Ptr{Cvoid}(raw)))
end

"The stream on which this task's work in a place is queued."
function stream(place = nothing)
    handle = place_for(place)
    chosen = stream_for(nothing, handle)
    return Stream(chosen === NO_HANDLE ? API.stream_adopt(handle, C_NULL) : chosen)
end

"""
    Event([stream]; timing = false)

Records an event after all that a stream now holds. Only `timing` ones serve [`elapsed`](@ref).
"""
struct Event <: Resource
    handle::Handle
    Event(handle::Handle) = new(handle)
end

function Event(stream::Stream = stream(); timing::Bool = false)
    return Event(API.event_record(stream, flag_if(timing, Raw.DAVIT_EVENT_TIMING)))
end

raw_handle(stream::Stream) = API.stream_get_info(stream).raw
raw_handle(event::Event) = API.event_get_raw(event)

"The seconds from one timing event to another. It waits for both."
elapsed(start::Event, stop::Event) = API.event_get_elapsed(start, stop)

"`elapsed(f)` gives the seconds that the work queued by `f()` takes on this task's stream."
function elapsed(f)
    start = Event(; timing = true)
    f()
    return elapsed(start, Event(; timing = true))
end

"Makes a stream's later work wait for an event, or for all that another stream now holds."
wait_for(stream::Stream, after::Union{Event,Stream}) = API.stream_wait(stream, after)

# Ctrl-C cannot end a wait inside the driver. This spins as the driver would, and sleeps only once
# that adds nothing that could be measured. It never yields, so it suits a finalizer too.
function poll_until_done(handle::Handle)
    start = time_ns()
    while !isdone(handle)
        time_ns() - start > 200_000_000 && Libc.systemsleep(2e-4)
        GC.safepoint()
    end
    return nothing
end

# Beside a primary context the whole of another cannot be marked, and recording would block.
function poll_until_done(context::Context)
    context.kind === :primary || return poll_until_done(API.stream_adopt(context, C_NULL))
    return poll_until_done(API.event_record(context, Raw.DAVIT_EVENT_WHOLE_CONTEXT))
end

"The GPU contexts that are open: naming a device would start one."
function open_contexts()
    found = map(device_named_by, API.device_list(nothing, Raw.DAVIT_LIST_IN_USE))
    return [context for device in found if device isa CUDADevice for context in contexts(device)]
end

"""
    synchronize([x])

Waits for an event, a stream, the work on an array, or all work in a context. A device stands for
this task's context there. With no argument it waits for every context that Davit has open. Ctrl-C
ends the wait, and the work goes on.
"""
function synchronize(x = nothing)
    handle = x isa AbstractDevice ? place_for(x) : handle_of(x)
    if x isa Union{AbstractArray,Event,Stream}
        poll_until_done(handle)
    elseif x === nothing
        foreach(poll_until_done, open_contexts())
    elseif x isa Union{CUDADevice,Context} && device_holding(handle) isa CUDADevice
        poll_until_done(Context(API.context_of(handle)))
    end
    return API.synchronize(handle)
end

"Whether `synchronize` on an event, stream or array would return at once."
isdone(x) = API.query(handle_of(x)) != 0
