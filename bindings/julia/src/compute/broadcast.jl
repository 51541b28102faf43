# Broadcasts and maps. Each is one formula.

using Base.Broadcast: Broadcasted

struct DavitStyle <: Broadcast.AbstractArrayStyle{Any} end

DavitStyle(::Val) = DavitStyle()

Broadcast.BroadcastStyle(::Type{<:Computable}) = DavitStyle()

"`x` with at most `rank` axes. Base lets a source have more than its destination, of length 1."
function within_rank(@nospecialize(x), rank::Int)
    x isa AbstractArray && ndims(x) > rank || return x
    dims = size(x)[1:rank]
    return x isa Computable ? reshaped(strided(x), dims) : reshape(x, dims)
end

function trace_broadcast!(tape::Tape, @nospecialize(x), rank::Int)
    x isa Broadcasted || return trace_argument!(tape, within_rank(x, rank))
    arguments = getfield(x, :args)
    call = Vector{Any}(undef, nfields(arguments) + 1)
    call[1] = getfield(x, :f)
    for index in 1:nfields(arguments)
        call[index+1] = trace_broadcast!(tape, getfield(arguments, index), rank)
    end
    return trace!(tape, call)
end

trace_argument!(tape::Tape, x) = refuse(tape, "broadcasts over a $(typeof(x))")
trace_argument!(::Tape, x::Union{Number,Ref,AbstractChar}) = x[]
trace_argument!(tape::Tape, x::Tuple) = length(x) == 1 ? x[1] : load!(tape, collect(x))

function trace_argument!(tape::Tape, x::AbstractArray)
    return ndims(x) == 0 && !(x isa Computable) ? x[] : load!(tape, x)
end

function host_broadcast(@nospecialize(x))
    x isa Broadcasted || return on_host(x)
    return Broadcasted(x.f, map(host_broadcast, x.args))
end

function Base.similar(bc::Broadcasted{DavitStyle}, ::Type{T}, shape = axes(bc)) where {T}
    is_storable(T) || return similar(Array{T}, shape)
    return new_array(site_for(leaves!(Any[], bc)), T, Int[map(length, shape)...])
end

Base.copy(bc::Broadcasted{DavitStyle}) = broadcast_new(Any[bc], Int[size(bc)...])

# The broadcast is in a list, so that nothing more is compiled for each expression.
function broadcast_new(boxed::Vector{Any}, dims::Vector{Int})
    looped() = Broadcast.materialize(host_broadcast(only(boxed)))
    return traced_or_looped(looped, "broadcast", boxed) do
        tape = Tape(; is_empty = any(iszero, dims))
        result = only(stored(tape, Any[trace_broadcast!(tape, only(boxed), length(dims))], dims))
        return isempty(dims) ? take_value!(result) : result
    end
end

# Base would go by the right side alone, which may have no DavitArray.
function Broadcast.materialize!(::DavitStyle, destination, bc::Broadcasted)
    whole = Broadcasted{DavitStyle}(bc.f, bc.args, axes(destination))
    return copyto!(destination, Broadcast.instantiate(whole))
end

function Base.copyto!(destination::AbstractArray, bc::Broadcasted{DavitStyle})
    axes(destination) == axes(bc) || Broadcast.throwdm(axes(destination), axes(bc))
    is_plain = bc.f === identity && length(bc.args) == 1
    is_plain && assign_plainly!(destination, only(bc.args)) || broadcast_into!(destination, Any[bc])
    return destination
end

function broadcast_into!(destination::AbstractArray, boxed::Vector{Any})
    function looped()
        bc = host_broadcast(only(boxed))
        destination isa Computable || return Broadcast.materialize!(destination, bc)
        values = Array{eltype(destination)}(undef, size(destination))
        return copyto!(destination, Broadcast.materialize!(values, bc))
    end
    traced_or_looped(looped, "broadcast", boxed) do
        tape = Tape(; is_empty = isempty(destination))
        store_converted!(tape, trace_broadcast!(tape, only(boxed), ndims(destination)), destination)
    end
    return nothing
end

"Whether Base's `convert` may throw, where a copy would truncate or wrap."
may_not_fit(::Type, ::Type) = false
may_not_fit(::Type{T}, ::Type{S}) where {T<:Union{Bool,LibraryInteger},S<:LibraryReal} =
    !(S <: Integer && typemin(T) <= typemin(S) && typemax(S) <= typemax(T))

"Does `destination .= source` as a fill or a copy, which take any element type, if it is one."
function assign_plainly!(destination::AbstractArray, given)
    source = within_rank(given, ndims(destination))
    if source isa Union{Number,Ref}
        fill!(destination, source[])
    elseif source isa AbstractArray && destination isa AnyDavitArray
        may_not_fit(eltype(destination), eltype(source)) && return false
        copyto!(destination, Broadcasted{Nothing}(identity, (source,), axes(destination)))
    elseif source isa Computable && size(source) == size(destination)
        eltype(source) === eltype(destination) || return false
        copyto!(destination, strided(source))
    else
        return false
    end
    return true
end

function store_converted!(tape::Tape, @nospecialize(value), destination::AbstractArray)
    T, dims = eltype(destination), Int[size(destination)...]
    type_of(value) === T || (value = trace!(tape, Any[convert, T, value]))
    if is_element(T) ? can_wrap(destination) : destination isa DavitArray
        site = site_for(push!(copy(tape.operands), destination))
        return store!(tape, Any[value], Any[destination], site, dims)
    end
    result = only(stored(tape, Any[value], dims))
    return copyto!(destination, destination isa AnyDavitArray ? result : Array(result))
end

# LinearAlgebra passes a map over a transposed vector on to the vector.
const Mappable =
    Union{DavitArray,TransposedMatrix,PermutedDavitArray,ReshapedDavitArray,DavitSubArray}
const MappedBeside = Union{Mappable,HostArray,BitArray,AbstractRange}

"Arrays of one size whose elements pair up as they do in `map`."
function paired(arrays::Vector{Any})
    allequal(size(x) for x in arrays) && return arrays
    any(x -> ndims(x) == 1, arrays) ||
        throw(DimensionMismatch("the sizes $(join(map(size, arrays), ", ", " and ")) differ"))
    count = minimum(length, arrays)
    return Any[leading(x, count) for x in arrays]
end

leading(x, count::Int) = view(x isa Computable ? flattened(strided(x)) : vec(x), 1:count)

trace_elements!(tape::Tape, @nospecialize(f), arrays::Vector{Any}) =
    trace!(tape, pushfirst!(Any[load!(tape, x) for x in arrays], f))

function mapped(@nospecialize(f), arrays::Vector{Any})
    return traced_or_looped(() -> map(f, map(on_host, arrays)...), "map", arrays) do
        tape, sources = Tape(; is_empty = any(isempty, arrays)), paired(arrays)
        return only(stored(tape, Any[trace_elements!(tape, f, sources)], Int[size(sources[1])...]))
    end
end

Base.map(f, x::Mappable, others::MappedBeside...) = mapped(f, Any[x, others...])
Base.map(f, a::Array, x::Mappable, others::MappedBeside...) = mapped(f, Any[a, x, others...])

function mapped_into!(@nospecialize(f), @nospecialize(destination), arrays::Vector{Any})
    if all(x -> size(x) == size(destination), arrays)
        bc = Broadcasted{DavitStyle}(f, Tuple(arrays), axes(destination))
        # A copy would round what does not fit.
        is_copy = f === identity && all(x -> eltype(x) === eltype(destination), arrays)
        is_copy ? copyto!(destination, bc) : broadcast_into!(destination, Any[bc])
        return destination
    end
    count = minimum(length, arrays; init = length(destination))
    values = mapped(f, Any[leading(x, count) for x in arrays])
    T = eltype(destination)
    copyto!(destination, 1, eltype(values) === T ? values : convert.(T, values), 1, count)
    return destination
end

for (D, S) in ((DavitArray, MappedBeside), (Array, Mappable))
    @eval begin
        Base.map!(f, destination::$D, x::$S) = mapped_into!(f, destination, Any[x])

        function Base.map!(f, destination::$D, x::$S, y::MappedBeside)
            return mapped_into!(f, destination, Any[x, y])
        end

        function Base.map!(f, destination::$D, x::$S, y::MappedBeside, more::MappedBeside...)
            return mapped_into!(f, destination, Any[x, y, more...])
        end
    end
end

Base.clamp!(x::AnyDavitArray, low, high) = x .= clamp.(x, low, high)
