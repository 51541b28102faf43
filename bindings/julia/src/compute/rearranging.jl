# Copies that put elements in another order. Base's cat and circshift are built on these and on
# assignment to ranges.

Base.permutedims(x::Computable, order) = copy(permuted(strided(x), order))

function Base.permutedims!(destination::Union{DavitArray,Array}, x::Computable, order)
    source = permuted(strided(x), order)
    size(source) == size(destination) ||
        throw(DimensionMismatch("the result is of size $(size(source)), not $(size(destination))"))
    return copyto!(destination, source)
end

Base.copy(x::Transpose{<:Number,<:DavitMatrix}) = DavitArray(x)
Base.copy(x::Adjoint{<:Number,<:DavitMatrix}) = eltype(x) <: Real ? DavitArray(x) : strided(x)
Base.copy(x::DavitSubArray) = gathered(x)

function LinearAlgebra.transpose!(destination::DavitMatrix{<:Number}, x::DavitMatrix{<:Number})
    return permutedims!(destination, x, (2, 1))
end

function LinearAlgebra.adjoint!(destination::DavitMatrix{<:Real}, x::DavitMatrix{<:Real})
    return permutedims!(destination, x, (2, 1))
end

function Base.copyto!(
    destination::DavitArray{<:Any,N},
    to::CartesianIndices{N},
    source::Union{DavitArray{<:Any,N},Array{<:Any,N},TransposedMatrix},
    from::CartesianIndices{N},
) where {N}
    isempty(to) && return destination
    size(to) == size(from) ||
        throw(ArgumentError("the regions have the sizes $(size(to)) and $(size(from))"))
    copyto!(view(destination, to.indices...), view(source, from.indices...))
    return destination
end

function reversed(x::DavitArray{<:Any,N}, dims) where {N}
    dims isa Colon || all(in(1:N), dims) && allunique(dims) ||
        throw(ArgumentError("dims is $dims, but must be different axes from 1 to $N"))
    range_for(axis) = dims isa Colon || axis in dims ? (size(x, axis):-1:1) : (1:1:size(x, axis))
    return view(x, ntuple(range_for, Val(N))...)
end

# Base has methods of its own for vectors.
for A in (DavitArray, DavitVector)
    @eval Base.reverse(x::$A; dims = :) = copy(reversed(x, dims))
    @eval Base.reverse!(x::$A; dims = :) = assign!(x, reversed(x, dims))
end

Base.reverse(x::TransposedMatrix; dims = :) = reverse(strided(x); dims)

function Base.reverse!(x::DavitVector, start::Integer, stop::Integer = length(x))
    start < stop && reverse!(view(x, start:stop))
    return x
end

function Base.reverse(x::DavitVector, start::Integer, stop::Integer = length(x))
    return reverse!(copy(x), start, stop)
end

function Base.repeat(x::DavitArray; inner = (), outer = ())
    inner, outer = something(inner, ()), something(outer, ())
    all(>=(0), (inner..., outer...)) || throw(ArgumentError("no count of repeats may be negative"))
    rank = max(ndims(x), length(inner), length(outer))
    # Each axis becomes three, and the outer two do not move.
    dims = [(get(inner, i, 1), size(x, i), get(outer, i, 1)) for i in 1:rank]
    steps = [(0, get(strides(x), i, 0), 0) for i in 1:rank]
    repeated = as_strided(x, Tuple(Iterators.flatten(dims)), Tuple(Iterators.flatten(steps)))
    return reshape(copy(repeated), Dims(map(prod, dims)))
end

Base.write(io::IO, x::Computable) = write(io, on_host(x))
Base.read!(io::IO, x::AnyDavitArray) = copyto!(x, read!(io, Array{eltype(x)}(undef, size(x))))
