# Views, which are DavitArrays of the same storage. None copies or queues work.

const StridedIndex = Union{Integer,Colon,AbstractRange{<:Integer}}

"""
    as_strided(x, dims, strides; offset = 0, readonly = false)

Any view of an array's memory. Strides and the offset from `x`'s first element count elements. A
view that leaves the memory is refused.
"""
function as_strided(
    x::DavitArray{T},
    dims::NTuple{N,Integer},
    strides::NTuple{N,Integer};
    offset::Integer = 0,
    readonly::Bool = false,
) where {T,N}
    flags = flag_if(readonly, Raw.DAVIT_TENSOR_READ_ONLY)
    handle = API.tensor_view(x.handle, c_order(dims), c_order(strides), offset, flags)
    return DavitArray{T,N}(handle)
end

"A view that cannot be written to, by Davit or by a library that heeds DLPack's flag."
readonly(x::DavitArray) = as_strided(x, size(x), strides(x); readonly = true)
readonly(x::WrappedDavitArray) = with_view(readonly, x)

"A view that repeats an array to the size `dims`, as broadcasting would."
function broadcast_to(x::DavitArray{T}, dims::NTuple{N,Integer}) where {T,N}
    return DavitArray{T,N}(API.tensor_broadcast(x.handle, c_order(dims)))
end

function permuted(x::DavitArray{<:Any,N}, order) where {N}
    length(order) == N && isperm(order) ||
        throw(ArgumentError("the order is $order, but must name each of $N axes once"))
    dims = ntuple(axis -> size(x, order[axis]), Val(N))
    return as_strided(x, dims, ntuple(axis -> x.strides[order[axis]], Val(N)))
end

"The view with other `dims`, or `nothing` if that would take a copy."
function try_reshape(x::DavitArray{T}, dims::Dims{N}) where {T,N}
    prod(dims) == length(x) && all(>=(0), dims) ||
        throw(DimensionMismatch("an array of size $(size(x)) cannot take the size $dims"))
    try
        return DavitArray{T,N}(API.tensor_reshape(x.handle, c_order(dims)))
    catch error
        has_code(error, :unsupported) || rethrow()
        return nothing
    end
end

function Base.reshape(x::DavitArray, dims::Dims)
    return @something try_reshape(x, dims) @invoke reshape(x::AbstractArray, dims::Dims)
end

kept_ranges() = ()
kept_ranges((index, stride), rest...) =
    index isa Integer ? kept_ranges(rest...) : ((index, stride), kept_ranges(rest...)...)

function Base.view(x::DavitArray, indices::Vararg{StridedIndex,M}) where {M}
    resolved = to_indices(x, indices)
    checkbounds(x, resolved...)
    source = M == 1 && ndims(x) > 1 ? try_reshape(x, (length(x),)) : x
    # A range of Bools is a mask.
    if source === nothing || !all(index -> index isa Union{Integer,AbstractRange}, resolved)
        return invoke(view, Tuple{AbstractArray,Vararg{Any,M}}, x, indices...)
    end
    steps = ntuple(axis -> axis <= ndims(source) ? source.strides[axis] : 0, Val(M))
    ranges = kept_ranges(map(tuple, resolved, steps)...)
    dims = map(((range, _),) -> length(range), ranges)
    offset = sum(map((index, stride) -> (first(index) - 1) * stride, resolved, steps); init = 0)
    strides = map(((range, stride),) -> length(range) > 1 ? step(range) * stride : stride, ranges)
    return as_strided(source, dims, strides; offset = any(iszero, dims) ? 0 : offset)
end

function Base.reinterpret(::Type{T}, x::DavitArray{S,N}) where {T,S,N}
    handle = API.tensor_reinterpret(x.handle, dtype(T))
    # The library gives a scalar an axis, and flattens a type narrower than a byte.
    is_regular = sizeof(T) == sizeof(S) || (N > 0 && sizeof(S) > 0)
    return DavitArray{T,is_regular ? N : Int(API.tensor_get_info(handle).rank)}(handle)
end

function Base.reinterpret(::typeof(reshape), ::Type{T}, x::DavitArray{S}) where {T,S}
    sizeof(T) == sizeof(S) && return reinterpret(T, x)
    if sizeof(T) < sizeof(S)
        return reinterpret(T, as_strided(x, (1, size(x)...), (1, strides(x)...)))
    end
    size(x, 1) * sizeof(S) == sizeof(T) ||
        throw(ArgumentError("the first axis has $(size(x, 1)) of $S, which is not one $T"))
    joined = reinterpret(T, x)
    return as_strided(joined, Base.tail(size(joined)), Base.tail(strides(joined)))
end
