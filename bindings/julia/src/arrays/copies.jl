# Copies and conversions. They follow the library's rules, which are the same on every device: a
# float becomes an integer by truncating and saturating, where Base would throw InexactError.

converts(::Type{S}, ::Type{T}) where {S,T} = S === T || (is_convertible(S) && is_convertible(T))

function check_converts(::Type{S}, ::Type{T}) where {S,T}
    converts(S, T) || throw(ArgumentError("Davit does not convert $S to $T"))
    return nothing
end

innermost(x::AbstractArray) = parent(x) === x ? x : innermost(parent(x))

"`source`, or if the library cannot read it as `T` where it lies, an array of its values."
function readable(::Type{T}, source::AbstractArray{S}) where {T,S}
    source isa AnyDavitArray && return source
    converts(S, T) || return convert(Array{T}, Array(source))
    return can_wrap(source) ? source : source isa DavitView ? strided(source) : Array(source)
end

function copy_tensor!(destination::Handle, source::Handle, flags::UInt32 = UInt32(0))
    return API.tensor_copy(destination, source, flags, stream_for(nothing, destination, source))
end

"Copies by the rules of broadcasting."
function assign!(destination::DavitArray, source::DavitArray)
    check_converts(eltype(source), eltype(destination))
    copy_tensor!(destination.handle, source.handle)
    return destination
end

"An array's elements with the size `dims`: a view if one will do, else a copy."
reshaped(x::DavitArray, dims::Dims) = @something try_reshape(x, dims) try_reshape(copy(x), dims)

"Lets `f` write to an array as a vector, by way of a copy if it has gaps."
function with_flat(f, x::DavitArray)
    flat = reshaped(x, (length(x),))
    f(flat)
    storage_id(flat) == storage_id(x) || assign!(x, reshaped(flat, size(x)))
    return nothing
end

# As in Base, elements pair up by linear index, and the destination may be the longer.
function copy_linear!(destination::DavitArray, to::Int, source::DavitArray, from::Int, count::Int)
    count < 0 && throw(ArgumentError("the count is $count, but must not be negative"))
    count == 0 && return nothing
    checkbounds(destination, to:to+count-1)
    checkbounds(source, from:from+count-1)
    if count == length(source) == length(destination)
        is_alike = size(source) == size(destination)
        assign!(destination, is_alike ? source : reshaped(source, size(destination)))
        return nothing
    end
    part = view(reshaped(source, (length(source),)), from:from+count-1)
    return with_flat(flat -> assign!(view(flat, to:to+count-1), part), destination)
end

function copy_between!(destination, to::Integer, source, from::Integer, count::Integer)
    T = eltype(destination)
    destination isa AnyDavitArray || check_whole_bytes(eltype(source))
    if !(destination isa AnyDavitArray || (can_wrap(destination) && converts(eltype(source), T)))
        return copyto!(destination, to, on_host(source), from, count)
    end
    with_view(destination) do target
        with_view(readable(T, source)) do origin
            destination isa AnyDavitArray || !is_on_gpu(origin) || poll_until_done(origin.handle)
            copy_linear!(target, Int(to), origin, Int(from), Int(count))
        end
    end
    return destination
end

copy_all!(destination, source) = copy_between!(destination, 1, source, 1, length(source))

const HostDestination = Union{HostArray,SubArray{<:Any,<:Any,<:HostArray}}

# To take any array would be ambiguous with every package that copies its own to any array.
const BaseArray = Union{HostArray,BitArray,AbstractRange,Base.ReshapedArray,Base.ReinterpretArray}
const BaseView = Union{SubArray,Transposed,PermutedDimsArray}
const KnownArray = Union{DavitArray,BaseArray,BaseView}

for (D, S) in (
    (AnyDavitArray, KnownArray),
    (HostDestination, DavitArray),
    (HostDestination, DavitView),
)
    @eval begin
        Base.copyto!(destination::$D, source::$S) = copy_all!(destination, source)

        function Base.copyto!(destination::$D, to::Integer, source::$S, from::Integer, n::Integer)
            return copy_between!(destination, to, source, from, n)
        end
    end
end

# Base has methods of its own for this destination, which would be ambiguous with those.
Base.copyto!(destination::PermutedDavitArray, source::KnownArray) = copy_all!(destination, source)

const Assignment = Broadcast.Broadcasted{Nothing,<:Any,typeof(identity),<:Tuple{AbstractArray}}

# x .= y
function Base.copyto!(destination::AnyDavitArray, assignment::Assignment)
    source = readable(eltype(destination), only(assignment.args))
    with_view(target -> with_view(origin -> assign!(target, origin), source), destination)
    return destination
end

"""
    copy_async!(destination, source)

Copies between pinned and GPU memory without waiting. Davit's later work on either array waits for
the copy; other code must `synchronize` before it touches the pinned one.
"""
function copy_async!(destination::AnyDavitArray, source::AnyDavitArray)
    check_converts(eltype(source), eltype(destination))
    copy_tensor!(handle_of(destination), handle_of(source), Raw.DAVIT_COPY_NON_BLOCKING)
    return destination
end

function Base.fill!(x::DavitArray{T}, value) where {T}
    check_whole_bytes(T)
    API.tensor_fill(x.handle, Ref{T}(value), dtype(T), stream_for(nothing, x.handle))
    return x
end

Base.fill!(x::WrappedDavitArray, value) = (with_view(target -> fill!(target, value), x); x)

function DavitArray{T,N}(
    source::AbstractArray{<:Any,N};
    device = nothing,
    memory::Symbol = :default,
) where {T,N}
    # No place is the source's context and kind of memory.
    place = device === nothing && source isa Computable ? NO_HANDLE : place_for(device)
    flags = Raw.DAVIT_COPY_ALWAYS | Raw.DAVIT_COPY_CONTIGUOUS
    handle = with_view(readable(T, source)) do origin
        check_converts(eltype(origin), T)
        stream = stream_for(nothing, origin.handle, place)
        API.tensor_to(origin.handle, place, memory_constant(memory), dtype(T), flags, stream)
    end
    return fresh(DavitArray{T,N}, handle)
end

function DavitArray{T}(source::AbstractArray; options...) where {T}
    return DavitArray{T,ndims(source)}(source; options...)
end

function DavitArray{<:Any,N}(source::AbstractArray{T,N}; options...) where {T,N}
    return DavitArray{T,N}(source; options...)
end

DavitArray(source::AbstractArray; options...) = DavitArray{eltype(source)}(source; options...)

Base.convert(::Type{A}, x::AbstractArray) where {A<:DavitArray} = x isa A ? x : A(x)::A
Base.copy(x::DavitArray) = typeof(x)(x)
Base.collect(x::Computable) = Array(x)

function Base.deepcopy_internal(x::DavitArray, copies::IdDict)
    return get!(() -> copy(x), copies, x)::typeof(x)
end

# The values are stored, and come back on the reading task's device.
function Serialization.serialize(stream::AbstractSerializer, x::DavitArray)
    Serialization.serialize_type(stream, typeof(x))
    return serialize(stream, Array(x))
end

function Serialization.deserialize(stream::AbstractSerializer, ::Type{A}) where {A<:DavitArray}
    return A(deserialize(stream))
end
