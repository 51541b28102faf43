const CONTEXT_KINDS = (
    primary = Raw.DAVIT_CONTEXT_PRIMARY,
    private = Raw.DAVIT_CONTEXT_PRIVATE,
    adopted = Raw.DAVIT_CONTEXT_ADOPTED,
)

"""
    Context(device)
    Context(f, device)

Creates a private context, which ends with `close`, or when `f(context)` returns. Most programs need
only a device's primary context, which CUDA.jl shares: see [`context`](@ref).
"""
struct Context <: Resource
    handle::Handle
    id::UInt64
    kind::Symbol
end

function Context(handle::Handle)
    info = API.context_get_info(handle)
    return Context(handle, info.id, name_for(CONTEXT_KINDS, info.kind))
end

Context(device::AbstractDevice) = Context(API.context_create(device))

function Context(f, device::AbstractDevice)
    context = Context(device)
    try
        return f(context)
    finally
        close(context)
    end
end

Base.:(==)(a::Context, b::Context) = a.id == b.id
Base.hash(context::Context, seed::UInt) = hash(context.id, seed)
Base.show(io::IO, context::Context) = print(io, "Context(", context.kind, " ", context.id, ")")

"Waits for a private or adopted context's work and ends it. Every object in it goes stale."
Base.close(context::Context) = API.context_close(context)

"This task's context, a device's primary one, or the one that holds any other object."
context(place = nothing) = Context(API.context_of(place_for(place)))
context(device::AbstractDevice) = Context(API.context_of(device))

"The contexts that Davit has open on a device, oldest first."
function contexts(device::AbstractDevice)
    found = Context[]
    for handle in API.context_list(device)
        try
            push!(found, Context(handle))
        catch error
            # Another thread may have closed it since.
            has_code(error, :invalid_handle) || rethrow()
        end
    end
    return found
end

"""
    unsafe_adopt_context([raw])

Uses another library's `CUcontext`, by default the one current on this thread. Its owner must keep
it alive until the result is closed.
"""
unsafe_adopt_context(raw::Ptr = C_NULL) = Context(API.context_adopt("cuda", Ptr{Cvoid}(raw)))

"The driver's own handle of a context, stream or event, valid while that lives. NULL on the CPU."
raw_handle(context::Context) = API.context_get_info(context).raw

"""
    activate(f, [place])

Calls `f()` with a context current for the driver, for other CUDA code to run in; Davit's own calls
never need this. The driver's state belongs to a thread, so the task stays on its thread meanwhile.
Other tasks would share that state, so `f` should not yield.
"""
function activate(f, place = nothing)
    task = current_task()
    was_sticky, task.sticky = task.sticky, true
    try
        API.context_push(place_for(place))
        try
            return f()
        finally
            API.context_pop()
        end
    finally
        task.sticky = was_sticky
    end
end

function run_teardown(user::Ptr{Cvoid})
    root = unsafe_pointer_to_objref(user)::Root
    try
        Base.invokelatest(root.object)
    catch error
        # No exception may pass through C, and a finalizer may not wait for a stream's lock.
        Core.println(Core.stderr, "error in a Davit teardown callback: ", sprint(showerror, error))
    end
    unroot(root)
    return nothing
end

"""
    on_teardown(f, context)

Calls `f()` once, with the context current for the driver, when it is closed or goes away, though
not at exit. Like a finalizer, `f` must not yield.
"""
function on_teardown(f, context::Context)
    callback = @cfunction(run_teardown, Cvoid, (Ptr{Cvoid},))
    return rooting(root -> API.context_on_teardown(context, callback, pointer_from_objref(root)), f)
end
