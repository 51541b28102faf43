struct AllowScalar end

"""
    @allowscalar expression

Lets an expression read and write single elements of a GPU's memory. Each is a transfer, so without
this a loop, or one of Base's generic functions, throws instead of crawling.
"""
macro allowscalar(expression)
    return quote
        previous = get(task_local_storage(), AllowScalar, false)
        task_local_storage(AllowScalar, true)
        $(Expr(:tryfinally, esc(expression), :(task_local_storage(AllowScalar, previous))))
    end
end

"Whether another package's switch allows it. GPUArraysCore's extension adds a method."
allows_scalars(package::Val) = false

function is_scalar_allowed()
    get(task_local_storage(), AllowScalar, false)::Bool && return true
    return allows_scalars(Val(:GPUArraysCore))
end

function check_scalar_access(x::DavitArray)
    (length(x) == 1 || is_scalar_allowed()) && return nothing
    throw(ArgumentError("scalar indexing of an array in a GPU's memory costs a transfer for each \
                         element. Use a broadcast or a reduction, and for x[mask] .= a write \
                         x .= ifelse.(mask, a, x). Base indexes like this for what Davit lacks, \
                         such as matrix products, sort and cumsum. For those work on Array(x), or \
                         use Davit.@allowscalar."))
end

is_host_accessible(x::DavitArray{T}) where {T} = x.is_host_accessible && sizeof(T) > 0

function offset_of(x::DavitArray{<:Any,N}, indices::Dims{N}) where {N}
    return sum(map((index, stride) -> (index - 1) * stride, indices, x.strides); init = 0)
end

function with_element(f, x::DavitArray{<:Any,N}, indices::Dims{N}) where {N}
    check_whole_bytes(eltype(x))
    # Managed memory is indexed freely on every system, even one where that takes a transfer.
    x.memory == Raw.DAVIT_MEMORY_MANAGED || check_scalar_access(x)
    element = API.tensor_view(x.handle, Int64[], nothing, offset_of(x, indices), 0)
    try
        return f(element, stream_for(nothing, element))
    finally
        release!(element)
    end
end

function Base.getindex(x::DavitArray{T,N}, indices::Vararg{Int,N}) where {T,N}
    checkbounds(x, indices...)
    if is_host_accessible(x)
        return borrow(address -> unsafe_load(address, offset_of(x, indices) + 1), x; host = true)
    end
    value = Ref{T}()
    with_element((element, stream) -> API.tensor_read(element, value, stream), x, indices)
    return value[]
end

function Base.setindex!(x::DavitArray{T,N}, value, indices::Vararg{Int,N}) where {T,N}
    checkbounds(x, indices...)
    converted = Ref{T}(value)
    if is_host_accessible(x)
        borrow(x; host = true, write = true) do address
            unsafe_store!(address, converted[], offset_of(x, indices) + 1)
        end
    else
        with_element((element, stream) -> API.tensor_write(element, converted, stream), x, indices)
    end
    return x
end

is_scalar(indices::Tuple) = all(index -> index isa Integer, indices)

# Ranges are one copy each. Base turns any other mix of integers into the methods above.
function Base.getindex(x::DavitArray, indices::StridedIndex...)
    is_scalar(indices) && return invoke(getindex, Tuple{AbstractArray,Vararg{Any}}, x, indices...)
    return copy(view(length(indices) == 1 ? reshaped(x, (length(x),)) : x, indices...))
end

function Base.setindex!(x::DavitArray, values, indices::StridedIndex...)
    if is_scalar(indices)
        return invoke(setindex!, Tuple{AbstractArray,Any,Vararg{Any}}, x, values, indices...)
    end
    Base.setindex_shape_check(values, Base.index_lengths(to_indices(x, indices)...)...)
    if length(indices) == 1
        with_flat(flat -> assign_all!(view(flat, indices...), values), x)
    else
        assign_all!(view(x, indices...), values)
    end
    return x
end

function assign_all!(destination, values)
    may_not_fit(eltype(destination), eltype(values)) || return copy_all!(destination, values)
    return destination .= reshape(values, size(destination))
end
