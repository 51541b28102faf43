const SPARSE_FORMATS = (
    csc = Raw.DAVIT_SPARSE_CSC,
    csr = Raw.DAVIT_SPARSE_CSR,
    coo = Raw.DAVIT_SPARSE_COO,
    vector = Raw.DAVIT_SPARSE_VECTOR,
)

"""
    DavitSparseArray(format, dims, values, rows, [columns]; base = 1)
    DavitSparseArray{Tv,Ti}(sparse; device, memory)

A sparse matrix or vector whose components, the fields `values`, `rows` and `columns`, are
`DavitVector`s. Moving a `SparseMatrixCSC` or `SparseVector` to a GPU gives one, and moving that
back gives the original type. Unlike a dense array's, its axes are the same in every language.

The first form shares the components, and `format` is `:csc`, `:csr`, `:coo` or `:vector`. The
second copies, and refuses an index that does not fit in `Ti`, which is `Int32` or `Int64`.
"""
struct DavitSparseArray{Tv,Ti,N} <: AbstractArray{Tv,N}
    format::Symbol
    base::Int
    dims::Dims{N}
    values::DavitVector{Tv}
    rows::DavitVector{Ti}
    columns::Union{DavitVector{Ti},Nothing}

    function DavitSparseArray(
        format::Symbol,
        dims::NTuple{N,Integer},
        values::AbstractVector{Tv},
        rows::AbstractVector{Ti},
        columns::Union{AbstractVector{Ti},Nothing} = nothing;
        base::Integer = 1,
    ) where {Tv,Ti,N}
        N == (format === :vector ? 1 : 2) ||
            throw(DimensionMismatch("the format $(repr(format)) cannot have the size $dims"))
        shared_columns = columns === nothing ? nothing : wrap(columns)
        x = new{Tv,Ti,N}(format, base, dims, wrap(values), wrap(rows), shared_columns)
        with_descriptor(descriptor -> API.sparse_check(descriptor, 0, nothing), x)
        return x
    end
end

"A `DavitSparseArray` with one axis."
const DavitSparseVector{Tv,Ti} = DavitSparseArray{Tv,Ti,1}
"A `DavitSparseArray` with two axes."
const DavitSparseMatrix{Tv,Ti} = DavitSparseArray{Tv,Ti,2}

components(x::DavitSparseArray) = filter(!isnothing, Any[x.values, x.rows, x.columns])
handle_of(x::DavitSparseArray) = x.values.handle

function with_descriptor(f, @nospecialize(x::DavitSparseArray))
    values, rows, columns = map(handle_value, (x.values, x.rows, x.columns))
    descriptor = Raw.davit_sparse(;
        format = constant_for(SPARSE_FORMATS, x.format, "format"),
        index_base = x.base,
        row_count = size(x, 1),
        column_count = size(x, 2),
        values,
        rows,
        columns,
    )
    return GC.@preserve x f(descriptor)
end

"[`with_view`](@ref) for a sparse array. SparseArrays' types have their methods in the extension."
with_sparse(f, x::DavitSparseArray) = f(x)

function with_sparse(_, x::AbstractArray)
    return throw(ArgumentError("a $(typeof(x)) is no sparse array that Davit knows"))
end

function DavitSparseArray{Tv,Ti}(
    source::AbstractArray;
    device = nothing,
    memory::Symbol = :default,
) where {Tv,Ti}
    place = device === nothing && source isa DavitSparseArray ? NO_HANDLE : place_for(device)
    return with_sparse(x -> copy_sparse(x, Tv, Ti, place, memory), source)
end

function copy_sparse(x, ::Type{Tv}, ::Type{Ti}, place::Handle, memory::Symbol) where {Tv,Ti}
    check_converts(eltype(x), Tv)
    flags = Raw.DAVIT_COPY_ALWAYS | Raw.DAVIT_COPY_CONTIGUOUS
    kind, stream = memory_constant(memory), stream_for(nothing, handle_of(x), place)
    values, rows, columns = with_descriptor(x) do descriptor
        API.sparse_to(descriptor, place, kind, dtype(Tv), dtype(Ti), flags, stream)
    end
    indices = (fresh(DavitVector{Ti}, part) for part in (rows, columns) if part !== NO_HANDLE)
    return DavitSparseArray(x.format, size(x), fresh(DavitVector{Tv}, values), indices...; x.base)
end

function DavitSparseArray(source::AbstractArray; options...)
    Ti = with_sparse(x -> eltype(x.rows), source)
    return DavitSparseArray{eltype(source),Ti}(source; options...)
end

"""
    validate(sparse; sorted = false)

Throws unless every index is inside the array and the offsets rise; with `sorted`, also unless the
entries are in order with no repeats. It reads the indices, wherever they are.
"""
function validate(source::AbstractArray; sorted::Bool = false)
    flags = sorted ? Raw.DAVIT_SPARSE_CHECK_SORTED : Raw.DAVIT_SPARSE_CHECK_INDICES
    return with_sparse(source) do x
        stream = stream_for(nothing, handle_of(x))
        with_descriptor(descriptor -> API.sparse_check(descriptor, flags, stream), x)
    end
end

"The row, column and value of each entry, on the host and counting from 1."
function entries(x::DavitSparseArray)
    validate(x)
    indices(part) = Int.(Array(part)) .+ (1 - x.base)
    expand(offsets) = [i for (i, count) in enumerate(diff(Array(offsets))) for _ in 1:count]
    rows = x.format === :csr ? expand(x.rows) : indices(x.rows)
    x.format === :vector && return rows, Base.ones(Int, length(rows)), Array(x.values)
    return rows, x.format === :csc ? expand(x.columns) : indices(x.columns), Array(x.values)
end

function Base.Array{T,N}(x::DavitSparseArray{<:Any,<:Any,N}) where {T,N}
    dense = Base.zeros(T, size(x))
    for (row, column, value) in zip(entries(x)...)
        dense[row, column] += value
    end
    return dense
end

Base.size(x::DavitSparseArray) = x.dims
Base.sizeof(x::DavitSparseArray) = with_descriptor(API.sparse_get_info, x).byte_count
Base.copy(x::DavitSparseArray) = DavitSparseArray(x)
Base.collect(x::DavitSparseArray) = Array(x)

function Base.getindex(::DavitSparseArray{<:Any,<:Any,N}, ::Vararg{Int,N}) where {N}
    throw(ArgumentError("a DavitSparseArray cannot be indexed: use sparse(x) or Array(x) first"))
end

function Base.show(io::IO, x::DavitSparseArray)
    print(io, Base.dims2string(size(x)), " ", typeof(x), " (", x.format, ", base ", x.base, ")")
    print(io, " with ", length(x.values), " stored entries")
    return print(io, isfreed(x.values) ? " (freed)" : " on $(device_holding(handle_of(x)))")
end

Base.show(io::IO, ::MIME"text/plain", x::DavitSparseArray) = show(io, x)
