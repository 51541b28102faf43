"""
    DavitArray{T}(undef, dims...; device, memory = :default)
    DavitArray(array; device, memory = :default)
    DavitArray{T}(array; device, memory = :default)

A strided array in the library's memory, on a GPU or the CPU. The constructors always make new
memory; [`wrap`](@ref) shares it.

`device` is a device, a context, or any object whose context to use. By default it is that of the
`DavitArray` being copied, else this task's. `memory` is `:host`, `:device`, `:pinned` or
`:managed`; on the CPU each gives host memory.

Julia's axes are C's in reverse, so an array of size `(2, 3)` has the shape `[3, 2]` in other
languages, and the same bytes.
"""
struct DavitArray{T,N} <: AbstractArray{T,N}
    handle::Handle
    dims::Dims{N}
    strides::Dims{N}
    memory::Int32
    # The device's handle, which can still be asked for once the array is freed.
    device::UInt64
    is_readonly::Bool
    is_host_accessible::Bool

    function DavitArray{T,N}(handle::Handle) where {T,N}
        info = API.tensor_get_info(handle)
        info.rank == N && info.dtype == dtype(T) ||
            throw(ArgumentError("the handle is not that of a $(DavitArray{T,N})"))
        dims = ntuple(axis -> info.shape[N+1-axis], Val(N))
        strides = ntuple(axis -> info.strides[N+1-axis], Val(N))
        is_readonly, is_host_accessible = info.is_read_only != 0, info.is_host_accessible != 0
        (; memory, device) = info
        return new{T,N}(handle, dims, strides, memory, device, is_readonly, is_host_accessible)
    end
end

"A `DavitArray` with one axis."
const DavitVector{T} = DavitArray{T,1}
"A `DavitArray` with two axes."
const DavitMatrix{T} = DavitArray{T,2}

const PermutedDavitArray = PermutedDimsArray{<:Any,<:Any,<:Any,<:Any,<:DavitArray}

"Base's lazy views of a `DavitArray` that are strided, and so reach the library with no copy."
const WrappedDavitArray = Union{
    Transpose{<:Number,<:DavitArray},
    Adjoint{<:Real,<:DavitArray},
    PermutedDavitArray,
    SubArray{<:Any,<:Any,<:DavitArray,<:Tuple{Vararg{Union{Int,AbstractRange{Int}}}}},
}
const AnyDavitArray = Union{DavitArray,WrappedDavitArray}

function DavitArray(handle::Handle)
    info = API.tensor_get_info(handle)
    return DavitArray{element_type(info.dtype),Int(info.rank)}(handle)
end

handle_of(x::DavitArray) = x.handle

"Extents, strides or offsets in C's order."
c_order(values::Tuple) = reverse!(Int64[values...])

"An array for a tensor that has just been allocated."
function fresh(::Type{A}, handle::Handle) where {A<:DavitArray}
    x = A(handle)
    note_allocation(handle, x.memory, sizeof(x))
    return x
end

function DavitArray{T,N}(
    ::UndefInitializer,
    dims::NTuple{N,Integer};
    device = nothing,
    memory::Symbol = :default,
) where {T,N}
    place = place_for(device)
    stream = stream_for(nothing, place)
    handle = API.tensor_create(place, memory_constant(memory), dtype(T), c_order(dims), stream)
    return fresh(DavitArray{T,N}, handle)
end

function DavitArray{T,N}(::UndefInitializer, dims::Vararg{Integer,N}; options...) where {T,N}
    return DavitArray{T,N}(undef, dims; options...)
end

function DavitArray{T}(::UndefInitializer, dims::NTuple{N,Integer}; options...) where {T,N}
    return DavitArray{T,N}(undef, dims; options...)
end

function DavitArray{T}(::UndefInitializer, dims::Integer...; options...) where {T}
    return DavitArray{T}(undef, dims; options...)
end

function Base.similar(x::DavitArray, ::Type{T}, dims::Dims{N}) where {T,N}
    return DavitArray{T,N}(undef, dims; device = x.handle, memory = memory_kind(x))
end

Base.size(x::DavitArray) = x.dims
Base.strides(x::DavitArray) = x.strides
Base.elsize(::Type{<:DavitArray{T}}) where {T} = Base.aligned_sizeof(T)
Base.sizeof(x::DavitArray) = length(x) * Base.elsize(x)
Base.dataids(x::DavitArray) = (UInt(storage_id(x)),)
Base.unaliascopy(x::DavitArray) = copy(x)

"The first element's address, ordered after nothing. To read or write there, use [`borrow`](@ref)."
Base.pointer(x::DavitArray{T}) where {T} = Ptr{T}(API.tensor_get_info(x.handle).address)

"`:host`, `:device`, `:pinned` or `:managed`."
memory_kind(x::DavitArray) = name_for(MEMORY_KINDS, x.memory)

"Whether a GPU computes with it. Pinned memory counts as the CPU's."
is_on_gpu(x::DavitArray) = x.memory in (Raw.DAVIT_MEMORY_DEVICE, Raw.DAVIT_MEMORY_MANAGED)

"Whether writing to the array is refused."
Base.isreadonly(x::DavitArray) = x.is_readonly

"Whether the elements lie as an `Array`'s do."
iscontiguous(x::DavitArray) = API.tensor_get_info(x.handle).is_contiguous != 0

"A number that all views of one allocation share."
storage_id(x::DavitArray) = API.tensor_get_info(x.handle).storage_id

"Whether the array has gone stale, through `unsafe_free!`, a context's `close` or an unmap."
function isfreed(x::DavitArray)
    try
        API.tensor_get_info(x.handle)
        return false
    catch error
        has_code(error, :invalid_handle) || rethrow()
        return true
    end
end

"""
    unsafe_free!(x)

Frees an array now, or every `DavitArray` in a structure, instead of waiting for the garbage
collector. Using it, or any view of the same memory, is then an error. Queued work and other
libraries that hold the memory finish with it first. Freeing twice does nothing.
"""
function unsafe_free!(x::DavitArray)
    try
        API.tensor_free(x.handle)
    catch error
        has_code(error, :invalid_handle) || rethrow()
    end
    x.handle.is_owned = false
    return nothing
end

"""
    fill(value, dims...; device, memory)
    zeros([T = Float32], dims...; device, memory)
    ones([T = Float32], dims...; device, memory)

A new `DavitArray` whose elements are all the same.
"""
function fill(value, dims...; options...)
    return fill!(DavitArray{typeof(value)}(undef, dims...; options...), value)
end

"See [`fill`](@ref)."
zeros(::Type{T}, dims...; options...) where {T} = fill(zero(T), dims...; options...)
zeros(dims...; options...) = zeros(Float32, dims...; options...)

"See [`fill`](@ref)."
ones(::Type{T}, dims...; options...) where {T} = fill(one(T), dims...; options...)
ones(dims...; options...) = ones(Float32, dims...; options...)
