# What the generated wrappers use to pass arguments and take results.

or_null(value) = value
or_null(::Nothing) = C_NULL

by_reference(value) = Ref(value)
by_reference(reference::Ref) = reference
by_reference(::Nothing) = C_NULL

as_array(::Type{T}, values::Vector{T}) where {T} = values
as_array(::Type{T}, values) where {T} = T[value for value in values]
as_array(::Type, ::Nothing) = nothing

as_handles(objects) = Handle[handle_of(object) for object in objects]
handle_values(handles::Vector{Handle}) = UInt64[UInt64(handle.value) for handle in handles]

array_length(values::DenseArray) = length(values)
array_length(::Nothing) = nothing

function byte_length(values::Union{DenseArray{T},Base.RefValue{T}}) where {T}
    isbitstype(T) || throw(ArgumentError("elements of type $T are not plain bytes"))
    return length(values) * sizeof(T)
end
byte_length(::Nothing) = nothing

"The length of arrays that share one count. One that is left out has the length `nothing`."
function common_length(; lengths...)
    given = filter(!isnothing, Tuple(values(lengths)))
    isempty(given) && return 0
    all(==(first(given)), given) && return first(given)
    throw(DimensionMismatch("these lengths must be equal: $(values(lengths))"))
end

"A `Ref` to a struct for the library to fill."
function blank(::Type{T}) where {T}
    value = Raw.zeroed(T)
    if fieldname(T, 1) === :struct_size
        GC.@preserve value unsafe_store!(Ptr{UInt64}(pointer_from_objref(value)), sizeof(T))
    end
    return value
end

text_of(text::Cstring) = text == C_NULL ? "" : unsafe_string(text)

"Calls `write(items, capacity, count)` until all items fit. Each one written goes through `adopt`."
function read_list(write, ::Type{T}, adopt) where {T}
    count = Ref{Int64}(0)
    while true
        items = Vector{T}(undef, count[])
        write(items, length(items), count)
        adopted = map(adopt, resize!(items, min(count[], length(items))))
        length(adopted) == count[] && return adopted
    end
end

"Likewise for a text, which needs room for a zero byte."
function read_text(write)
    count = Ref{Int64}(0)
    while true
        bytes = Vector{UInt8}(undef, count[] + 1)
        write(bytes, length(bytes), count)
        count[] < length(bytes) && return String(resize!(bytes, count[]))
    end
end
