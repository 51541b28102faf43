# The one place where the library's objects meet Julia's garbage collector.

"A handle of the library. One that is owned is released when it is collected."
mutable struct Handle
    # As a pointer it is stored as NULL, and so cannot name a stranger's object in another process.
    const value::Ptr{Cvoid}
    is_owned::Bool
end

Handle(value::Integer) = Handle(Ptr{Cvoid}(UInt64(value)), false)

const NO_HANDLE = Handle(0)

# ccall keeps what cconvert gives alive until the call returns.
Base.cconvert(::Type{UInt64}, handle::Handle) = handle
Base.unsafe_convert(::Type{UInt64}, handle::Handle) = UInt64(handle.value)

# A copy would go stale along with the original.
Base.deepcopy_internal(handle::Handle, ::IdDict) = handle

"The `Handle` of any of this package's objects, of a number from C, or for `nothing` of none."
handle_of(handle::Handle) = handle
handle_of(::Nothing) = NO_HANDLE
handle_of(value::UInt64) = Handle(value)

"The number that C knows an object by. The caller keeps the object alive while that is in use."
handle_value(object) = UInt64(handle_of(object).value)

"Gives up a handle now. It may be stale already, after an early free or the close of its context."
function release!(handle::Handle)
    handle.is_owned || return nothing
    handle.is_owned = false
    failure = Raw.davit_release(UInt64(handle.value))
    failure == C_NULL || Raw.davit_error_free(failure)
    return nothing
end

# At exit Julia finalizes live objects too, in any order and while other threads run. A release
# could then pull memory from under a thread, or call into a library that has shut down.
const IS_EXITING = Ref(false)

finalize_handle(handle::Handle) = IS_EXITING[] ? nothing : release!(handle)

"Takes over a handle that the library gave out."
function owned(value::UInt64)
    value == 0 && return NO_HANDLE
    return finalizer(finalize_handle, Handle(Ptr{Cvoid}(value), true))
end

"An object that is little more than its field `handle`."
abstract type Resource end

handle_of(resource::Resource) = resource.handle
Base.broadcastable(resource::Resource) = Ref(resource)
Base.show(io::IO, x::Resource) = print(io, nameof(typeof(x)), "(", repr(handle_value(x)), ")")
