# Indexing by arrays. Each array of indices is one `take` of the library, which moves any type.

flattened(x::DavitArray) = reshaped(x, (length(x),))

const DeviceIndices = DavitArray{<:LibraryInteger}

"Indices that `to_indices` must leave where they are."
struct Kept
    indices::DeviceIndices
end

Base.to_index(kept::Kept) = kept.indices

# Anywhere else they are downloaded: a mask decides the result's size, and an Array is on the host.
Base.to_index(x::DavitArray{<:Union{LibraryInteger,CartesianIndex}}) = Array(x)
Base.to_index(x::DavitArray{Bool}) = Base.to_index(Array(x))
# In Julia 1.12 a lone mask takes this way instead.
Base.LogicalIndex{Int}(mask::DavitArray{Bool}) = Base.LogicalIndex{Int}(Array(mask))

axis_count(::AbstractArray{CartesianIndex{N}}) where {N} = N
axis_count(index) = 1

"The size that gives each index one axis. A `CartesianIndex` or a lone index spans several."
function size_for(x::DavitArray, indices::Vector{Any})
    length(indices) == 1 && return (length(x),)
    stops = cumsum(map(axis_count, indices))
    extent(index, stop) = prod(i -> size(x, i), stop-axis_count(index)+1:stop; init = 1)
    return Dims(map(extent, indices, stops))
end

"Replaces each array on the host by integers, which are known to be in bounds."
function checked_indices(x::DavitArray, indices::Vector{Any})
    checkbounds(Bool, x, (i isa DeviceIndices ? Colon() : i for i in indices)...) ||
        throw(BoundsError(x, Tuple(indices)))
    axis = 0
    return map!(similar(indices), indices) do index
        spanned = ntuple(i -> size(x, axis + i), axis_count(index))
        axis += length(spanned)
        index isa Union{Integer,AbstractRange,DeviceIndices} && return index
        values = collect(index)
        return eltype(values) <: CartesianIndex ? LinearIndices(spanned)[values] : values
    end
end

"`x` with the entries `indices` along one axis."
function take(x::DavitArray{T,N}, indices::AbstractArray, axis::Int) where {T,N}
    # Unsigned, so that the library does not count an index below 1 from the end.
    offsets = indices isa DavitArray ? flattened(indices) .% UInt64 .- 0x01 :
              Int64[index - 1 for index in vec(indices)]
    return calling(Site(x.handle, is_on_gpu(x), true, memory_kind(x))) do call
        offsets isa DavitArray && temporary!(call, offsets)
        stream, dims = stream_for(nothing, x.handle), Base.setindex(size(x), length(indices), axis)
        result = similar(x, dims)
        API.tensor_take(x.handle, tensor_for!(call, offsets), N - axis, result.handle, stream)
        return result
    end
end

"`x[indices...]`, for what `to_indices` gives."
function gather(x::DavitArray, given::Vector{Any})
    indices = checked_indices(x, given)
    is_listed(index) = !(index isa Union{Integer,AbstractRange})
    ranges = (i isa Integer ? (i:i) : is_listed(i) ? Colon() : i for i in indices)
    result = view(reshaped(x, size_for(x, given)), ranges...)
    listed = findall(is_listed, indices)
    isempty(listed) && (result = copy(result))
    # The axis that shrinks most goes first, so that no step is larger than both ends.
    for axis in sort!(listed; by = axis -> length(indices[axis]) / size(result, axis))
        result = try
            take(result, indices[axis], axis)
        catch error
            has_code(error, :out_of_range) ? throw(BoundsError(x, Tuple(given))) : rethrow()
        end
    end
    return reshape(result, Dims(extent for index in indices for extent in size(index)))
end

const ListedIndex = Union{StridedIndex,CartesianIndex,Array,BitArray,SubArray,DavitArray}

function Base.getindex(x::DavitArray, indices::ListedIndex...)
    resolved = to_indices(x, map(index -> index isa DeviceIndices ? Kept(index) : index, indices))
    return resolved isa Tuple{Vararg{StridedIndex}} ? x[resolved...] : gather(x, Any[resolved...])
end

# Base ends here for a view of a DavitArray, and for other packages' arrays of indices.
function Base._unsafe_getindex(
    ::IndexStyle,
    x::Computable,
    indices::Vararg{Union{Real,AbstractArray},N},
) where {N}
    return gather(strided(x), Any[indices...])
end

# An Array would read its source one element at a time.
function Base._unsafe_setindex!(
    style::IndexStyle,
    destination::HostDestination,
    x::Computable,
    indices::Vararg{Union{Real,AbstractArray},N},
) where {N}
    return Base._unsafe_setindex!(style, destination, on_host(x), indices...)
end

function Base.setindex!(
    destination::Array,
    x::Computable,
    indices::Union{AbstractRange{Int},Vector{Int}},
)
    return setindex!(destination, on_host(x), indices)
end
