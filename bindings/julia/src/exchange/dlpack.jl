const ManagedTensor = Union{Raw.DLManagedTensorVersioned,Raw.DLManagedTensor}

"""
    to_dlpack(x; stream, legacy = false, ordered = true, copy_reversed = false)

Exports a `DavitArray`, or any array that [`wrap`](@ref) takes, as a pointer to a
`DLManagedTensorVersioned`, or with `legacy` to a `DLManagedTensor`. The consumer sees the axes in
reverse, and calls the deleter once, from any thread. Until then the memory stays.

The consumer's `stream`, by default this task's, waits for Davit's work unless `ordered` is false.
`copy_reversed` exports a copy of a view with negative strides, which PyTorch cannot take.
"""
function to_dlpack(
    x::AbstractArray;
    stream::Union{Stream,Nothing} = nothing,
    legacy::Bool = false,
    ordered::Bool = true,
    copy_reversed::Bool = false,
)
    flags = flag_if(!ordered, Raw.DAVIT_EXPORT_UNORDERED)
    flags |= flag_if(copy_reversed, Raw.DAVIT_EXPORT_COPY_REVERSED)
    export_tensor = legacy ? API.dlpack_export_legacy : API.dlpack_export
    return with_view(wrappable(x); is_lasting = true) do tensor
        export_tensor(tensor, flags, stream_for(stream, tensor.handle))
    end
end

"""
    from_dlpack(managed::Ptr; stream)

Imports a DLPack tensor with no copy, and with its axes in reverse. A `Ptr{Cvoid}` is taken to be a
`DLManagedTensorVersioned`. The data counts as ready after all that `stream` now holds; without one,
the default stream.

On success Davit calls the deleter, once. After an error the tensor is still the caller's.
"""
function from_dlpack(
    managed::Ptr{Raw.DLManagedTensorVersioned};
    stream::Union{Stream,Nothing} = nothing,
)
    return DavitArray(API.dlpack_import(managed, stream))
end

function from_dlpack(managed::Ptr{Raw.DLManagedTensor}; stream::Union{Stream,Nothing} = nothing)
    return DavitArray(API.dlpack_import_legacy(managed, stream))
end

from_dlpack(managed::Ptr{Cvoid}; options...) = from_dlpack(typed_dlpack(managed); options...)

typed_dlpack(managed::Ptr{Cvoid}) = Ptr{Raw.DLManagedTensorVersioned}(managed)
typed_dlpack(managed::Ptr{<:ManagedTensor}) = managed

"""
    from_dlpack_batch(pointers; device, stream)

Imports all of the tensors, or none. They must be in host or pinned memory, or all on one GPU;
`device` says which, else `stream`, else the first. An error names the entry, counting from 0.
"""
function from_dlpack_batch(pointers; device = nothing, stream::Union{Stream,Nothing} = nothing)
    typed = [typed_dlpack(managed) for managed in pointers]
    those(T) = Ptr{T}[managed isa Ptr{T} ? managed : C_NULL for managed in typed]
    place = device === nothing ? NO_HANDLE : place_for(device)
    versioned, legacy = those(Raw.DLManagedTensorVersioned), those(Raw.DLManagedTensor)
    return map(DavitArray, API.dlpack_import_batch(versioned, legacy, place, stream))
end

"Calls the deleter of a DLPack tensor that no consumer has taken."
function delete_dlpack(managed::Ptr)
    managed == C_NULL && throw(ArgumentError("the pointer is NULL"))
    deleter = unsafe_load(typed_dlpack(managed)).deleter
    deleter == C_NULL || ccall(deleter, Cvoid, (Ptr{Cvoid},), managed)
    return nothing
end

"The DLPack device type and id that an export of the array would carry."
dlpack_device(x::AbstractArray) = with_view(API.dlpack_get_device, wrappable(x))
