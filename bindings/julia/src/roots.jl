# Keeps Julia objects alive while the library, or whoever it lent them to, still uses them.
#
# The last user may let go on a thread that Julia does not know, or after Julia has shut down. To
# enter Julia there could deadlock with a collection, or crash. So the callback is a plain C
# function that posts a semaphore, and Julia looks at the semaphores after each collection.

# Enough for a uv_sem_t on any system.
const SEMAPHORE_BYTES = 64

mutable struct Root
    const object::Any
    const semaphore::Ptr{Cvoid}
    next::Union{Root,Nothing}
end

# Finalizers use it, so it has no lock.
mutable struct RootList
    @atomic first::Union{Root,Nothing}
    @atomic is_watched::Bool
end

const ROOTS = RootList(nothing, false)

"The `davit_callback` that lets go of the root whose `semaphore` it is given."
unroot_callback() = cglobal(:uv_sem_post)
unroot(root::Root) = ccall(:uv_sem_post, Cvoid, (Ptr{Cvoid},), root.semaphore)

function link!(root::Root)
    while true
        root.next = first = @atomic ROOTS.first
        (@atomicreplace ROOTS.first first => root).success && break
    end
    # Nothing refers to this object, so the next collection finalizes it.
    (@atomicswap ROOTS.is_watched = true) || finalizer(sweep_roots, Ref(0))
    return root
end

function sweep_roots(_)
    @atomic ROOTS.is_watched = false
    root = @atomicswap ROOTS.first = nothing
    while root !== nothing
        next, root.next = root.next, nothing
        if ccall(:uv_sem_trywait, Cint, (Ptr{Cvoid},), root.semaphore) == 0
            ccall(:uv_sem_destroy, Cvoid, (Ptr{Cvoid},), root.semaphore)
            Libc.free(root.semaphore)
        else
            link!(root)
        end
        root = next
    end
    return nothing
end

function Root(@nospecialize(object))
    semaphore = Libc.calloc(1, SEMAPHORE_BYTES)
    semaphore == C_NULL && throw(OutOfMemoryError())
    Base.uv_error("uv_sem_init", ccall(:uv_sem_init, Cint, (Ptr{Cvoid}, Cuint), semaphore, 0))
    return link!(Root(object, semaphore, nothing))
end

"Calls `hand_over(root)`. If that returns, `object` lives until the root is let go."
function rooting(hand_over, @nospecialize(object))
    root = Root(object)
    try
        return hand_over(root)
    catch error
        # Only a refusal shows that the library will not call back.
        error isa InterruptException || unroot(root)
        rethrow()
    end
end
